package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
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

// errNeedsCodec marks a file in a compression that only Hadoop can read.
var errNeedsCodec = errors.New("only gzip, bzip2 and zstd can be read")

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
		return fmt.Errorf("%w, not %s; decompress it, or use --hadoop", errNeedsCodec, path.Ext(name))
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
