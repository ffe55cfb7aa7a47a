package hdfsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// defaultTimeout lets a silent server be tried twice and still be reported
// within half a minute.
const defaultTimeout = 10 * time.Second

// settings are the client-side Hadoop properties that the library ignores.
type settings struct {
	replication  int   // 0 means the server's
	blockSize    int64 // 0 means the server's
	umask        fs.FileMode
	trashMinutes float64
	timeout      time.Duration // the longest silence allowed on a socket
}

func parseSettings(conf map[string]string) (settings, error) {
	s := settings{umask: 0o022, timeout: defaultTimeout}
	err := errors.Join(
		parseProperty(conf, "dfs.replication", &s.replication, parseCount),
		parseProperty(conf, "dfs.blocksize", &s.blockSize, parseSize),
		parseProperty(conf, "fs.permissions.umask-mode", &s.umask, parseUmask),
		parseProperty(conf, "fs.trash.interval", &s.trashMinutes, parseMinutes),
		parseProperty(conf, "dfs.client.socket-timeout", &s.timeout, parseTimeout),
	)
	return s, err
}

func parseProperty[T any](conf map[string]string, name string, into *T, parse func(string) (T, bool)) error {
	text := conf[name]
	if text == "" {
		return nil
	}
	value, ok := parse(text)
	if !ok {
		return fmt.Errorf("property %s cannot be %q", name, text)
	}
	*into = value
	return nil
}

func parseCount(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}

func parseMinutes(text string) (float64, bool) {
	minutes, err := strconv.ParseFloat(text, 64)
	return minutes, err == nil
}

// parseTimeout reads milliseconds, where 0 means no limit.
func parseTimeout(text string) (time.Duration, bool) {
	millis, ok := parseCount(text)
	if millis == 0 {
		millis = math.MaxInt32
	}
	return time.Duration(millis) * time.Millisecond, ok
}

// parseSize reads Hadoop's sizes, whose suffixes are binary: 128m is 128 MiB.
func parseSize(text string) (int64, bool) {
	if strings.ContainsAny(text[len(text)-1:], "kmgtpKMGTP") {
		text += "iB"
	}
	size, err := humanize.ParseBytes(text)
	return int64(size), err == nil && size <= math.MaxInt64
}

// parseUmask reads an octal mask, or the permissions to allow: u=rwx,g=rx,o=.
func parseUmask(text string) (fs.FileMode, bool) {
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), true
	}
	classes := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777}
	rights := map[rune]fs.FileMode{'r': 0o444, 'w': 0o222, 'x': 0o111}
	mask := fs.ModePerm
	for clause := range strings.SplitSeq(text, ",") {
		who, what, ok := strings.Cut(strings.TrimSpace(clause), "=")
		if !ok || strings.Trim(who, "ugoa") != "" || strings.Trim(what, "rwx") != "" {
			return 0, false
		}
		for _, class := range who {
			for _, right := range what {
				mask &^= classes[class] & rights[right]
			}
		}
	}
	return mask, true
}
