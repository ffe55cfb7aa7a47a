// Hdfs times hdfsutil beside hadoop fs on the Docker node, and checks the bytes
// that each moves. README.md in the directory above describes it.
//
// The hadoop command exists only in the node's container, so this program copies
// itself and hdfsutil there. Both clients then use the same disk and network,
// and no time or memory of Docker's own is counted.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"streamjoin/bench/internal/measure"
	"streamjoin/internal/cli"
)

const container = "streamjoin-node"

// A bench is one run of the benchmark.
type bench struct {
	megabytes, files, runs int
	dir                    string // set inside the container: our directory there
}

func main() {
	var b bench
	cmd := &cobra.Command{
		Use:   "hdfs",
		Short: "Time hdfsutil beside hadoop fs on the Docker node, and print a Markdown table",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case b.megabytes < 1 || b.files < 1 || b.runs < 1:
				return cli.Usagef("--megabytes, --files and --runs must be above 0")
			case b.dir != "":
				return b.raceAll(untilEnd(cmd.Context(), cmd.InOrStdin()), cmd.OutOrStdout())
			}
			return b.runInNode(cmd.Context(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&b.megabytes, "megabytes", 1000, "size of the large file")
	flags.IntVar(&b.files, "files", 500, "number of small files")
	flags.IntVar(&b.runs, "runs", 3, "take the best of this many runs")
	flags.StringVar(&b.dir, "inside", "", "")
	flags.Lookup("inside").Hidden = true
	os.Exit(cli.Run(cmd))
}

// runInNode installs the benchmark in the container, runs it, and removes every trace.
func (b bench) runInNode(ctx context.Context, out io.Writer) (err error) {
	bin, err := os.MkdirTemp("", "streamjoin-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	if err := os.Setenv("GOOS", "linux"); err != nil {
		return err
	}
	if err := measure.Build(ctx, bin, "streamjoin/cmd/hdfsutil", "streamjoin/bench/hdfs"); err != nil {
		return err
	}

	// /data is the volume that holds the datanode's blocks too.
	made, err := measure.Run(ctx, inNode("mktemp", "-d", "/data/bench-XXXXXX"))
	if err != nil {
		return fmt.Errorf("cannot reach the node; start it with docker/up: %w", err)
	}
	dir := made.Stdout
	defer func() {
		_, cleanUpErr := measure.Run(context.WithoutCancel(ctx), inNode("rm", "-r", dir))
		err = errors.Join(err, cleanUpErr)
	}()
	if _, err := measure.Run(ctx, quote("docker", "cp", bin, container+":"+dir+"/bin")); err != nil {
		return err
	}

	if _, err := fmt.Fprintf(out, "%s.\n", measure.Setup(ctx)); err != nil {
		return err
	}
	// Docker passes no signal on, so the copy inside stops when its input ends.
	inside := measure.Command(context.WithoutCancel(ctx), inNode(dir+"/bin/hdfs", "--inside", dir,
		"--megabytes", strconv.Itoa(b.megabytes), "--files", strconv.Itoa(b.files), "--runs", strconv.Itoa(b.runs)))
	inside.Stdout, inside.Stderr = out, os.Stderr
	stdin, err := inside.StdinPipe()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = stdin.Close() })()
	return inside.Run()
}

// untilEnd returns a context that ends when r does.
func untilEnd(ctx context.Context, r io.Reader) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, r)
	}()
	return ctx
}

func inNode(args ...string) string {
	return quote("docker", "exec", "--interactive", container) + " " + quote(args...)
}

func quote(args ...string) string { return shellescape.QuoteCommand(args) }
