package hdfsutil

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"
)

// ErrNotTrashed means that a path could not be moved to the trash, and is still in place.
var ErrNotTrashed = errors.New("cannot be moved to the trash")

// Trash removes a file or a tree as hadoop fs -rm does. If the cluster or the
// configuration turns the trash on, it moves name there and returns its new
// path; a move that fails deletes nothing. With the trash off, or for what is in
// it already, it deletes for good and returns "".
func (c *Client) Trash(name string) (movedTo string, err error) {
	enabled := c.trashMinutes > 0
	err = c.do("remove", name, func(s *session, abs string) error {
		enabled = enabled || s.defaults.TrashInterval > 0
		_, err := s.Stat(abs)
		return err
	})
	abs, trash := c.Abs(name), path.Join(c.home, ".Trash")
	switch {
	case err != nil:
		return "", err
	case !enabled || abs == "/" || isWithin(abs, trash):
		return "", c.RemoveAll(name)
	case isWithin(trash, abs):
		return "", fmt.Errorf("%s %w, which it contains", c.URL(name), ErrNotTrashed)
	}

	if movedTo, err = c.moveAside(abs, path.Join(trash, "Current", abs)); err != nil {
		return "", fmt.Errorf("%s %w: %w", c.URL(name), ErrNotTrashed, err)
	}
	return movedTo, nil
}

// moveAside moves abs to wanted. Where something removed earlier is in the way,
// it adds the time to that element of the path, as Hadoop does.
func (c *Client) moveAside(abs, wanted string) (string, error) {
	for {
		taken, info, err := c.nearest(wanted)
		if err != nil {
			return "", err
		}
		if taken != wanted && info.IsDir() {
			break
		}
		wanted = taken + strconv.FormatInt(time.Now().UnixMilli(), 10) + wanted[len(taken):]
	}
	if err := c.MkdirAll(path.Dir(wanted), 0o700); err != nil {
		return "", err
	}
	return wanted, c.Rename(abs, wanted)
}

func isWithin(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, dir+"/")
}
