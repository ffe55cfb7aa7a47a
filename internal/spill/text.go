package spill

import (
	"io"
	"os"
)

// A Text is bytes that wait in a temporary file to be read again.
type Text struct {
	file *os.File
	size int64
}

// NewText returns an empty text in dir. The caller must Discard it.
func NewText(dir string) (*Text, error) {
	file, err := TempFile(dir)
	if err != nil {
		return nil, err
	}
	return &Text{file: file}, nil
}

func (t *Text) Write(p []byte) (int, error) {
	n, err := t.file.Write(p)
	t.size += int64(n)
	return n, explain(err)
}

// Reader returns a reader of what has been written so far.
func (t *Text) Reader() *io.SectionReader { return io.NewSectionReader(t.file, 0, t.size) }

// Discard gives the file's space back.
func (t *Text) Discard() {
	_ = t.file.Close() // nothing in it is wanted any more
}
