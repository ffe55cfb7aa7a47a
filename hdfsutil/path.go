package hdfsutil

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"
)

const scheme = "hdfs://"

var (
	errColon   = errors.New("HDFS allows no colon in a name")
	errNotUTF8 = errors.New("HDFS allows only UTF-8 in a name")
)

// IsURL reports whether name starts with hdfs://.
func IsURL(name string) bool {
	return len(name) >= len(scheme) && strings.EqualFold(name[:len(scheme)], scheme)
}

// SplitURL returns the namenode or name service of an hdfs:// URL, which may be
// empty, and its absolute path. Nothing is percent-decoded, and '#' and '?' are
// ordinary characters. Any other name is returned whole, as the path.
func SplitURL(name string) (authority, path string) {
	if !IsURL(name) {
		return "", name
	}
	authority, path, _ = strings.Cut(name[len(scheme):], "/")
	return authority, "/" + path
}

// Abs returns name as a clean absolute path.
func (c *Client) Abs(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.home, name)
}

// URL returns the hdfs:// URL of a path, with no character escaped.
func (c *Client) URL(name string) string {
	return scheme + c.cluster.authority + c.Abs(name)
}

// checkName refuses what the namenode would refuse obscurely or change silently.
func checkName(name string) error {
	switch {
	case name == "":
		return fs.ErrNotExist // an unset shell variable must not mean the home directory
	case strings.Contains(name, ":"):
		return errColon
	case !utf8.ValidString(name):
		return errNotUTF8
	}
	return nil
}

// IsHidden reports whether Hadoop jobs skip a file of this base name.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
