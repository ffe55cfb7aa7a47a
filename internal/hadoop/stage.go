package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"golang.org/x/sync/errgroup"

	"streamjoin/hdfsutil"
	"streamjoin/internal/input"
	"streamjoin/internal/task"
)

// stage makes the job's private directory, and puts the task executable in it.
func (c *Cluster) stage(ctx context.Context) (err error) {
	if c.staging != "" {
		return nil
	}
	if c.StreamingJar == "" {
		if c.StreamingJar, err = c.launcher.streamingJar(ctx); err != nil {
			return err
		}
	}
	parent := "/tmp"
	if client, _ := c.files.client(c.fileSystem + "/"); client != nil {
		if _, err := client.Stat(client.Home()); err == nil {
			parent = client.Home()
		}
	}
	if c.staging = c.fileSystem + parent + "/.streamjoin-" + c.id; c.DryRun != nil {
		return nil
	}
	if err := c.files.makeDir(c.staging, true); errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot make a directory for the job's files: %w; create your home directory on the cluster", err)
	} else if err != nil {
		return fmt.Errorf("cannot make a directory for the job's files: %w", err)
	}
	c.leftover = append(c.leftover, c.staging)
	_, err = c.files.write(c.staging+"/"+task.Executable, func(w io.Writer) error { return c.files.copyTo(ctx, w, c.TaskBinary) })
	return err
}

// remote returns a source as the cluster can read it. Local files are staged as
// plain UTF-8, unless Hadoop's pipes would read them rightly as they are.
func (c *Cluster) remote(ctx context.Context, source *input.Source) (*input.Source, error) {
	if staged := c.staged[source]; staged != nil {
		return staged, nil
	}
	if len(source.Files) == 0 || input.IsURL(source.Files[0].Path) {
		return source, nil
	}
	dir := fmt.Sprintf("%s/input-%d", c.staging, len(c.staged)+1)
	staged := &input.Source{Arg: dir, IsDir: true, Storage: c.files.storage}
	if c.staged[source] = staged; c.DryRun == nil {
		if err := c.files.makeDir(dir, false); err != nil {
			return nil, err
		}
	}
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(hdfsutil.DefaultWorkers)
	for i, f := range source.Files {
		copied := &input.File{Path: fmt.Sprintf("%s/%06d", dir, i), Size: f.Size, Folders: f.Folders}
		staged.Files = append(staged.Files, copied)
		uploads.Go(func() (err error) {
			fill := func(w io.Writer) error { return source.CopyText(ctx, w, f) }
			if extension := path.Ext(f.Path); (extension == ".gz" || extension == ".bz2") && f.Size != input.UnknownSize {
				if head, err := source.HeadOf(ctx, f); err == nil && source.Encoding == "" && head.Decoded && !head.CutWrongly("") {
					copied.Path, fill = copied.Path+extension, func(w io.Writer) error { return c.files.copyTo(ctx, w, f.Path) }
				}
			}
			if c.DryRun == nil {
				copied.Size, err = c.files.write(copied.Path, fill)
			}
			return err
		})
	}
	err := uploads.Wait()
	for i, f := range staged.Files {
		c.labels = append(c.labels, f.Path, source.Files[i].Path)
	}
	return staged, err
}
