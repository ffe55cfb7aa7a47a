package spill

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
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

// A file is created when first written, and closed when the last chain leaves it.
type file struct {
	f     *os.File
	size  int64 // with what is staged
	users atomic.Int32
}

func (f *file) read(extent []byte, offset int64) error {
	_, err := f.f.ReadAt(extent, offset)
	return explain(err)
}

func (f *file) leave() {
	if f.users.Add(-1) == 0 {
		// Freeing its blocks may wait for the disk. Nothing in it is wanted, so no error matters.
		go f.f.Close() //nolint:errcheck // see above
		f.f, f.size = nil, 0
	}
}

// A writer appends to files, and gathers what goes to the same one.
type writer struct {
	dir     string
	to      *file
	staged  []byte
	written int64
}

func (w *writer) add(to *file, pieces ...[]byte) error {
	for _, piece := range pieces {
		if to != w.to || len(w.staged)+len(piece) > stagingSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
		w.to, w.written, to.size = to, w.written+int64(len(piece)), to.size+int64(len(piece))
		if len(piece) < stagingSize {
			w.staged = append(w.staged, piece...)
		} else if err := w.write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) flush() error {
	if len(w.staged) == 0 {
		return nil
	}
	defer func() { w.staged = w.staged[:0] }()
	return w.write(w.staged)
}

func (w *writer) write(p []byte) (err error) {
	if w.to.f == nil {
		if w.to.f, err = TempFile(w.dir); err != nil {
			return err
		}
	}
	_, err = w.to.f.Write(p)
	return explain(err)
}
