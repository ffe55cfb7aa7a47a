// Package hdfscli is the command line of hdfsutil.
package hdfscli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"streamjoin/hdfsutil"
	"streamjoin/internal/cli"
	"streamjoin/internal/printable"
)

// standardStream is the name of standard input or output.
const standardStream = "-"

const overview = `Examples:
  hdfsutil put family.txt hdfs://localhost:8020/tmp/
  export HADOOP_NAMENODE=localhost:8020
  hdfsutil mkdir -p in
  hdfsutil put customers.csv orders.csv in
  hdfsutil getmerge out result.csv
  hdfsutil rm -r in out

Stages files on HDFS and fetches them, without Java.

A remote path is an hdfs:// URL, an absolute path, or a path under your home
directory on HDFS. Quote a glob, so that the shell leaves it alone. The cluster
comes from the URL, --namenode, HADOOP_NAMENODE or Hadoop's configuration files,
in that order.`

// Command returns the hdfsutil command, set to run on the process's arguments.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:  "hdfsutil",
		Long: overview,
		RunE: func(*cobra.Command, []string) error {
			return cli.Usagef("name a command: put, get, getmerge, cat, ls, mkdir or rm")
		},
	}
	clusters := new(clusters)
	clusters.addFlags(root.PersistentFlags())
	root.AddCommand(
		putCommand(clusters), getCommand(clusters), getmergeCommand(clusters), catCommand(clusters),
		lsCommand(clusters), mkdirCommand(clusters), rmCommand(clusters),
	)
	root.SetArgs(withHadoopSpellings(os.Args[1:]))
	return root
}

// withHadoopSpellings lets fingers that know hadoop fs type -skipTrash.
func withHadoopSpellings(args []string) []string {
	args = append([]string{}, args...)
	if i := slices.Index(args, "-skipTrash"); i >= 0 && !slices.Contains(args[:i], "--") {
		args[i] = "--skip-trash"
	}
	return args
}

// runs adapts a command's work to cobra, and closes its connections afterwards.
func (c *clusters) runs(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := c.prepare(cmd.Context()); err != nil {
			return err
		}
		if slices.Contains(args, "") {
			return cli.Usagef("an argument is empty")
		}
		defer c.close()
		return work(cmd, args)
	}
}

// A fatalError ends a command that would otherwise go on to its next path.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// tryAll goes on after a bad path, as hadoop fs does, and reports every one.
func tryAll[T any](items []T, try func(T) error) error {
	var failures []error
	for _, item := range items {
		err := try(item)
		failures = append(failures, err)
		if isFatal(err) {
			break
		}
	}
	return errors.Join(failures...)
}

func isFatal(err error) bool {
	pathErr, ok := errors.AsType[*os.PathError](err)
	cannotPrint := ok && pathErr.Path == os.Stdout.Name()
	return cannotPrint || errors.Is(err, context.Canceled) || errors.Is(err, hdfsutil.ErrUnavailable) || errors.As(err, new(fatalError))
}

// note tells the user something on standard error.
func note(cmd *cobra.Command, message string) {
	cmd.PrintErrf("%s: %s\n", cmd.Root().Name(), printable.Line(message))
}

// withAdvice adds advice to an error that matches cause.
func withAdvice(err, cause error, advice string) error {
	if errors.Is(err, cause) {
		return errors.Join(err, errors.New(advice))
	}
	return err
}
