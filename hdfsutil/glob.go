package hdfsutil

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the absolute paths that match pattern, sorted; none is not an
// error. The syntax is Hadoop's: *, ?, [a-z], {a,b}, and \ to escape. A pattern
// that is the very name of a file matches that file alone.
func (c *Client) Glob(pattern string) ([]string, error) {
	isPattern := strings.ContainsAny(pattern, `*?[{\`)
	switch info, err := c.lookUp(pattern); {
	case info != nil:
		return []string{c.Abs(pattern)}, nil
	case !isPattern || errors.Is(err, ErrUnavailable):
		return nil, err
	}
	rooted := strings.TrimPrefix(c.Abs(pattern), "/")
	for strings.Contains(rooted, "**") { // in Hadoop it crosses no directory, which matters to rm
		rooted = strings.ReplaceAll(rooted, "**", "*")
	}
	matches, err := doublestar.Glob(globFS{c}, rooted, doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, c.pathError("match", pattern, err)
	} else if err != nil {
		return nil, err
	}
	for i, match := range matches {
		matches[i] = path.Join("/", match)
	}
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// globFS shows HDFS as an [fs.FS] that can be listed but not read.
type globFS struct{ client *Client }

func (globFS) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

func (g globFS) Stat(name string) (fs.FileInfo, error) { return g.client.Stat("/" + name) }

func (g globFS) ReadDir(name string) ([]fs.DirEntry, error) {
	infos, err := g.client.ReadDir("/" + name)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}
