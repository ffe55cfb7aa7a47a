package hdfsutil

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// replicationTime is how long datanodes get to report a file's last block.
const replicationTime = 20 * time.Second

// An Upload is a file being written under a hidden name beside its target. It
// must end in Commit or Abort, and is for one goroutine.
//
// The library cannot repair a broken write, so the only cure for an outage is
// to start the file again. An Upload does that while it can still produce every
// byte: during its first 64 KiB, or at any point of [Client.Put].
type Upload struct {
	client    *Client
	target    string
	perm      fs.FileMode
	overwrite bool
	source    io.ReaderAt // the bytes sent so far, if they can be had again

	temp    string
	session *session // nil between a failure and the next attempt
	writer  *hdfs.FileWriter
	sent    int64
	pending []byte
	err     error // once set, the result of every Write and Commit
}

// Create starts a file in an existing directory. Without overwrite, a file of
// that name is an error, now and at Commit. With it, the old file is untouched
// until Commit, and hands on its permissions.
func (c *Client) Create(name string, overwrite bool) (*Upload, error) {
	old, err := c.lookUp(name)
	if err != nil {
		return nil, err
	}
	if err := checkReplace(old, overwrite); err != nil {
		return nil, c.pathError("create", name, err)
	}
	if err := c.checkWritableKind(path.Dir(c.Abs(name))); err != nil {
		return nil, err
	}
	u := c.newUpload(c.Abs(name), old, overwrite)
	if err := u.send(nil, false); err != nil {
		return nil, err
	}
	return u, nil
}

// checkReplace says whether a new file may take the place of old, which is nil
// if there is none.
func checkReplace(old fs.FileInfo, overwrite bool) error {
	switch {
	case old == nil:
		return nil
	case old.IsDir():
		return syscall.EISDIR
	case !overwrite && !isSpecial(old): // writing to a device replaces nothing
		return fs.ErrExist
	}
	return nil
}

// checkWritableKind refuses all but an existing directory of replicated files.
func (c *Client) checkWritableKind(dir string) error {
	return c.do("create in", dir, func(s *session, abs string) error {
		info, err := s.Stat(abs)
		switch {
		case err != nil:
			return err
		case !info.IsDir():
			return finalError{syscall.ENOTDIR}
		case isErasureCoded(info):
			return finalError{errErasureCoded}
		}
		return nil
	})
}

func (c *Client) newUpload(abs string, old fs.FileInfo, overwrite bool) *Upload {
	u := &Upload{client: c, target: abs, perm: 0o666 &^ c.umask, overwrite: overwrite}
	if old != nil {
		u.perm = old.Mode().Perm()
	}
	return u
}

// Write adds to the file. Small writes are buffered.
func (u *Upload) Write(p []byte) (int, error) {
	written := 0
	for u.err == nil && written < len(p) {
		// A packet at a time, since the library copies whatever it is given.
		piece := p[written:min(len(p), written+packetSize-len(u.pending))]
		packet := piece
		if len(piece) < packetSize {
			u.pending = append(u.pending, piece...)
			packet = u.pending
		}
		if len(packet) == packetSize {
			if err := u.send(packet, false); err != nil {
				return written, err
			}
			u.pending = u.pending[:0]
		}
		written += len(piece)
	}
	return written, u.err
}

// Commit completes the file and gives it its name, in one step.
func (u *Upload) Commit() error {
	if u.err != nil {
		return u.err
	}
	if err := u.send(u.pending, true); err != nil {
		return err
	}
	defer u.Abort()
	_ = u.client.release(u.client.ctx, u.session, nil)
	u.session, u.writer = nil, nil

	repeated := false
	err := u.client.do("create", u.target, func(s *session, abs string) error {
		if repeated {
			if _, err := s.Stat(u.temp); errors.Is(err, fs.ErrNotExist) {
				return u.confirmRenamed(s)
			}
		}
		repeated = true
		if !u.overwrite { // the library's Rename always replaces
			if _, err := s.Stat(abs); !errors.Is(err, fs.ErrNotExist) {
				return cmp.Or(err, fs.ErrExist)
			}
		}
		return s.Rename(u.temp, abs)
	})
	if err == nil {
		u.temp = ""
	}
	return err
}

// confirmRenamed checks that a rename lost only its reply.
func (u *Upload) confirmRenamed(s *session) error {
	info, err := s.Stat(u.target)
	if err == nil && info.Size() != u.sent {
		return fs.ErrNotExist
	}
	return err
}

// Abort discards the file. After Commit it does nothing, so it can be deferred.
// It works even after the client's context has ended.
func (u *Upload) Abort() {
	u.discard()
	u.err = cmp.Or(u.err, fs.ErrClosed)
}

// send passes p to the datanodes, and then completes the file if last is set.
func (u *Upload) send(p []byte, last bool) error {
	c := u.client
	err := retry(c.ctx, func() (err error) {
		if u.session == nil {
			if u.session, err = c.acquire(c.ctx); err != nil {
				return err
			}
			err = u.start()
		}
		if err == nil && len(p) > 0 { // an empty write would leave a block that never completes
			_, err = u.writer.Write(p)
		}
		if err == nil && last {
			err = repeat(c.ctx, replicationTime, u.writer.Close, hdfs.IsErrReplicating)
		}
		if err == nil {
			return nil
		}
		err = interrupted(c.ctx, classify(err))
		u.discard()
		c.dropIdle()
		if u.sent > 0 && u.source == nil {
			return finalError{err}
		}
		return err
	})
	u.sent += int64(len(p))
	u.err = c.pathError("write", u.target, err)
	return u.err
}

// start creates a temporary file and sends again what an earlier one held.
func (u *Upload) start() (err error) {
	u.temp = path.Join(path.Dir(u.target), ".hdfsutil-"+rand.Text()+".tmp")
	replication := cmp.Or(u.client.replication, u.session.defaults.Replication)
	blockSize := cmp.Or(u.client.blockSize, u.session.defaults.BlockSize)
	if u.writer, err = u.session.CreateFile(u.temp, replication, blockSize, u.perm); err != nil || u.sent == 0 {
		return err
	}
	_, err = io.CopyN(u.writer, io.NewSectionReader(u.source, 0, u.sent), u.sent)
	if errors.Is(err, io.EOF) {
		return finalError{ErrChanged}
	}
	return err
}

// discard drops the connection and, if the namenode allows, the temporary file.
func (u *Upload) discard() {
	if u.session != nil {
		u.session.hangUp()
		if u.writer != nil {
			_ = u.writer.Abandon() // stops its goroutines
		}
		u.session.close()
		u.session, u.writer = nil, nil
	}
	if u.temp != "" {
		_ = u.client.cleanUp(u.temp)
		u.temp = ""
	}
}
