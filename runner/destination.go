package runner

import (
	"context"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"streamjoin/hdfsutil"
	"streamjoin/internal/atomicfile"
	"streamjoin/internal/input"
	"streamjoin/internal/spill"
	"streamjoin/internal/usage"
)

// A destination is an output that appears only when it is committed.
type destination interface {
	io.Writer
	Commit() error
	Abort() // does nothing after Commit
}

func (r *run) create(ctx context.Context, name string) (destination, error) {
	switch {
	case name == input.Stdin:
		return stream{r.Stdout}, nil
	case hdfsutil.IsURL(name):
		client, path, err := r.storage.Client(ctx, r.cluster.Qualify(name))
		if err != nil {
			return nil, err
		}
		return orNil(client.Create(path, true))
	case input.IsURL(name):
		return nil, usage.Errorf("%s: only local and hdfs:// paths can be written here; --hadoop passes other schemes to Hadoop", name)
	}
	return orNil(atomicfile.Create(name))
}

func orNil[D destination](d D, err error) (destination, error) {
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (r *run) createResult(ctx context.Context) (d destination, err error) {
	d, direct := stream{r.Stdout}, true
	if !r.toStdout() {
		if d, err = r.create(ctx, r.Output); err != nil {
			return nil, err
		}
		file, isLocal := d.(*atomicfile.File)
		direct = isLocal && file.Direct()
	}
	switch extension := strings.ToLower(path.Ext(r.Output)); {
	case extension == ".gz":
		d = compressed{gzip.NewWriter(d), d}
	case extension == ".zst":
		w, _ := zstd.NewWriter(d) // only options fail
		d = compressed{w, d}
	case input.IsCompressed(extension) || extension == ".xz" || extension == ".zip":
		d.Abort()
		return nil, usage.Errorf("-o %s: a result can be compressed only as .gz or .zst", r.Output)
	}
	// What has gone down a pipe cannot be taken back when a check fails.
	if checked := r.Shape.Unique != nil || r.MinMatch > 0 || r.MaxRows > 0; checked && direct && r.cluster == nil {
		text, err := spill.NewText(r.Limits.TempDir)
		return orNil(spooled{text, d}, err)
	}
	return d, nil
}

type stream struct{ io.Writer }

func (stream) Commit() error { return nil }
func (stream) Abort()        {}

type compressed struct {
	io.WriteCloser
	to destination
}

func (c compressed) Commit() error {
	if err := c.Close(); err != nil {
		return err
	}
	return c.to.Commit()
}

func (c compressed) Abort() { c.to.Abort() }

// spooled holds its rows in a temporary file until they are committed.
type spooled struct {
	*spill.Text
	to destination
}

func (s spooled) Commit() error {
	if _, err := io.Copy(s.to, s.Reader()); err != nil {
		return err
	}
	return s.to.Commit()
}

func (s spooled) Abort() {
	s.Discard()
	s.to.Abort()
}
