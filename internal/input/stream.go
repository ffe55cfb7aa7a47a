package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// magicLength is how many opening bytes tell a file's format.
const magicLength = 64

// ErrNeedsCodec marks a file in a compression that only Hadoop can read.
var ErrNeedsCodec = errors.New("only gzip, bzip2 and zstd can be read")

// binaryFormats are refused by name. Their magic counts only beside a control
// byte, since a text file may well begin with "ORC".
var binaryFormats = [][2]string{
	{"PAR1", "a Parquet file"},
	{"ORC", "an ORC file"},
	{"PK\x03\x04", "an Excel workbook or another zip archive"},
	{"\xD0\xCF\x11\xE0", "an Excel workbook"},
	{"Obj\x01", "an Avro file"},
	{"SEQ", "a Hadoop SequenceFile"},
	{"\xFD7zXZ", "an xz archive"},
	{"SQLite format", "an SQLite database"},
}

// IsCompressed reports whether a name ends as that of a compressed file does.
func IsCompressed(name string) bool {
	return NeedsCodec(name) || slices.Contains([]string{".gz", ".bz2", ".zst"}, path.Ext(name))
}

// NeedsCodec reports whether a name ends as that of a file that only Hadoop can decompress.
func NeedsCodec(name string) bool {
	return slices.Contains([]string{".snappy", ".lz4", ".lzo", ".deflate"}, path.Ext(name))
}

// A stream is a file's text.
type stream struct {
	io.Reader
	at       io.ReaderAt // set if any range of the text can be read directly
	decoded  bool        // the text is not the file's own bytes
	notLines bool        // it is UTF-16, or compressed under a name that does not say so
	blocks   bool        // a read may wait for ever
	raw      *countingReader
	closers  []func()
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

func (s *stream) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}

// open returns the text of a file from the given offset.
func (s *Source) open(ctx context.Context, f *File, offset int64) (*stream, error) {
	if peeked := f.peeked; peeked != nil {
		f.peeked = nil
		return peeked, nil
	}
	if f.text != nil {
		return &stream{at: f.text}, nil
	}
	raw, text := f.reader, &stream{blocks: f.Size == UnknownSize}
	if raw == nil {
		opened, err := s.Storage.Open(ctx, f.Path, offset)
		if err != nil {
			return nil, err
		}
		raw, text.closers = opened, []func(){func() { _ = opened.Close() }} // it was only read
		if local, ok := opened.(*os.File); ok && !text.blocks {
			text.at = local
		}
	}
	text.raw = &countingReader{Reader: raw}
	if text.Reader = text.raw; offset > 0 {
		return text, nil
	}
	err := text.interruptibly(ctx, func() error { return text.decode(f.Path, s.Encoding) })
	if err != nil {
		text.close()
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return text, nil
}

// CopyText writes a file's text to w, decompressed and decoded.
func (s *Source) CopyText(ctx context.Context, w io.Writer, f *File) error {
	text, err := s.open(ctx, f, 0)
	if err != nil {
		return err
	}
	defer text.close()
	block := make([]byte, blockSize)
	for offset, ended := int64(0), false; !ended; {
		var n int
		if n, ended, err = text.fill(ctx, block, offset); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		if _, err := w.Write(block[:n]); err != nil {
			return err
		}
		offset += int64(n)
	}
	return nil
}

// decode puts a decompressor and a decoder before the stream, as it needs them.
func (s *stream) decode(name, encoding string) error {
	magic, err := s.peek()
	if err != nil {
		return err
	}
	if compressed, err := s.decompress(magic); err != nil {
		return err
	} else if compressed {
		s.notLines = !IsCompressed(name)
		if magic, err = s.peek(); err != nil {
			return err
		}
	}
	isUTF16 := bytes.HasPrefix(magic, []byte("\xFF\xFE")) || bytes.HasPrefix(magic, []byte("\xFE\xFF"))
	isBinary := bytes.ContainsFunc(magic, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\x01\t\n\r", r) })
	for _, format := range binaryFormats {
		if isBinary && bytes.HasPrefix(magic, []byte(format[0])) {
			return fmt.Errorf("this is %s, not delimited text; export it as CSV first", format[1])
		}
	}
	if isBinary && NeedsCodec(name) {
		return fmt.Errorf("%w, not %s; decompress it, or use --hadoop", ErrNeedsCodec, path.Ext(name))
	}
	if s.notLines = s.notLines || isUTF16; encoding == "" && !isUTF16 {
		return nil
	}
	fallback := unicode.UTF8
	if encoding != "" {
		if fallback, err = htmlindex.Get(encoding); err != nil {
			return err
		}
	}
	s.wrap(transform.NewReader(s.Reader, unicode.BOMOverride(fallback.NewDecoder())))
	return nil
}

// ParseEncoding checks an encoding's name. UTF-8 needs no decoding, and becomes "".
func ParseEncoding(name string) (string, error) {
	encoding, err := htmlindex.Get(strings.NewReplacer("_", "-", "latin-1", "latin1", "-sig", "").Replace(strings.ToLower(name)))
	if err != nil {
		if encoding, err = htmlindex.Get(name); err != nil {
			return "", errors.New("want an encoding such as utf-8, windows-1252, latin1, shift_jis or utf-16le")
		}
	}
	if encoding == unicode.UTF8 {
		return "", nil
	}
	return htmlindex.Name(encoding)
}

func (s *stream) decompress(magic []byte) (bool, error) {
	const readSize = 64 << 10
	switch {
	case bytes.HasPrefix(magic, []byte("\x1F\x8B")):
		r, err := gzip.NewReader(bufio.NewReaderSize(s.Reader, readSize))
		s.wrap(r)
		return true, err
	case bytes.HasPrefix(magic, []byte("\x28\xB5\x2F\xFD")):
		r, err := zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return true, err
		}
		s.wrap(r)
		return true, nil
	case len(magic) >= 10 && string(magic[:3]) == "BZh" && (string(magic[4:10]) == "1AY&SY" || magic[4] == 0x17):
		s.wrap(bzip2.NewReader(bufio.NewReaderSize(s.Reader, readSize)))
		return true, nil
	}
	return false, nil
}

func (s *stream) wrap(r io.Reader) { s.Reader, s.at, s.decoded = r, nil, true }

func (s *stream) peek() ([]byte, error) {
	magic := make([]byte, magicLength)
	n, _, err := readFull(s.Reader, magic)
	s.unread(magic[:n])
	return magic[:n], err
}

func (s *stream) unread(data []byte) { s.Reader = io.MultiReader(bytes.NewReader(data), s.Reader) }

// fill reads until p is full or the text ends. offset is where the stream stands.
func (s *stream) fill(ctx context.Context, p []byte, offset int64) (int, bool, error) {
	if s.at != nil {
		n, err := s.at.ReadAt(p, offset)
		if errors.Is(err, io.EOF) {
			return n, true, nil
		}
		return n, false, err
	}
	var n int
	var ended bool
	err := s.interruptibly(ctx, func() (err error) {
		n, ended, err = readFull(s.Reader, p)
		return err
	})
	if err != nil {
		return 0, false, err
	}
	return n, ended, nil
}

// readFull is io.ReadFull, except that the io.ErrUnexpectedEOF of a truncated
// archive stays an error.
func readFull(r io.Reader, p []byte) (n int, ended bool, err error) {
	for n < len(p) && err == nil {
		var read int
		read, err = r.Read(p[n:])
		n += read
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		return n, true, nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the file is cut short: %w", err)
	}
	return n, false, err
}

// interruptibly returns when ctx ends, even if read is still waiting on a pipe.
func (s *stream) interruptibly(ctx context.Context, read func() error) error {
	if !s.blocks {
		return read()
	}
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
