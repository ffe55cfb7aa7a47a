package hdfsutil

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"streamjoin/internal/atomicfile"
	"streamjoin/internal/progress"
)

// compressedSuffixes are those of Hadoop's codecs. A newline would damage such a part.
var compressedSuffixes = []string{".gz", ".bz2", ".deflate", ".snappy", ".lz4", ".zst", ".lzo", ".lzo_deflate"}

// MergeOptions adjust [Client.GetMerge] and [Client.GetMergeFile].
type MergeOptions struct {
	Overwrite bool                 // GetMergeFile may replace its target
	Progress  io.Writer            // gets a progress bar, if it is a terminal
	Warn      func(message string) // if set, hears why the result may be incomplete
}

// GetMerge writes the sources to w, one after another. A directory stands for
// its files in name order, less the hidden ones. A part that is not compressed
// gets a final newline if it lacks one, so that two rows never fuse.
func (c *Client) GetMerge(w io.Writer, sources []string, opts MergeOptions) error {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	var parts []entry
	var total int64
	for _, source := range sources {
		found, err := c.parts(source, opts.Warn)
		if err != nil {
			return err
		}
		for _, part := range found {
			total += part.info.Size()
		}
		parts = append(parts, found...)
	}

	bar := progress.Start(opts.Progress, "getmerge", total)
	defer bar.Close()
	for _, part := range parts {
		out := &lineWriter{Writer: w}
		if err := c.copyRange(out, part.from, part.info, 0, toEnd, bar); err != nil {
			return err
		}
		if out.midLine && !slices.Contains(compressedSuffixes, strings.ToLower(path.Ext(part.from))) {
			if _, err := io.WriteString(w, "\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// GetMergeFile is GetMerge into a local file, which appears only when complete.
func (c *Client) GetMergeFile(target string, sources []string, opts MergeOptions) error {
	return writeLocal(target, opts.Overwrite, func(file *atomicfile.File) error {
		return c.GetMerge(file, sources, opts)
	})
}

func (c *Client) parts(source string, warn func(string)) ([]entry, error) {
	info, err := c.Stat(source)
	if err != nil || !info.IsDir() {
		return []entry{{from: source, info: info}}, err
	}
	infos, err := c.ReadDir(source)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(infos, func(info fs.FileInfo) bool { return info.Name() == "_SUCCESS" }) {
		warn(fmt.Sprintf("%s has no _SUCCESS file: the job that writes it may have failed or may still be running", c.URL(source)))
	}
	var parts []entry
	for _, info := range infos {
		switch name := path.Join(source, info.Name()); {
		case IsHidden(info.Name()):
		case info.IsDir():
			warn(fmt.Sprintf("skipping the directory %s", c.URL(name)))
		default:
			parts = append(parts, entry{from: name, info: info})
		}
	}
	return parts, nil
}

// A lineWriter notes whether what it has passed on ends inside a line.
type lineWriter struct {
	io.Writer
	midLine bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.midLine = p[len(p)-1] != '\n'
	}
	return w.Writer.Write(p)
}
