package spill

import (
	"errors"
	"fmt"
	"os"
)

// stagingSize is how much is gathered for one write.
const stagingSize = 256 << 10

// TempFile returns a file in dir that has no name, so that nothing is left of
// it however the process ends.
func TempFile(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "streamjoin-*")
	if err != nil {
		return nil, explain(err)
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, explain(errors.Join(err, f.Close()))
	}
	return f, nil
}

// explain adds the remedy to an error from a temporary file.
func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use a temporary file: %w; point --temp-dir at a directory with room", err)
}

// A file takes pages one after another. It is created when first needed.
type file struct {
	dir    string
	f      *os.File
	staged []byte
	size   int64
}

func (f *file) add(page []byte) (offset int64, err error) {
	if f.f == nil {
		if f.f, err = TempFile(f.dir); err != nil {
			return 0, err
		}
	}
	offset = f.size
	f.size += int64(len(page))
	if len(page) >= stagingSize {
		if err := f.flush(); err != nil {
			return 0, err
		}
		_, err = f.f.Write(page)
		return offset, explain(err)
	}
	if f.staged = append(f.staged, page...); len(f.staged) >= stagingSize {
		err = f.flush()
	}
	return offset, err
}

func (f *file) flush() error {
	if len(f.staged) == 0 {
		return nil
	}
	_, err := f.f.Write(f.staged)
	f.staged = f.staged[:0]
	return explain(err)
}

func (f *file) read(page []byte, offset int64) error {
	_, err := f.f.ReadAt(page, offset)
	return explain(err)
}

func (f *file) close() {
	if f.f != nil {
		_ = f.f.Close() // nothing in it is wanted any more
		f.f = nil
	}
}
