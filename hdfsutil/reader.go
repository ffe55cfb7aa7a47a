package hdfsutil

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
)

// packetSize is the most that the library reads or sends at once.
const packetSize = 64 << 10

// Open reads a file from offset to its end. After an outage it carries on where
// it was. It never mixes two versions of a file: if the one it began with is
// gone, it fails with [ErrChanged]. The reader is for one goroutine.
func (c *Client) Open(name string, offset int64) (io.ReadCloser, error) {
	return c.OpenVersion(name, offset, nil)
}

// OpenVersion is Open for one of several readers that must all see the same
// file. It fails with [ErrChanged] unless name is still the file that version,
// a result of Stat or ReadDir, describes.
func (c *Client) OpenVersion(name string, offset int64, version fs.FileInfo) (io.ReadCloser, error) {
	r := &reader{client: c, name: name, offset: offset, version: version}
	err := checkName(name)
	if err == nil && offset < 0 {
		err = fs.ErrInvalid
	}
	if err == nil {
		err = retry(c.ctx, r.open)
	}
	if err != nil {
		return nil, c.pathError("open", name, err)
	}
	// The library is slow on small reads. Large ones bypass the buffer.
	return struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(r, packetSize), r}, nil
}

type reader struct {
	client  *Client
	name    string
	offset  int64
	version fs.FileInfo
	session *session // nil between a failure and the next attempt
	file    *hdfs.FileReader
	err     error // once set, the result of every Read
}

func (r *reader) open() (err error) {
	if r.session, err = r.client.acquire(r.client.ctx); err != nil {
		return err
	}
	if err := r.locate(r.client.Abs(r.name)); err != nil {
		return r.release(err)
	}
	return nil
}

func (r *reader) locate(abs string) (err error) {
	if r.file, err = r.session.Open(abs); err != nil {
		return err
	}
	info := r.file.Stat()
	if r.version == nil {
		r.version = info
	}
	switch {
	case info.IsDir():
		return finalError{syscall.EISDIR}
	case isErasureCoded(info):
		return finalError{errErasureCoded}
	}
	// An empty read fetches the block list. The library asks for it by name, so
	// the name must still mean the same file afterwards.
	if _, err := r.file.Read(nil); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	after, err := r.session.Stat(abs)
	if err != nil {
		return err
	}
	if !sameVersion(r.version, info) || !sameVersion(r.version, after) {
		return finalError{ErrChanged}
	}
	if _, pastEnd := r.file.Seek(r.offset, io.SeekStart); pastEnd != nil {
		r.err = io.EOF
	}
	return nil
}

func (r *reader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	err = retry(r.client.ctx, func() (err error) {
		if r.session == nil {
			if err := r.open(); err != nil || r.err != nil {
				return err
			}
		}
		n, err = r.file.Read(p)
		if errors.Is(err, io.EOF) {
			r.err = io.EOF
		} else if err != nil {
			n = 0 // the next attempt reads these bytes again
			return r.release(err)
		}
		return nil
	})
	if err != nil {
		r.err = r.client.pathError("read", r.name, err)
	}
	r.offset += int64(n)
	return n, r.err
}

func (r *reader) Close() error {
	r.err = fs.ErrClosed
	if r.session == nil {
		return nil
	}
	return r.release(nil)
}

func (r *reader) release(cause error) error {
	if r.file != nil {
		_ = r.file.Close()
	}
	s := r.session
	r.session, r.file = nil, nil
	return r.client.release(r.client.ctx, s, cause)
}
