package hdfsutil

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

const (
	// pageSize is how many entries a namenode lists in one call.
	pageSize = 1000
	// cleanUpTime bounds a removal that follows a failure or a cancellation.
	cleanUpTime = 3 * time.Second
)

var errRoot = errors.New("the root directory cannot be removed")

// Stat describes a file or directory. The result is a [*hdfs.FileInfo].
func (c *Client) Stat(name string) (info fs.FileInfo, err error) {
	err = c.do("stat", name, func(s *session, abs string) (err error) {
		info, err = s.Stat(abs)
		return err
	})
	return info, err
}

// lookUp is Stat, with a nil result instead of an error for a missing file.
func (c *Client) lookUp(name string) (fs.FileInfo, error) {
	info, err := c.Stat(name)
	if errors.Is(err, fs.ErrNotExist) && name != "" {
		err = nil
	}
	return info, err
}

// ReadDir returns the entries of a directory, in name order.
func (c *Client) ReadDir(name string) ([]fs.FileInfo, error) {
	var entries []fs.FileInfo
	for page, err := range c.Pages(name) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, page...)
	}
	return entries, nil
}

// Pages lists a directory in name order, up to 1,000 entries at a time, so that
// a large one need not fit in memory. An error ends the sequence.
func (c *Client) Pages(name string) iter.Seq2[[]fs.FileInfo, error] {
	return func(yield func([]fs.FileInfo, error) bool) {
		err := c.do("list", name, func(s *session, abs string) error {
			dir, err := s.Open(abs)
			if err != nil {
				return err
			}
			if !dir.Stat().IsDir() {
				return finalError{syscall.ENOTDIR}
			}
			for begun := false; ; begun = true {
				page, err := dir.Readdir(pageSize)
				switch {
				case errors.Is(err, io.EOF):
					return nil
				case err != nil && begun: // another attempt would repeat entries
					return finalError{classify(err)}
				case err != nil:
					return err
				case !yield(page, nil) || len(page) < pageSize:
					return nil
				}
			}
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// Mkdir creates a directory, with perm less the configured umask.
func (c *Client) Mkdir(name string, perm fs.FileMode) error {
	repeated := false
	return c.do("mkdir", name, func(s *session, abs string) error {
		err := s.Mkdir(abs, perm&^c.umask)
		if repeated && errors.Is(err, fs.ErrExist) {
			return s.MkdirAll(abs, perm&^c.umask) // only the reply was lost
		}
		repeated = true
		return err
	})
}

// MkdirAll is Mkdir that also creates parents, and accepts an existing directory.
func (c *Client) MkdirAll(name string, perm fs.FileMode) error {
	return c.do("mkdir", name, func(s *session, abs string) error {
		return s.MkdirAll(abs, perm&^c.umask)
	})
}

// Rename moves a file or directory in one step. Like [os.Rename], it replaces a
// file at the new name, and never moves anything into a directory.
func (c *Client) Rename(from, to string) error {
	if err := checkName(to); err != nil {
		return c.pathError("rename", to, err)
	}
	info, err := c.Stat(from)
	if err != nil {
		return err
	}
	return c.do("rename "+c.Abs(from)+" to", to, func(s *session, abs string) error {
		err := s.Rename(c.Abs(from), abs)
		if errors.Is(err, fs.ErrNotExist) {
			if moved, statErr := s.Stat(abs); statErr == nil && sameVersion(info, moved) {
				return nil // an earlier attempt lost only its reply
			}
		}
		return err
	})
}

// RemoveAll deletes a file or a tree for good, without the trash. A missing
// path is not an error. It works even after the client's context has ended.
func (c *Client) RemoveAll(name string) error {
	if name == "" {
		return nil
	}
	if c.Abs(name) == "/" {
		return c.pathError("remove", name, errRoot)
	}
	err := c.do("remove", name, (*session).RemoveAll)
	if err != nil && c.ctx.Err() != nil {
		return c.pathError("remove", name, c.cleanUp(c.Abs(name)))
	}
	return err
}

// cleanUp makes one brief attempt to delete abs, whatever has been cancelled.
func (c *Client) cleanUp(abs string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), cleanUpTime)
	defer cancel()
	return c.once(ctx, func(s *session) error { return s.RemoveAll(abs) })
}

func status(info fs.FileInfo) *hdfs.FileStatus {
	status, _ := info.Sys().(*hdfs.FileStatus)
	return status // its getters accept nil
}

func sameVersion(a, b fs.FileInfo) bool {
	return status(a).GetFileId() == status(b).GetFileId() && a.ModTime().Equal(b.ModTime())
}

func isErasureCoded(info fs.FileInfo) bool {
	policy := status(info).GetEcPolicy()
	return policy.GetId() != 0 // 0 is plain replication
}
