package hadoop

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"streamjoin/internal/streaming"
)

// shellFiles reads any file system that Hadoop knows, through "hadoop fs".
// It is an [input.FileSystem] whose paths are URLs.
type shellFiles struct {
	ctx        context.Context
	launcher   *launcher
	properties []string
}

func (s *shellFiles) arguments(args []string) []string {
	all := []string{"fs"}
	for _, property := range s.properties {
		all = append(all, "-D", property)
	}
	return append(all, args...)
}

func (s *shellFiles) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	return s.launcher.output(ctx, stdin, s.arguments(args)...)
}

var globMarks = regexp.MustCompile(`[*?\[\]{}\\]`)

// escapeGlob makes Hadoop take a path as it is.
func escapeGlob(url string) string { return globMarks.ReplaceAllString(url, `\$0`) }

// An entry is a line of "hadoop fs -ls".
type entry struct {
	path  string
	size  int64
	isDir bool
}

// Object stores leave owner and group blank, so the size is found by the date after it.
var entryPattern = regexp.MustCompile(`(?m)^([d-])\S{9}.*? (\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.+)$`)

func (e entry) Name() string       { return path.Base(e.path) }
func (e entry) Size() int64        { return e.size }
func (e entry) IsDir() bool        { return e.isDir }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) Sys() any           { return nil }

func (e entry) Mode() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}

func (s *shellFiles) list(url string, args ...string) (entries []entry, err error) {
	out, err := s.run(s.ctx, nil, append([]string{"-ls"}, args...)...)
	if err != nil && strings.Contains(err.Error(), "No such file or directory") {
		return nil, &fs.PathError{Op: "stat", Path: url, Err: fs.ErrNotExist}
	}
	for _, match := range entryPattern.FindAllStringSubmatch(string(out), -1) {
		size, _ := strconv.ParseInt(match[2], 10, 64) // digits
		_, path := streaming.SplitPath(match[3])
		entries = append(entries, entry{root(url) + path, size, match[1] == "d"})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return entries, err
}

func (s *shellFiles) Stat(url string) (fs.FileInfo, error) {
	entries, err := s.list(url, "-d", escapeGlob(url))
	if err != nil {
		return nil, err
	} else if len(entries) != 1 {
		return nil, &fs.PathError{Op: "stat", Path: url, Err: errors.New("hadoop fs -ls gave no entry")}
	}
	return entries[0], nil
}

func (s *shellFiles) ReadDir(url string) (infos []fs.FileInfo, err error) {
	entries, err := s.list(url, escapeGlob(url))
	for _, e := range entries {
		infos = append(infos, e)
	}
	return infos, err
}

func (s *shellFiles) Glob(pattern string) (urls []string, err error) {
	entries, err := s.list(pattern, "-d", pattern)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		urls = append(urls, e.path)
	}
	return urls, err
}

func (s *shellFiles) Open(url string, offset int64) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	r, w := io.Pipe()
	var stderr bytes.Buffer
	cmd := s.launcher.command(ctx, s.arguments([]string{"-cat", escapeGlob(url)})...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	go func() {
		err := cmd.Run()
		w.CloseWithError(launcherError("fs -cat", err, stderr.String()))
	}()
	file := shellFile{r, cancel}
	if _, err := io.CopyN(io.Discard, r, offset); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

type shellFile struct {
	*io.PipeReader
	cancel func()
}

func (f shellFile) Close() error {
	f.cancel()
	return f.PipeReader.Close()
}
