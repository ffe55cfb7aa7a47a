package hdfsutil

import (
	"io"
	"io/fs"
	"os"

	"streamjoin/internal/atomicfile"
	"streamjoin/internal/progress"
)

// maxBlockReaders is how many blocks of one file are fetched at once.
const maxBlockReaders = 4

// Get copies files and directories from HDFS, by the rules of [Client.Put]. It
// writes nothing outside target, whatever the remote names are.
func (c *Client) Get(sources []string, target string, opts TransferOptions) error {
	p, err := newPlan(remoteTree{c}, localTree{}, sources, target, opts)
	if err != nil {
		return err
	}
	for _, dir := range p.dirs {
		if dir.old == nil {
			if err := os.Mkdir(dir.to, 0o777); err != nil {
				return err
			}
		}
	}
	bar := progress.Start(opts.Progress, "get", p.bytes)
	defer bar.Close()
	return inParallel(len(p.files), p.Workers, func(i int) error {
		e := p.files[i]
		return writeLocal(e.to, opts.Overwrite, func(file *atomicfile.File) error {
			readers := min(p.Workers/len(p.files), maxBlockReaders)
			if file.Direct() || readers < 2 {
				return c.copyRange(file, e.from, e.info, 0, toEnd, bar)
			}
			return c.copyBlocks(file, e.from, e.info, readers, bar)
		})
	})
}

// writeLocal makes a local file from what write gives it, or leaves no trace.
func writeLocal(name string, overwrite bool, write func(*atomicfile.File) error) error {
	file, err := atomicfile.Create(name)
	if err != nil {
		return err
	}
	defer file.Abort()
	checkFree := func() error {
		if _, err := os.Lstat(name); err == nil && !overwrite && !file.Direct() {
			return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
		}
		return nil
	}
	if err := checkFree(); err != nil {
		return err
	}
	if err := write(file); err != nil {
		return err
	}
	if err := checkFree(); err != nil {
		return err
	}
	return file.Commit()
}

// toEnd is the length of a range that runs to the end of its file, which may
// be past the listed size while the file is still open.
const toEnd = 1<<63 - 1

func (c *Client) copyBlocks(w io.WriterAt, name string, info fs.FileInfo, readers int, bar *progress.Bar) error {
	blockSize := max(int64(status(info).GetBlocksize()), packetSize)
	last := max(info.Size()-1, 0) / blockSize
	return inParallel(int(last)+1, readers, func(i int) error {
		offset, length := int64(i)*blockSize, blockSize
		if int64(i) == last {
			length = toEnd
		}
		return c.copyRange(io.NewOffsetWriter(w, offset), name, info, offset, length, bar)
	})
}

func (c *Client) copyRange(w io.Writer, name string, info fs.FileInfo, offset, length int64, bar *progress.Bar) error {
	r, err := c.OpenVersion(name, offset, info)
	if err != nil {
		return err
	}
	defer r.Close()
	return copyCounted(w, io.LimitReader(r, length), bar)
}
