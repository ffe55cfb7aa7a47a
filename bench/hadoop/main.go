// Hadoop times our joins beside Java MapReduce on the Docker node, and checks
// that all write the same rows. README.md in the directory above describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"streamjoin/bench/internal/digest"
	"streamjoin/bench/internal/gen"
	"streamjoin/bench/internal/measure"
	"streamjoin/internal/cli"
)

// A bench is one run of the benchmark.
type bench struct {
	data                        gen.Config
	jobs, contestants, settings []string
	runs                        int

	node  node
	bin   string
	table measure.Table
}

func main() {
	b := &bench{table: measure.Table{
		Title:   "On Hadoop",
		Columns: []string{"Job", "Input", "Lines out", "Run by", "Took", "Speed against the job's first row"},
	}}
	cmd := &cobra.Command{
		Use:   "hadoop",
		Short: "Time our joins beside Java MapReduce on the Docker node, and print a Markdown table",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return b.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	var jobNames, contestantNames []string
	for _, j := range jobs {
		jobNames = append(jobNames, j.name)
		for _, c := range j.contestants {
			if !slices.Contains(contestantNames, c.name) {
				contestantNames = append(contestantNames, c.name)
			}
		}
	}
	flags := cmd.Flags()
	b.data.AddFlags(flags)
	flags.StringSliceVar(&b.jobs, "jobs", jobNames, "jobs to run")
	flags.StringSliceVar(&b.contestants, "contestants", contestantNames, "who runs them")
	flags.StringArrayVarP(&b.settings, "define", "D", nil, "a Hadoop `key=value` for every contestant")
	flags.IntVar(&b.runs, "runs", 1, "take the best of this many runs")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if b.runs < 1 || b.data.Scale <= 0 {
			return cli.Usagef("--runs and --scale must be above 0")
		}
		return errors.Join(among("--jobs", b.jobs, jobNames), among("--contestants", b.contestants, contestantNames))
	}
	os.Exit(cli.Run(cmd))
}

func among(flag string, chosen, known []string) error {
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return cli.Usagef("%s takes %s, not %q", flag, strings.Join(known, ", "), name)
		}
	}
	return nil
}

func (b *bench) run(ctx context.Context, out io.Writer) error {
	version, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, j := range jobs {
		j.contestants = slices.DeleteFunc(slices.Clone(j.contestants), func(c contestant) bool {
			return !slices.Contains(b.contestants, c.name)
		})
		if !slices.Contains(b.jobs, j.name) || len(j.contestants) == 0 {
			continue
		}
		if err := b.race(ctx, j); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", j.name, err))
		}
	}
	b.table.Note = "Settings, of which the tiny job takes only those given with -D: `" +
		strings.Join(b.settingsFor(job{}), " ") + "`."
	_, err = fmt.Fprintf(out, "%s, Hadoop %s.\nData set %s; best of %d runs, from submission to exit.\n%s",
		measure.Setup(ctx), version, b.data.Name(), b.runs, &b.table)
	return errors.Join(append(failures, err)...)
}

// prepare finds the node, builds what the contestants need, and returns Hadoop's version.
func (b *bench) prepare(ctx context.Context) (string, error) {
	root, err := measure.Root(ctx)
	if err != nil {
		return "", err
	}
	name := os.Getenv("HADOOP_USER_NAME")
	if me, err := user.Current(); name == "" && err == nil {
		name = me.Username
	}
	b.node = node{filepath.Join(root, "docker", "hadoop"), "hdfs://localhost:8020/user/" + name + "/streamjoin-bench"}
	b.bin = filepath.Join(b.data.Dir, "bin")

	jar, err := measure.Run(ctx, b.node.fs("-stat", "%n", "file:///opt/hadoop/lib/hadoop-common-*.jar"))
	if err != nil {
		return "", fmt.Errorf("cannot reach the node; start it with docker/up: %w", err)
	}
	version := strings.TrimSuffix(strings.TrimPrefix(jar.Stdout, "hadoop-common-"), ".jar")
	if slices.Contains(b.contestants, java.name) {
		measure.Progress("compiling the Java jobs")
		install := []string{filepath.Join(root, "bench", "java", "install"), javaJar}
		if _, err := measure.Run(ctx, shellescape.QuoteCommand(install)); err != nil {
			return "", err
		}
	}
	if slices.ContainsFunc(b.contestants, func(name string) bool { return name != java.name && name != bare.name }) {
		err = measure.Build(ctx, b.bin, "streamjoin/cmd/...")
	}
	return version, err
}

// settingsFor returns -D options. Those of the user replace defaults of the same key.
func (b *bench) settingsFor(j job) []string {
	var args []string
	for _, setting := range defaultSettings {
		key, _, _ := strings.Cut(setting, "=")
		if !j.untuned && !slices.ContainsFunc(b.settings, func(s string) bool { return strings.HasPrefix(s, key+"=") }) {
			args = append(args, "-D", setting)
		}
	}
	for _, setting := range b.settings {
		args = append(args, "-D", setting)
	}
	return args
}

// race times a job's contestants, and stops at one whose rows differ from the first's.
func (b *bench) race(ctx context.Context, j job) error {
	r := run{
		job: j, hadoop: b.node.hadoop, bin: b.bin, settings: b.settingsFor(j),
		output: fmt.Sprintf("%s/output-%d", b.node.dir, os.Getpid()),
	}
	var inputBytes int64
	for _, input := range j.inputs {
		url, bytes, err := b.node.stage(ctx, b.data.Scaled(j.scale), input)
		if err != nil {
			return err
		}
		r.sources, inputBytes = append(r.sources, url), inputBytes+bytes
	}
	var firstTime time.Duration
	var firstSum digest.Sum
	for i, c := range j.contestants {
		took, sum, err := b.best(ctx, r, c)
		if err != nil {
			return err
		}
		if i == 0 {
			firstTime, firstSum = took, sum
		}
		measure.Progress("  %v", sum)
		if sum != firstSum {
			return fmt.Errorf("%s wrote %v, but %s %v", c.name, sum, j.contestants[0].name, firstSum)
		}
		b.table.Add(j.name, measure.Megabytes(inputBytes), humanize.Comma(sum.Rows), c.name, measure.Seconds(took), measure.Ratio(firstTime, took))
	}
	return nil
}

// best returns a contestant's shortest time, and the rows of its last run.
func (b *bench) best(ctx context.Context, r run, c contestant) (_ time.Duration, _ digest.Sum, err error) {
	defer func() { err = errors.Join(err, b.node.remove(context.WithoutCancel(ctx), r.output)) }()
	script := shellescape.QuoteCommand(c.command(r))
	measure.Progress("%s", script)
	var times []time.Duration
	for range b.runs {
		if err := b.node.remove(ctx, r.output); err != nil {
			return 0, digest.Sum{}, err
		}
		result, err := measure.Run(ctx, script)
		if err != nil {
			return 0, digest.Sum{}, err
		}
		times = append(times, result.Time)
	}
	sum, err := b.node.sum(ctx, r.output, r.format(c))
	return slices.Min(times), sum, err
}
