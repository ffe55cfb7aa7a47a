package hdfsutil

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
)

var (
	// ErrUnavailable marks a failure of the cluster or the network rather than
	// of one path. It has been retried already.
	ErrUnavailable = errors.New("HDFS is unavailable")
	// ErrChanged means that a file was replaced or modified while being read.
	ErrChanged = errors.New("the file changed while it was being read")

	errErasureCoded = errors.New("erasure coding is not supported; use hadoop fs")
)

// A finalError is one that another attempt would only repeat.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// An outage is a failure that may pass. It matches ErrUnavailable.
type outage struct{ error }

func (e outage) Unwrap() []error { return []error{e.error, ErrUnavailable} }

// classify turns an error of the library into its bare cause, in plain words,
// and marks it as an outage if another attempt could succeed.
func classify(err error) error {
	if errors.As(err, new(finalError)) {
		return err
	}
	if remote := hdfs.Error(nil); errors.As(err, &remote) {
		return classifyException(remote)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	for _, known := range []error{fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, ErrUnavailable} {
		if errors.Is(err, known) {
			return err
		}
	}
	if cause := errors.Unwrap(err); cause != nil && hdfs.IsErrWritePipelineFailed(err) {
		err = cause
	}
	// Failures to connect arrive as text.
	text := strings.TrimPrefix(err.Error(), "no available namenodes: ")
	if strings.Contains(text, "StandbyException") {
		text = "no namenode is active: the last one tried is on standby"
	} else if reason, ok := strings.CutPrefix(text, "SASL handshake: "); ok && !strings.HasPrefix(reason, "namenode ") {
		text = "Kerberos handshake: " + reason
	}
	return outage{errors.New(text)}
}

func classifyException(remote hdfs.Error) error {
	class := strings.TrimPrefix(path.Ext(remote.Exception()), ".")
	reason, _, _ := strings.Cut(remote.Message(), "\n")
	switch {
	case class == "FileNotFoundException":
		return fs.ErrNotExist
	case class == "AccessControlException":
		return fs.ErrPermission
	case class == "ParentNotDirectoryException":
		return syscall.ENOTDIR
	case strings.Contains(reason, "minReplication"):
		return outage{fmt.Errorf("no datanode can take the data: %s", reason)}
	case slices.Contains([]string{"RetriableException", "NotReplicatedYetException", "SafeModeException"}, class):
		return outage{errors.New(reason)}
	case reason == "":
		return errors.New(remote.Exception())
	}
	return errors.New(reason)
}

// pathError describes a classified failure, or returns nil for nil.
func (c *Client) pathError(op, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case name == "":
		return &fs.PathError{Op: op, Path: `""`, Err: err}
	case errors.Is(err, fs.ErrPermission):
		err = c.explainDenial(c.Abs(name))
	}
	return &fs.PathError{Op: op, Path: c.URL(name), Err: err}
}

// explainDenial recovers the namenode's reason, which the library drops.
// HDFS also denies a path that leads through a file.
func (c *Client) explainDenial(abs string) error {
	found, info, err := c.nearest(abs)
	switch {
	case err != nil:
		return fmt.Errorf("%w for user %s", fs.ErrPermission, c.user)
	case found != abs && !info.IsDir():
		return fmt.Errorf("%w: %s", syscall.ENOTDIR, found)
	}
	return fmt.Errorf("%w for user %s (%s is %v %s:%s)",
		fs.ErrPermission, c.user, found, info.Mode(), info.Owner(), info.OwnerGroup())
}

// nearest returns abs or its closest ancestor that the user can see.
func (c *Client) nearest(abs string) (found string, info *hdfs.FileInfo, err error) {
	err = c.once(c.ctx, func(s *session) error {
		for found = abs; ; found = path.Dir(found) {
			seen, err := s.Stat(found)
			info, _ = seen.(*hdfs.FileInfo)
			if found == "/" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		}
	})
	return found, info, err
}

// interrupted prefers the end of ctx to the socket errors that follow from it.
func interrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
