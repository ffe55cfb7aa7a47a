// Package atomicfile writes a local file that appears under its name only when
// it is complete. It guards against a failed or killed process, not against a
// power cut: nothing is synced to disk.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks is how many symbolic links Linux follows before it reports a loop.
const maxLinks = 40

// A File is an open file that must end in Commit or Abort.
type File struct {
	*os.File
	target   string // empty when writes go straight to their destination
	finished bool
}

// Create starts a file that will replace path, or the file that path links to.
// A replaced file's permissions are kept. Devices, FIFOs and open descriptors
// such as /dev/stdout cannot be replaced, and are written directly.
func Create(path string) (*File, error) {
	old, err := os.Stat(path)
	if err != nil && (path == "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, renamed(err, path)
	}
	target, err := followLinks(path)
	if err != nil {
		return nil, renamed(err, path)
	}
	if isDescriptor(target) || old != nil && !old.Mode().IsRegular() {
		// Appending keeps what the shell has already written to a redirection.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		return &File{File: file}, nil
	}

	perm := fs.FileMode(0o666)
	if old != nil {
		perm = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	file, err := os.OpenFile(dir+".streamjoin-"+rand.Text()+".tmp", os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, renamed(err, path)
	}
	if old != nil {
		_ = file.Chmod(perm) // undoes the umask, on file systems that have modes
	}
	return &File{File: file, target: target}, nil
}

// Target returns the file that Create would replace: path, or what it links to.
func Target(path string) string {
	if target, err := followLinks(path); err == nil && !isDescriptor(target) {
		return target
	}
	return path
}

// Direct reports whether writes reach the destination at once, in which case
// the file may be unable to seek and Abort takes nothing back.
func (f *File) Direct() bool { return f.target == "" }

// Write is [os.File.Write], with errors that name the destination.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.named(err)
}

// WriteAt is [os.File.WriteAt], with errors that name the destination.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	return n, f.named(err)
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	defer f.Abort()
	if err := f.Close(); err != nil {
		return f.named(err)
	}
	if !f.Direct() {
		if err := os.Rename(f.Name(), f.target); err != nil {
			return err
		}
	}
	f.finished = true
	return nil
}

// Abort discards the file. After Commit it does nothing, so it can be deferred.
func (f *File) Abort() {
	if f.finished {
		return
	}
	f.finished = true
	_ = f.Close()
	if !f.Direct() {
		_ = os.Remove(f.Name())
	}
}

func (f *File) named(err error) error {
	if f.Direct() {
		return err
	}
	return renamed(err, f.target)
}

// renamed makes err speak of path, since the temporary name means nothing to a user.
func renamed(err error, path string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: pathErr.Op, Path: path, Err: pathErr.Err}
	}
	return err
}

// followLinks is [filepath.EvalSymlinks] for a file that may not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		link, err := os.Readlink(path)
		if isLink := err == nil; !isLink || isDescriptor(path) {
			return path, nil
		}
		if !filepath.IsAbs(link) {
			// Not Join, which would cancel ".." against a linked directory.
			dir, _ := filepath.Split(path)
			link = dir + link
		}
		path = link
	}
	return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}
