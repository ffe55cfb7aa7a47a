package hdfsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// remoteTree is HDFS as one end of a transfer.
type remoteTree struct{ *Client }

func (t remoteTree) occupant(name string) (fs.FileInfo, error) { return t.lookUp(name) }

func (t remoteTree) base(name string) string { return path.Base(t.Abs(name)) }

func (t remoteTree) join(dir, name string) (string, error) {
	if err := checkEntryName(name, "/"); err != nil {
		return "", err
	}
	return path.Join(t.Abs(dir), name), checkName(name)
}

// localTree is this machine as one end of a transfer.
type localTree struct{}

func (localTree) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadDir follows symbolic links, as hadoop fs does.
func (t localTree) ReadDir(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	infos := make([]fs.FileInfo, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		infos[i], err = os.Stat(localJoin(dir, entries[i].Name()))
	}
	return infos, err
}

func (localTree) occupant(name string) (fs.FileInfo, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

func (localTree) base(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs // "." goes by its directory's name
	}
	return filepath.Base(name)
}

func (localTree) join(dir, name string) (string, error) {
	return localJoin(dir, name), checkEntryName(name, "/"+string(filepath.Separator))
}

func (localTree) pathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// localJoin does not clean, since ".." after a symbolic link cancels nothing.
func localJoin(dir, name string) string {
	return strings.TrimRight(dir, "/") + string(filepath.Separator) + name
}

// checkEntryName refuses a name that would lead out of its directory.
func checkEntryName(name, separators string) error {
	if name == "." || !filepath.IsLocal(name) || strings.ContainsAny(name, separators) {
		return fmt.Errorf("%q cannot be the name of a file in a directory", name)
	}
	return nil
}
