package hdfsutil

import (
	"context"
	"io"
	"os"
	"path"
	"sync"

	"streamjoin/internal/progress"
)

var packets = sync.Pool{New: func() any { return new([packetSize]byte) }}

// Put copies local files and directories to HDFS: into target if that is a
// directory, and otherwise as target. Clashes are found before anything is
// written. Each file appears whole or not at all; the first failure stops the
// transfer, and files that were complete by then stay.
func (c *Client) Put(sources []string, target string, opts TransferOptions) error {
	p, err := newPlan(localTree{}, remoteTree{c}, sources, target, opts)
	if err != nil {
		return err
	}
	if err := c.prepareDirs(p); err != nil {
		return err
	}
	bar := progress.Start(opts.Progress, "put", p.bytes)
	defer bar.Close()
	return inParallel(len(p.files), p.Workers, func(i int) error {
		e := p.files[i]
		file, err := os.Open(e.from)
		if err != nil {
			return err
		}
		defer file.Close()
		u := c.newUpload(c.Abs(e.to), e.old, opts.Overwrite)
		if isSpecial(e.info) {
			return u.fillFromStream(file, bar)
		}
		u.source = file
		return u.fill(file, bar)
	})
}

// PutStream copies r to the file target. A stream cannot be read twice, so an
// outage after its first 64 KiB fails the upload.
func (c *Client) PutStream(r io.Reader, target string, opts TransferOptions) error {
	u, err := c.Create(target, opts.Overwrite)
	if err != nil {
		return err
	}
	bar := progress.Start(opts.Progress, "put", 0)
	defer bar.Close()
	return u.fillFromStream(r, bar)
}

// prepareDirs checks the directories that exist, and then makes the others.
func (c *Client) prepareDirs(p *plan) error {
	parents := map[string]bool{}
	for _, entries := range [][]entry{p.dirs, p.files} {
		for _, e := range entries {
			parents[path.Dir(c.Abs(e.to))] = true
		}
	}
	var missing []string
	for _, dir := range p.dirs {
		if dir.old == nil {
			delete(parents, c.Abs(dir.to))
			missing = append(missing, dir.to)
		}
	}
	for dir := range parents {
		if err := c.checkWritableKind(dir); err != nil {
			return err
		}
	}
	return inParallel(len(missing), p.Workers, func(i int) error { return c.MkdirAll(missing[i], 0o777) })
}

// fill writes all of r and commits.
func (u *Upload) fill(r io.Reader, bar *progress.Bar) error {
	defer u.Abort()
	if err := copyCounted(u, r, bar); err != nil {
		return interrupted(u.client.ctx, err)
	}
	return u.Commit()
}

// fillFromStream is fill for a reader that may block for good, such as a
// terminal. Cancelling the client abandons the read.
func (u *Upload) fillFromStream(r io.Reader, bar *progress.Bar) error {
	out, in := io.Pipe()
	defer out.Close()
	defer context.AfterFunc(u.client.ctx, func() { _ = out.Close() })()
	go func() { in.CloseWithError(copyCounted(in, r, nil)) }()
	return u.fill(out, bar)
}

func copyCounted(w io.Writer, r io.Reader, bar *progress.Bar) error {
	buffer := packets.Get().(*[packetSize]byte)
	defer packets.Put(buffer)
	// The wrappers also keep io.CopyBuffer from choosing a smaller buffer.
	_, err := io.CopyBuffer(countingWriter{w, bar}, struct{ io.Reader }{r}, buffer[:])
	return err
}

type countingWriter struct {
	io.Writer
	bar *progress.Bar
}

func (w countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.bar.Add(int64(n))
	return n, err
}
