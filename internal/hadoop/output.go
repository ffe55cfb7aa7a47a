package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// ResultMark is an empty file, hidden from jobs, that marks a directory as a result.
const ResultMark = "_STREAMJOIN"

// WriteTo makes the result stay on the cluster, as a directory of parts. Until
// Commit it is under a hidden name beside that one.
func (c *Cluster) WriteTo(ctx context.Context, url string) error {
	c.output = strings.TrimRight(url, "/")
	parent, name := path.Split(c.output)
	if len(parent) <= len(root(url)) {
		return fmt.Errorf("-o %s is the root of a file system; name a directory in it", url)
	}
	c.pending = parent + "." + name + ".streamjoin-" + c.id
	return c.checkReplaceable(ctx)
}

// checkReplaceable keeps --force from deleting a tree that no job wrote.
func (c *Cluster) checkReplaceable(ctx context.Context) error {
	info, err := c.files.storage.Stat(ctx, c.output)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil
	} else if err != nil {
		return err
	}
	old, err := c.files.storage.Find(ctx, c.output)
	if err != nil {
		return err
	}
	for _, f := range old.Files {
		if strings.Contains(strings.TrimPrefix(f.Path, c.output+"/"), "/") {
			return fmt.Errorf("%s holds directories, so it is not a job's result; --force does not replace it", c.output)
		}
	}
	return nil
}

// Commit gives the result on the cluster its name.
func (c *Cluster) Commit(ctx context.Context) error {
	if _, err := c.files.write(c.pending+"/"+ResultMark, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	_, err := c.files.storage.Stat(ctx, c.output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c.files.rename(c.pending, c.output)
	case err != nil:
		return err
	case !c.Force:
		return fmt.Errorf("%s appeared while the job ran; pass --force to replace it", c.output)
	}
	old := c.pending + "-old"
	if err := c.files.rename(c.output, old); err != nil {
		return err
	}
	if err := c.files.rename(c.pending, c.output); err != nil {
		if c.files.rename(old, c.output) != nil {
			return fmt.Errorf("%w; the earlier result is in %s", err, old)
		}
		return err
	}
	c.remove(old)
	return nil
}

// Fetch writes the parts of a result that is not to stay on the cluster.
func (c *Cluster) Fetch(ctx context.Context, w io.Writer) error {
	parts, err := c.files.storage.Find(ctx, c.pending)
	if err != nil {
		return err
	}
	for _, part := range parts.Files {
		if part.Size == 0 {
			continue
		}
		if err := c.files.copyTo(ctx, w, part.Path); err != nil {
			return err
		}
	}
	return nil
}
