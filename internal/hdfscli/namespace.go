package hdfscli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"streamjoin/hdfsutil"
)

func mkdirCommand(clusters *clusters) *cobra.Command {
	var parents bool
	cmd := &cobra.Command{
		Use:   "mkdir REMOTE...",
		Short: "Create directories",
		Long: `Examples:
  hdfsutil mkdir in
  hdfsutil mkdir -p /tmp/joins/2026/in

Without -p, a directory that exists or a parent that does not is an error.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(_ *cobra.Command, args []string) error {
			return tryAll(args, func(arg string) error {
				dir, err := clusters.resolve(arg)
				if err != nil {
					return err
				}
				if parents {
					return dir.client.MkdirAll(dir.path, fs.ModePerm)
				}
				return withAdvice(dir.client.Mkdir(dir.path, fs.ModePerm), fs.ErrNotExist, "use -p to create its parents")
			})
		}),
	}
	cmd.Flags().BoolVarP(&parents, "parents", "p", false, "create parents too, and accept a directory that exists")
	return cmd
}

type remover struct {
	force, recursive, skipTrash bool
}

func rmCommand(clusters *clusters) *cobra.Command {
	var r remover
	cmd := &cobra.Command{
		Use:   "rm REMOTE...",
		Short: "Remove files and directories, through the trash",
		Long: `Examples:
  hdfsutil rm in/orders.csv
  hdfsutil rm -rf out
  hdfsutil rm --skip-trash 'logs/*.tmp'

Moves paths to .Trash/Current in your home directory if the trash is on
(fs.trash.interval), and otherwise deletes them for good.`,
		Args: cobra.MinimumNArgs(1),
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error {
			return tryAll(args, func(arg string) error {
				err := clusters.forEach(arg, func(target remote) error { return r.remove(cmd, target) })
				if r.force && errors.As(err, new(noMatchError)) {
					return nil
				}
				return err
			})
		}),
	}
	cmd.Flags().BoolVarP(&r.force, "force", "f", false, "forgive missing paths and globs that match nothing")
	cmd.Flags().BoolVarP(&r.recursive, "recursive", "r", false, "remove directories with all that they hold")
	cmd.Flags().BoolVarP(&r.recursive, "Recursive", "R", false, "")
	cmd.Flags().Lookup("Recursive").Hidden = true
	cmd.Flags().BoolVar(&r.skipTrash, "skip-trash", false, "delete for good (also spelt -skipTrash)")
	return cmd
}

func (r remover) remove(cmd *cobra.Command, target remote) error {
	info, err := target.client.Stat(target.path)
	switch {
	case err != nil:
		return err
	case info.IsDir() && !r.recursive:
		return fmt.Errorf("%s is a directory; use -r to remove it", target.client.URL(target.path))
	case r.skipTrash:
		return target.client.RemoveAll(target.path)
	}
	movedTo, err := target.client.Trash(target.path)
	if movedTo != "" {
		note(cmd, fmt.Sprintf("moved %s to %s", target.path, movedTo))
	}
	return withAdvice(err, hdfsutil.ErrNotTrashed, "--skip-trash deletes for good")
}
