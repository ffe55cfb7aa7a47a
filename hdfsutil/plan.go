package hdfsutil

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// DefaultWorkers is how many files move at once. A small file's time goes in
// waiting for the namenode, so this is well above the number of cores.
const DefaultWorkers = 16

var errSymlink = errors.New("a symbolic link or a device is in the way")

// TransferOptions adjust [Client.Put] and [Client.Get].
type TransferOptions struct {
	Overwrite bool      // replace existing files
	Workers   int       // 0 means DefaultWorkers
	Progress  io.Writer // gets a progress bar, if it is a terminal
}

// A tree is one end of a transfer: this machine or HDFS.
type tree interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.FileInfo, error)
	// occupant describes what is at name, not following a link; nil if nothing.
	occupant(name string) (fs.FileInfo, error)
	base(name string) string
	// join fails unless name is a valid name for an entry of dir itself.
	join(dir, name string) (string, error)
	pathError(op, name string, err error) error
}

// An entry is a file or directory to copy.
type entry struct {
	from, to string
	info     fs.FileInfo // of from
	old      fs.FileInfo // of to; nil if nothing is there
}

// A plan is every step of a transfer. It is made before anything is written, so
// that a clash or a bad name stops the transfer while nothing has changed.
type plan struct {
	TransferOptions
	from, to tree
	dirs     []entry // parents first
	files    []entry
	bytes    int64
}

// newPlan follows cp -r: sources go into target if it is a directory, and
// otherwise the only source is copied as target.
func newPlan(from, to tree, sources []string, target string, opts TransferOptions) (*plan, error) {
	p := &plan{TransferOptions: opts, from: from, to: to}
	if p.Workers <= 0 {
		p.Workers = DefaultWorkers
	}
	entries := make([]entry, len(sources))
	err := inParallel(len(sources), p.Workers, func(i int) (err error) {
		entries[i].from = sources[i]
		entries[i].info, err = from.Stat(sources[i])
		return err
	})
	if err != nil {
		return nil, err
	}

	old, err := to.Stat(target)
	switch {
	case err != nil && (target == "" || !errors.Is(err, fs.ErrNotExist)):
		return nil, err
	case err == nil && old.IsDir():
		return p, p.addAll(entries, entry{to: target, old: old}, nil)
	case len(sources) != 1 || strings.HasSuffix(target, "/") && !entries[0].info.IsDir():
		if err == nil {
			err = to.pathError("copy into", target, syscall.ENOTDIR)
		}
		return nil, err
	}
	entries[0].to, entries[0].old = target, old
	return p, p.add(entries[0], nil)
}

// addAll plans to copy entries into the directory dir.to.
func (p *plan) addAll(entries []entry, dir entry, ancestors []fs.FileInfo) (err error) {
	sourceOf := make(map[string]string, len(entries))
	for i, e := range entries {
		to, err := p.to.join(dir.to, p.from.base(e.from))
		if err != nil {
			return p.from.pathError("copy", e.from, err)
		}
		if other, taken := sourceOf[to]; taken {
			return p.to.pathError("create", to, fmt.Errorf("both %s and %s would be copied there", other, e.from))
		}
		sourceOf[to], entries[i].to = e.from, to
	}
	if dir.old != nil {
		err = inParallel(len(entries), p.Workers, func(i int) (err error) {
			e := &entries[i]
			// Following a link would let the other end's names choose where to write.
			if e.old, err = p.to.occupant(e.to); e.old != nil && isSpecial(e.old) {
				return p.to.pathError("create", e.to, errSymlink)
			}
			return err
		})
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = p.add(entries[i], ancestors)
	}
	return err
}

func (p *plan) add(e entry, ancestors []fs.FileInfo) error {
	if e.info.IsDir() {
		return p.addDir(e, ancestors)
	}
	if len(ancestors) > 0 && isSpecial(e.info) {
		return p.from.pathError("copy", e.from, errors.New("not a regular file"))
	}
	if err := checkReplace(e.old, p.Overwrite); err != nil {
		return p.to.pathError("create", e.to, err)
	}
	p.files = append(p.files, e)
	p.bytes += e.info.Size()
	return nil
}

func (p *plan) addDir(dir entry, ancestors []fs.FileInfo) error {
	if dir.old != nil && !dir.old.IsDir() {
		return p.to.pathError("copy into", dir.to, syscall.ENOTDIR)
	}
	if slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, dir.info) }) {
		return p.from.pathError("copy", dir.from, syscall.ELOOP)
	}
	infos, err := p.from.ReadDir(dir.from)
	if err != nil {
		return err
	}
	entries := make([]entry, len(infos))
	for i, info := range infos {
		entries[i].info = info
		if entries[i].from, err = p.from.join(dir.from, info.Name()); err != nil {
			return p.from.pathError("copy", dir.from, err)
		}
	}
	p.dirs = append(p.dirs, dir)
	return p.addAll(entries, dir, append(ancestors, dir.info))
}

func isSpecial(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

// inParallel calls work for 0 to n-1, starts no more calls once one has failed,
// and returns the first failure.
func inParallel(n, workers int, work func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(workers)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error {
			if failed.Err() != nil { // Go may have waited for the worker that failed
				return nil
			}
			return work(i)
		})
	}
	return group.Wait()
}
