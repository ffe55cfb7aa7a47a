// Package gen makes the benchmark's input tables from a seed, and keeps them in
// a cache directory. The same Config gives the same bytes.
package gen

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"
)

// version names the cached files. Raise it when a table's bytes change.
const version = 1

// Config chooses one data set.
type Config struct {
	Dir   string // the cache; data sets are directories in it
	Seed  uint64
	Scale float64 // multiplies every table's rows
	Keys  KeyForm
	Pad   int // mean number of bytes added to each CSV row
}

// AddFlags registers the flags that fill c.
func (c *Config) AddFlags(flags *pflag.FlagSet) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	c.Keys = Natural
	flags.StringVar(&c.Dir, "dir", filepath.Join(cache, "streamjoin-bench"), "directory for generated data and results")
	flags.Uint64Var(&c.Seed, "seed", 1, "seed of the generated data")
	flags.Float64Var(&c.Scale, "scale", 1, "multiplies the rows of the large inputs")
	flags.Var(&c.Keys, "keys", "how keys are written: natural, code, uuid or email")
	flags.IntVar(&c.Pad, "pad", 0, "widen CSV rows by about this many bytes")
}

// Scaled returns c with factor times the rows.
func (c Config) Scaled(factor float64) Config {
	c.Scale *= factor
	return c
}

// Name identifies the data set, and is the name of its directory.
func (c Config) Name() string {
	return fmt.Sprintf("v%d-seed%d-%s-pad%d-x%.6g", version, c.Seed, c.Keys, c.Pad, c.Scale)
}

// count scales a number of rows or keys.
func (c Config) count(n int) uint64 {
	return uint64(max(1, math.Round(float64(n)*c.Scale)))
}

// A Codec is a compression format, named by its file extension.
type Codec string

// The codecs. The zero value is no compression.
const (
	Gzip Codec = ".gz"
	Zstd Codec = ".zst"
)

// A Table describes one input.
type Table struct {
	Name      string
	Columns   []string
	Rows      int // at scale 1
	Delimiter byte
	Header    bool // whether the file starts with Columns
	Parts     int  // if not 0, the table is a directory of this many files
	Codec     Codec

	unscaled bool                    // whether it has Rows rows at every scale
	fill     func(r *row, id uint64) // called once for each id below the row count, in shuffled order
}

// Compressed returns the same rows in a compressed file.
func (t Table) Compressed(codec Codec) Table {
	t.Codec = codec
	return t
}

// Split returns the same rows as a directory of part files.
func (t Table) Split(parts int) Table {
	t.Parts = parts
	return t
}

// Path returns where File keeps t.
func (c Config) Path(t Table) string {
	name := t.Name + ".csv"
	switch {
	case t.Parts > 0:
		name = fmt.Sprintf("%s-%d-parts", t.Name, t.Parts)
	case t.Delimiter == '\t':
		name = t.Name + ".tsv"
	}
	return filepath.Join(c.Dir, c.Name(), name+string(t.Codec))
}

// File generates t unless it is cached, and returns its path.
func (c Config) File(t Table) (string, error) {
	path := c.Path(t)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	// An interrupted run must not leave half a table in the cache.
	temp, err := os.MkdirTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temp)

	rows := c.count(t.Rows)
	if t.unscaled {
		rows = uint64(t.Rows)
	}
	r := newRow(c, t, rand.New(rand.NewPCG(c.Seed, xxh3.HashString(t.Name))))
	order := newShuffle(rows, r.rand.Uint64())
	parts := min(uint64(max(t.Parts, 1)), rows)
	var part string
	for p := range parts {
		part = filepath.Join(temp, fmt.Sprintf("part-%05d%s", p, t.Codec))
		err := writeFile(part, t.Codec, func(w *bufio.Writer) {
			if t.Header {
				_, _ = w.WriteString(strings.Join(t.Columns, string(t.Delimiter)) + "\n")
			}
			for i := rows * p / parts; i < rows*(p+1)/parts; i++ {
				t.fill(r, order.at(i))
				_, _ = w.Write(r.end())
			}
		})
		if err != nil {
			return "", err
		}
	}
	if t.Parts > 0 {
		return path, os.Rename(temp, path)
	}
	return path, os.Rename(part, path)
}

// writeFile creates a file from what fill writes. A bufio.Writer keeps its first
// error for Flush, so fill need not check any.
func writeFile(path string, codec Codec, fill func(*bufio.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	var out io.WriteCloser = file
	switch codec {
	case Gzip:
		out = gzip.NewWriter(file)
	case Zstd:
		if out, err = zstd.NewWriter(file); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	w := bufio.NewWriterSize(out, 1<<18)
	fill(w)
	err = errors.Join(w.Flush(), out.Close())
	if codec != "" {
		err = errors.Join(err, file.Close())
	}
	return err
}
