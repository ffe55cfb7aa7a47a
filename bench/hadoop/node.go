package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"streamjoin/bench/internal/digest"
	"streamjoin/bench/internal/gen"
	"streamjoin/bench/internal/measure"
)

// A node is the Docker node, reached through its launcher.
type node struct {
	hadoop string
	dir    string // our directory on its HDFS, as a URL
}

// fs returns the shell line of a "hadoop fs" command.
func (n node) fs(args ...string) string {
	return shellescape.QuoteCommand(append([]string{n.hadoop, "fs"}, args...))
}

// stage returns a table's URL on HDFS, putting it there unless an earlier run has.
func (n node) stage(ctx context.Context, data gen.Config, table gen.Table) (url string, bytes int64, err error) {
	dir := n.dir + "/" + data.Name()
	url = dir + "/" + filepath.Base(data.Path(table))
	measure.Progress("staging %s", url)
	path, err := data.File(table)
	if err != nil {
		return "", 0, err
	}
	_, err = measure.Run(ctx, fmt.Sprintf("%s || { %s && %s < %s; }",
		n.fs("-test", "-e", url), n.fs("-mkdir", "-p", dir), n.fs("-put", "-", url), shellescape.Quote(path)))
	return url, measure.Size(path), err
}

func (n node) remove(ctx context.Context, url string) error {
	_, err := measure.Run(ctx, n.fs("-rm", "-r", "-f", "-skipTrash", url))
	return err
}

// sum reads a job's part files.
func (n node) sum(ctx context.Context, url string, format digest.Format) (digest.Sum, error) {
	cmd := measure.Command(ctx, n.fs("-cat", url+"/part-*"))
	cmd.Stderr = os.Stderr
	rows, err := cmd.StdoutPipe()
	if err != nil {
		return digest.Sum{}, err
	}
	if err := cmd.Start(); err != nil {
		return digest.Sum{}, err
	}
	sum, err := digest.Read(rows, format)
	_, _ = io.Copy(io.Discard, rows) // after a bad row, cat must still be able to finish
	return sum, errors.Join(err, cmd.Wait())
}
