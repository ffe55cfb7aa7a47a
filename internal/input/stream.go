package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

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
