package hadoop

import (
	"context"
	"io"
	"io/fs"
	"time"

	"streamjoin/hdfsutil"
	"streamjoin/internal/input"
)

// cleanUpTime bounds each command that tidies up, which must run even after Ctrl-C.
const cleanUpTime = time.Minute

// files changes a cluster's files: with the Go client where it can, and
// otherwise through Hadoop's own.
type files struct {
	storage *input.Storage
	shell   *shellFiles
}

// client returns the Go client for a URL, or nil.
func (f files) client(url string) (*hdfsutil.Client, string) {
	if !hdfsutil.IsURL(url) {
		return nil, ""
	}
	client, path, err := f.storage.Client(f.shell.ctx, url)
	if err != nil {
		return nil, ""
	}
	return client, path
}

func (f files) makeDir(url string, private bool) error {
	perm := fs.ModePerm
	if private {
		perm = 0o700
	}
	if client, path := f.client(url); client != nil {
		return client.Mkdir(path, perm)
	}
	if _, err := f.shell.run(f.shell.ctx, nil, "-mkdir", url); err != nil || !private {
		return err
	}
	_, err := f.shell.run(f.shell.ctx, nil, "-chmod", "700", escapeGlob(url))
	return err
}

// write makes a file of what fill writes, and returns its size.
func (f files) write(url string, fill func(io.Writer) error) (int64, error) {
	if client, path := f.client(url); client != nil {
		upload, err := client.Create(path, true)
		if err != nil {
			return 0, err
		}
		defer upload.Abort()
		counted := &countingWriter{Writer: upload}
		if err := fill(counted); err != nil {
			return 0, err
		}
		return counted.size, upload.Commit()
	}
	r, w := io.Pipe()
	counted, filled := &countingWriter{Writer: w}, make(chan error, 1)
	go func() {
		err := fill(counted)
		filled <- err
		w.CloseWithError(err)
	}()
	_, err := f.shell.run(f.shell.ctx, r, "-put", "-f", "-", url)
	r.CloseWithError(err)
	if failed := <-filled; failed != nil {
		return 0, failed
	}
	return counted.size, err
}

type countingWriter struct {
	io.Writer
	size int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.size += int64(n)
	return n, err
}

func (f files) copyTo(ctx context.Context, w io.Writer, name string) error {
	r, err := f.storage.Open(ctx, name, 0)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, 1<<20))
	return err
}

func (f files) rename(from, to string) error {
	if client, path := f.client(from); client != nil {
		_, target := hdfsutil.SplitURL(to)
		return client.Rename(path, target)
	}
	_, err := f.shell.run(f.shell.ctx, nil, "-mv", escapeGlob(from), to)
	return err
}

func (f files) removeAll(url string) error {
	if client, path := f.client(url); client != nil {
		return client.RemoveAll(path)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(f.shell.ctx), cleanUpTime)
	defer cancel()
	_, err := f.shell.run(ctx, nil, "-rm", "-r", "-f", "-skipTrash", escapeGlob(url))
	return err
}
