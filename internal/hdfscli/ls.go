package hdfscli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"streamjoin/hdfsutil"
	"streamjoin/internal/printable"
)

type lister struct {
	pathsOnly, dirsAsFiles, human, recursive bool
	byTime, bySize, reverse                  bool

	out    *bufio.Writer
	escape bool   // names go to a terminal
	prefix string // the scheme and authority of the argument, if it has them
	widths [4]int // of replication, owner, group and size; they only grow
}

func lsCommand(clusters *clusters) *cobra.Command {
	var l lister
	cmd := &cobra.Command{
		Use:   "ls [REMOTE...]",
		Short: "List files and directories",
		Long: `Examples:
  hdfsutil ls
  hdfsutil ls -hS out
  hdfsutil ls -C '/logs/2026-*/*.gz'

Prints the columns of hadoop fs -ls: mode, replication, owner, group, size, date,
time and path. With no argument, lists your home directory.`,
		RunE: clusters.runs(func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			l.out = bufio.NewWriter(cmd.OutOrStdout())
			if file, ok := cmd.OutOrStdout().(*os.File); ok {
				l.escape = term.IsTerminal(int(file.Fd()))
			}
			return tryAll(args, func(arg string) error { return l.listArgument(clusters, arg) })
		}),
	}
	flags := cmd.Flags()
	flags.Bool("help", false, "help for ls") // leaves -h free
	flags.BoolVarP(&l.pathsOnly, "paths", "C", false, "print paths only")
	flags.BoolVarP(&l.dirsAsFiles, "directory", "d", false, "list a directory itself, not what it holds")
	flags.BoolVarP(&l.human, "human", "h", false, "print sizes such as 1.5MiB")
	flags.BoolVarP(&l.recursive, "recursive", "R", false, "list subdirectories too")
	flags.BoolVarP(&l.byTime, "time", "t", false, "sort by time, newest first")
	flags.BoolVarP(&l.bySize, "size", "S", false, "sort by size, largest first")
	flags.BoolVarP(&l.reverse, "reverse", "r", false, "reverse the order")
	return cmd
}

// A row is one line of a listing.
type row struct {
	path string
	*hdfs.FileInfo
}

// listArgument prints the files that arg matches, and then its directories.
func (l *lister) listArgument(clusters *clusters, arg string) error {
	var files []row
	var dirs []remote
	failures := clusters.forEach(arg, func(match remote) error {
		if l.prefix = ""; hdfsutil.IsURL(arg) {
			l.prefix = strings.TrimSuffix(match.client.URL("/"), "/")
		}
		info, err := match.client.Stat(match.path)
		if err != nil {
			return err
		}
		if info.IsDir() && !l.dirsAsFiles {
			dirs = append(dirs, match)
		} else {
			files = append(files, row{match.path, info.(*hdfs.FileInfo)})
		}
		return nil
	})
	if isFatal(failures) {
		return failures
	}
	if err := l.print(files, nil); err != nil {
		return err
	}
	return errors.Join(failures, tryAll(dirs, l.listDir))
}

// listDir prints page by page, unless the order needs the whole directory.
func (l *lister) listDir(dir remote) error {
	var rows []row
	var failures error
	flush := func() {
		failures = errors.Join(failures, l.print(rows, dir.client))
		rows = nil
	}
	for page, err := range dir.client.Pages(dir.path) {
		if err != nil {
			return errors.Join(failures, err)
		}
		for _, info := range page {
			rows = append(rows, row{path.Join(dir.path, info.Name()), info.(*hdfs.FileInfo)})
		}
		if !l.byTime && !l.bySize && !l.reverse {
			if flush(); isFatal(failures) {
				return failures
			}
		}
	}
	flush()
	return failures
}

// print writes rows in the chosen order. With -R it descends through client, if given.
func (l *lister) print(rows []row, client *hdfsutil.Client) error {
	slices.SortStableFunc(rows, l.compare)
	if l.reverse {
		slices.Reverse(rows)
	}
	for _, r := range rows {
		for i, cell := range l.cells(r) {
			l.widths[i] = max(l.widths[i], len(cell))
		}
	}
	failures := tryAll(rows, func(r row) error {
		if _, err := l.out.WriteString(l.format(r)); err != nil || !l.recursive || !r.IsDir() || client == nil {
			return err
		}
		return l.listDir(remote{client, r.path})
	})
	if isFatal(failures) {
		return failures
	}
	return errors.Join(failures, l.out.Flush())
}

func (l *lister) compare(a, b row) int {
	switch {
	case l.byTime:
		return b.ModTime().Compare(a.ModTime())
	case l.bySize:
		return cmp.Compare(b.Size(), a.Size())
	}
	return 0
}

func (l *lister) cells(r row) [4]string {
	replication, size := strconv.Itoa(r.Replication()), strconv.FormatInt(r.Size(), 10)
	if r.IsDir() {
		replication = "-"
	}
	if l.human { // without its space, so that there are still eight columns
		size = strings.ReplaceAll(humanize.IBytes(uint64(r.Size())), " ", "")
	}
	return [4]string{replication, r.Owner(), r.OwnerGroup(), size}
}

func (l *lister) format(r row) string {
	line := l.prefix + r.path
	if !l.pathsOnly {
		cell, width := l.cells(r), l.widths
		line = fmt.Sprintf("%s %*s %-*s %-*s %*s %s %s", modeString(r.FileInfo),
			max(width[0], 2), cell[0], width[1], cell[1], width[2], cell[2], max(width[3], 10), cell[3],
			r.ModTime().Format("2006-01-02 15:04"), line)
	}
	if l.escape {
		line = printable.Line(line)
	}
	return line + "\n"
}

// modeString is in the style of ls, which differs from Go's for the sticky bit.
func modeString(info *hdfs.FileInfo) string {
	mode := []byte(info.Mode().Perm().String() + " ")
	if info.IsDir() {
		mode[0] = 'd'
	}
	if info.Mode()&fs.ModeSticky != 0 {
		mode[9] = map[byte]byte{'x': 't', '-': 'T'}[mode[9]]
	}
	if info.HasAcl() {
		mode[10] = '+'
	}
	return string(mode)
}
