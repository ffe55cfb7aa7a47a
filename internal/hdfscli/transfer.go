package hdfscli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"streamjoin/hdfsutil"
	"streamjoin/internal/cli"
)

const (
	adviceForce = "use -f to replace it"
	// transferGCPercent trades a few megabytes for time: the HDFS library
	// allocates anew for every packet that it sends.
	transferGCPercent = 400
	maxWorkers        = 256
)

// transferFlags are shared by put, get and getmerge.
type transferFlags struct {
	force, quiet bool
	threads      int
}

func (f *transferFlags) addTo(cmd *cobra.Command, parallel bool) {
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "replace existing files")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "show no progress bar")
	f.threads = hdfsutil.DefaultWorkers
	if parallel {
		cmd.Flags().IntVarP(&f.threads, "threads", "t", f.threads, "how many files to move at once")
	}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.threads < 1 || f.threads > maxWorkers {
			return cli.Usagef("--threads must be from 1 to %d", maxWorkers)
		}
		cli.AllowGarbage(transferGCPercent)
		return nil
	}
}

func (f *transferFlags) options(cmd *cobra.Command) hdfsutil.TransferOptions {
	opts := hdfsutil.TransferOptions{Overwrite: f.force, Workers: f.threads}
	if !f.quiet {
		opts.Progress = cmd.ErrOrStderr()
	}
	return opts
}

// splitTarget takes the last of two or more arguments as the target.
func splitTarget(args []string, fallback string) (sources []string, target string) {
	if len(args) == 1 {
		return args, fallback
	}
	return args[:len(args)-1], args[len(args)-1]
}

// splitLocalTarget also refuses a URL where a local path belongs.
func splitLocalTarget(args []string, fallback string) (sources []string, target string, err error) {
	sources, target = splitTarget(args, fallback)
	if hdfsutil.IsURL(target) {
		err = cli.Usagef("the last argument must be a local path or -, not %s", target)
	}
	return sources, target, err
}

func putCommand(clusters *clusters) *cobra.Command {
	var flags transferFlags
	cmd := &cobra.Command{
		Use:   "put LOCAL... [REMOTE]",
		Short: "Copy files and directories to HDFS",
		Long: `Examples:
  hdfsutil put customers.csv orders.csv in
  hdfsutil put -f logs hdfs://localhost:8020/tmp/
  zcat orders.csv.gz | hdfsutil put - in/orders.csv

Copies into REMOTE if it is a directory, and otherwise to that name. With one
argument, copies into your home directory. A file appears under its name only
when it is complete.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error {
			return withAdvice(put(cmd, clusters, args, flags.options(cmd)), fs.ErrExist, adviceForce)
		}),
	}
	flags.addTo(cmd, true)
	return cmd
}

func put(cmd *cobra.Command, clusters *clusters, args []string, opts hdfsutil.TransferOptions) error {
	sources, target := splitTarget(args, "./")
	fromStdin := slices.Contains(sources, standardStream)
	if fromStdin && (len(args) != 2 || strings.HasSuffix(target, "/")) {
		return cli.Usagef("standard input needs a file name of its own: put - REMOTE")
	}
	sources, err := expandLocal(sources)
	if err != nil {
		return err
	}
	to, err := clusters.resolve(target)
	if err != nil {
		return err
	}
	if fromStdin {
		return to.client.PutStream(cmd.InOrStdin(), to.path, opts)
	}
	return to.client.Put(sources, to.path, opts)
}

// expandLocal matches the globs that the shell was kept from matching.
func expandLocal(args []string) ([]string, error) {
	var names []string
	for _, arg := range args {
		if hdfsutil.IsURL(arg) {
			return nil, cli.Usagef("put copies local files, and %s is not one", arg)
		}
		matches := []string{arg}
		if _, err := os.Lstat(arg); err != nil && arg != standardStream {
			if matches, _ = doublestar.FilepathGlob(arg); len(matches) == 0 {
				return nil, err
			}
		}
		names = append(names, matches...)
	}
	return names, nil
}

func getCommand(clusters *clusters) *cobra.Command {
	var flags transferFlags
	cmd := &cobra.Command{
		Use:   "get REMOTE... [LOCAL]",
		Short: "Copy files and directories from HDFS",
		Long: `Examples:
  hdfsutil get out
  hdfsutil get -f 'logs/2026-{01,02}-*' archive/
  hdfsutil get in/orders.csv - | head

Copies into LOCAL if it is a directory, to standard output if it is -, and
otherwise to that name. With one argument, copies into the current directory. A
file appears under its name only when it is complete.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error {
			patterns, target, err := splitLocalTarget(args, ".")
			if err != nil {
				return err
			}
			if target == standardStream {
				return cat(cmd, clusters, patterns)
			}
			client, sources, err := clusters.expandAll(patterns, nil)
			if err != nil {
				return err
			}
			return withAdvice(client.Get(sources, target, flags.options(cmd)), fs.ErrExist, adviceForce)
		}),
	}
	flags.addTo(cmd, true)
	return cmd
}

func getmergeCommand(clusters *clusters) *cobra.Command {
	var flags transferFlags
	cmd := &cobra.Command{
		Use:   "getmerge REMOTE... [LOCAL]",
		Short: "Join a job's part files into one local file",
		Long: `Examples:
  hdfsutil getmerge out result.csv
  hdfsutil getmerge out | sort
  hdfsutil getmerge 'sales/dt=*' sales.csv

Writes each directory's files in name order, skipping names that start with _
or a dot. A part that lacks its final newline gets one, unless it is compressed.
With one argument, or - as LOCAL, writes to standard output.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error {
			patterns, target, err := splitLocalTarget(args, standardStream)
			if err != nil {
				return err
			}
			client, sources, err := clusters.expandAll(patterns, isPart)
			if err != nil {
				return err
			}
			opts := hdfsutil.MergeOptions{Overwrite: flags.force, Warn: func(message string) { note(cmd, message) }}
			if target == standardStream { // rows and a bar may be bound for the same screen
				return client.GetMerge(cmd.OutOrStdout(), sources, opts)
			}
			opts.Progress = flags.options(cmd).Progress
			return withAdvice(client.GetMergeFile(target, sources, opts), fs.ErrExist, adviceForce)
		}),
	}
	flags.addTo(cmd, false)
	return cmd
}

// isPart skips hidden files, unless the pattern asks for such names.
func isPart(pattern remote, match string) bool {
	return !hdfsutil.IsHidden(path.Base(match)) || hdfsutil.IsHidden(path.Base(pattern.path))
}

func catCommand(clusters *clusters) *cobra.Command {
	return &cobra.Command{
		Use:   "cat REMOTE...",
		Short: "Write files to standard output",
		Long: `Examples:
  hdfsutil cat in/orders.csv | head
  hdfsutil cat 'out/part-*'

Writes the files' bytes unchanged, and goes on after a bad path.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error { return cat(cmd, clusters, args) }),
	}
}

func cat(cmd *cobra.Command, clusters *clusters, args []string) error {
	buffer := make([]byte, 64<<10)
	// Hiding ReadFrom keeps read errors from being reported as standard output's.
	out := struct{ io.Writer }{cmd.OutOrStdout()}
	return tryAll(args, func(arg string) error {
		return clusters.forEach(arg, func(file remote) error {
			r, err := file.client.Open(file.path, 0)
			if err != nil {
				return err
			}
			_, err = io.CopyBuffer(out, r, buffer)
			return errors.Join(err, r.Close())
		})
	})
}
