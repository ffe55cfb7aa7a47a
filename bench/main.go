// Bench times our joins beside DuckDB and Polars, from files to a file, and
// checks that all write the same rows. README.md in this directory describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"streamjoin/bench/internal/gen"
	"streamjoin/bench/internal/measure"
	"streamjoin/internal/cli"
)

type options struct {
	data                            gen.Config
	pattern, chart, bin             string
	duckdb, python                  string
	sizes, peerNames                []string
	runs                            int
	reuse, tenfold, print, generate bool
}

// A bench is one run of the benchmark.
type bench struct {
	options
	results
	only  *regexp.Regexp
	peers []peer
}

func main() {
	b := new(bench)
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time our joins beside DuckDB and Polars, and print Markdown tables",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return b.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	flags := cmd.Flags()
	b.data.AddFlags(flags)
	flags.StringVar(&b.pattern, "shapes", "", "run only the cases whose names match this `regexp`")
	flags.StringSliceVar(&b.sizes, "sizes", []string{"small", "large"}, "input sizes")
	flags.StringSliceVar(&b.peerNames, "peers", []string{"duckdb", "polars"}, "peers to time, or none")
	flags.IntVar(&b.runs, "runs", 2, "take the best of this many runs; five times as many on small inputs")
	flags.BoolVar(&b.reuse, "reuse", false, "take the peers' times from an earlier run where there was one")
	flags.BoolVar(&b.tenfold, "tenfold", false, "also run the main joins at ten times the size under a fixed budget")
	flags.BoolVar(&b.print, "print", false, "build, generate, and print our command lines instead of timing them")
	flags.BoolVar(&b.generate, "generate", false, "only generate the inputs")
	flags.StringVar(&b.chart, "chart", "", "draw the large shapes' ratios in this SVG `file`")
	flags.StringVar(&b.bin, "bin", "", "time the executables in this `directory` instead of building them")
	flags.StringVar(&b.duckdb, "duckdb", "duckdb", "the DuckDB `program`")
	flags.StringVar(&b.python, "python", "python3", "the Python `program` that has Polars")
	os.Exit(cli.Run(cmd))
}

func (b *bench) run(ctx context.Context, out io.Writer) error {
	if err := b.checkFlags(); err != nil {
		return err
	}
	if err := b.choosePeers(ctx); err != nil {
		return err
	}
	base := job{data: b.data, bin: b.bin, output: filepath.Join(b.data.Dir, "output")}
	if b.bin == "" {
		base.bin = filepath.Join(b.data.Dir, "bin")
	}
	if !b.print {
		// A directory of its own lets two runs share the cache.
		scratch, err := os.MkdirTemp(b.data.Dir, "run-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		base.output = filepath.Join(scratch, "output")
	}
	b.results = newResults(b.peers)
	trials, err := b.plan(base)
	if err != nil {
		return err
	}
	if len(trials) == 0 {
		return cli.Usagef("no case matches --shapes %q; --print lists them all", b.pattern)
	}
	if b.bin == "" && !b.generate {
		if err := build(ctx, base.bin); err != nil {
			return err
		}
	}

	var failed []string
	for _, t := range trials {
		if err := b.try(ctx, t, out); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			measure.Progress("  FAILED: %v", err)
			failed = append(failed, t.name)
		}
	}
	if !b.print && !b.generate {
		err = b.report(ctx, out)
	}
	if len(failed) > 0 {
		err = errors.Join(err, fmt.Errorf("failed, and left out of the tables: %s", strings.Join(failed, ", ")))
	}
	return err
}

func (b *bench) checkFlags() (err error) {
	if b.only, err = regexp.Compile(b.pattern); err != nil {
		return cli.Usagef("--shapes: %w", err)
	}
	if slices.ContainsFunc(b.sizes, func(size string) bool { return size != "small" && size != "large" }) {
		return cli.Usagef("--sizes takes small and large")
	}
	if b.runs < 1 || b.data.Scale <= 0 {
		return cli.Usagef("--runs and --scale must be above 0")
	}
	return os.MkdirAll(b.data.Dir, 0o750)
}

func (b *bench) choosePeers(ctx context.Context) error {
	if b.print || b.generate || slices.Equal(b.peerNames, []string{"none"}) {
		return nil
	}
	known := knownPeers(b.duckdb, b.python)
	for _, name := range b.peerNames {
		i := slices.IndexFunc(known, func(p peer) bool { return strings.EqualFold(p.name, name) })
		if i < 0 {
			return cli.Usagef("--peers takes duckdb and polars, or none")
		}
		if err := known[i].findVersion(ctx); err != nil {
			return err
		}
		b.peers = append(b.peers, known[i])
	}
	return nil
}

func build(ctx context.Context, dir string) error {
	root, err := measure.Root(ctx)
	if err != nil {
		return err
	}
	patterns := []string{"streamjoin/cmd/..."}
	if _, err := os.Stat(filepath.Join(root, "examples", hooksExample)); err == nil {
		patterns = append(patterns, "streamjoin/examples/"+hooksExample)
	}
	return measure.Build(ctx, dir, patterns...)
}

func (b *bench) try(ctx context.Context, t trial, out io.Writer) error {
	if err := t.job.generate(); err != nil || b.generate {
		return err
	}
	if b.print {
		_, err := fmt.Fprintf(out, "# %s\n%s\n", t.name, t.script)
		return err
	}
	measure.Progress("%s on %s", t.name, t.job.data.Name())
	return t.run(ctx)
}
