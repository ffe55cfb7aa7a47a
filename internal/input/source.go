package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"streamjoin/hdfsutil"
)

const (
	// Stdin is the argument that stands for standard input.
	Stdin = "-"

	// UnknownSize is the size of a pipe.
	UnknownSize = -1

	// maxDepth ends a walk through a loop of links.
	maxDepth = 32

	// hiveNull is the folder value that Hive and Spark write for a null.
	hiveNull = "__HIVE_DEFAULT_PARTITION__"
)

// A File is one file of a source, or a range of one.
type File struct {
	Path    string // as Storage takes it
	Size    int64
	Folders []string // values of the name=value folders above it

	// The rows that begin from Start up to End are read. An End of 0 is the file's end.
	Start, End int64

	Info   fs.FileInfo // nil for a reader
	text   io.ReaderAt // set if it is a temporary file
	reader io.Reader   // set if there is nothing to open
	peeked *stream     // set if it was opened and cannot be opened again
}

// A Source is one table: a file, a glob, or a directory of parts.
type Source struct {
	Arg      string // as the user gave it
	Name     string // to qualify column names with; may be empty
	Files    []*File
	Folders  []string // names of the columns that name=value folders add
	IsDir    bool
	Encoding string // empty means that bytes pass unchanged

	Storage *Storage
}

// FromReader returns a source that reads r, and goes by label in messages.
func FromReader(label string, r io.Reader) *Source {
	file := &File{Path: label, Size: UnknownSize, reader: r}
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			file.Size, file.Info = info.Size(), info
		}
	}
	return &Source{Arg: label, Files: []*File{file}}
}

// FromText returns a source of plain text that can be read many times.
func FromText(label string, text io.ReaderAt, size int64) *Source {
	return &Source{Arg: label, Files: []*File{{Path: label, Size: size, text: text}}}
}

// Find lists the files of the source that arg names.
func (s *Storage) Find(ctx context.Context, arg string) (*Source, error) {
	if arg == Stdin {
		return FromReader("standard input", s.Stdin), nil
	}
	files, prefix, root, err := s.locate(ctx, arg)
	if err != nil {
		return nil, err
	}
	w := walk{source: &Source{Arg: arg, Name: Stem(arg), Storage: s}, files: files, prefix: prefix}
	info, err := files.Stat(root)
	switch {
	case err == nil:
		w.source.IsDir = info.IsDir()
		return w.source, w.add(root, info, nil, 0)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case !strings.ContainsAny(root, "*?[{"):
		return nil, fmt.Errorf("%s: %w; check the path", arg, fs.ErrNotExist)
	}
	return w.source, w.addMatches(root)
}

// FindAll lists the files of each source. With split, a directory that is the
// only argument gives a source for each of its files.
func (s *Storage) FindAll(ctx context.Context, args []string, split bool) ([]*Source, error) {
	var sources []*Source
	for _, arg := range args {
		source, err := s.Find(ctx, arg)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	if split && len(sources) == 1 && sources[0].IsDir {
		return sources[0].split(), nil
	}
	return sources, nil
}

// Stem returns a path's last name without its extensions, or nothing if that is a pattern.
func Stem(name string) string {
	stem := path.Base(name)
	if strings.ContainsAny(stem, "*?[{") || strings.HasPrefix(name, "/dev/") {
		return ""
	}
	if IsCompressed(stem) {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	return strings.Trim(strings.TrimSuffix(stem, path.Ext(stem)), "./")
}

// Size returns the bytes that the source's files take, or UnknownSize.
func (s *Source) Size() (total int64) {
	for _, f := range s.Files {
		if f.Size == UnknownSize {
			return UnknownSize
		}
		total += f.Size
	}
	return total
}

// TextSize estimates the bytes of text in the source. A pipe counts as large.
func (s *Source) TextSize() (total int64) {
	const usualRatio, largePipe = 4, 1 << 30
	for _, f := range s.Files {
		switch {
		case f.Size == UnknownSize:
			total += largePipe
		case IsCompressed(f.Path):
			total += f.Size * usualRatio
		default:
			total += f.Size
		}
	}
	return total
}

func (s *Source) split() []*Source {
	var sources []*Source
	for _, f := range s.Files {
		sources = append(sources, &Source{Arg: f.Path, Name: Stem(f.Path), Files: []*File{f}, Folders: s.Folders, Storage: s.Storage})
	}
	return sources
}

type walk struct {
	source *Source
	files  FileSystem
	prefix string
}

func (w walk) addMatches(pattern string) error {
	matches, err := w.files.Glob(pattern)
	if err != nil {
		return fmt.Errorf("%s: %w", w.source.Arg, err)
	}
	matches = slices.DeleteFunc(matches, func(match string) bool { return hdfsutil.IsHidden(path.Base(match)) })
	if len(matches) == 0 {
		return fmt.Errorf("%s: no file matches this pattern", w.source.Arg)
	}
	slices.Sort(matches)
	// Folders count as columns from the first one that the pattern leaves open.
	fixed := strings.Count(path.Clean(pattern[:strings.IndexAny(pattern, "*?[{")]+"x"), "/")
	for _, match := range matches {
		info, err := w.files.Stat(match)
		if err != nil {
			return err
		}
		folders := strings.Split(path.Clean(match), "/")
		if folders = folders[min(fixed, len(folders)-1):]; !info.IsDir() {
			folders = folders[:len(folders)-1]
		}
		if err := w.add(match, info, folders, 0); err != nil {
			return err
		}
	}
	return nil
}

func (w walk) add(name string, info fs.FileInfo, folders []string, depth int) error {
	if !info.IsDir() {
		return w.addFile(&File{Path: w.prefix + name, Size: info.Size(), Info: info}, folders)
	}
	if depth > maxDepth {
		return fmt.Errorf("%s: folders nest more than %d deep; is a link pointing back up?", w.source.Arg, maxDepth)
	}
	entries, err := w.files.ReadDir(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if hdfsutil.IsHidden(entry.Name()) {
			continue
		}
		below := folders
		if entry.IsDir() {
			below = append(slices.Clip(folders), entry.Name())
		}
		if err := w.add(strings.TrimSuffix(name, "/")+"/"+entry.Name(), entry, below, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w walk) addFile(f *File, folders []string) error {
	if !f.Info.Mode().IsRegular() {
		f.Size = UnknownSize
	}
	var names []string
	for _, folder := range folders {
		if name, value, ok := strings.Cut(folder, "="); ok && name != "" {
			if value == hiveNull {
				value = ""
			}
			names, f.Folders = append(names, unescapeFolder(name)), append(f.Folders, unescapeFolder(value))
		}
	}
	s := w.source
	if len(s.Files) == 0 {
		s.Folders = names
	} else if !slices.Equal(names, s.Folders) {
		return fmt.Errorf("%s and %s are not under the same name=value folders, so they would not have the same columns; "+
			"name one table's directory", s.Files[0].Path, f.Path)
	}
	s.Files = append(s.Files, f)
	return nil
}

// unescapeFolder undoes the %XX escapes that Hive and Spark put in folder names.
func unescapeFolder(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var partPattern = regexp.MustCompile(`^(?:(part)-(?:[mr]-)?\d+|\d{6}(_)\d+|([^=]+=))`)

// CheckNotParts returns an error if two of the sources are parts of one table.
func CheckNotParts(sources []string) error {
	seen := map[string]string{}
	for _, source := range sources {
		dir, name := path.Split(strings.TrimSuffix(source, "/"))
		match := partPattern.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		table := dir + strings.Join(match[1:], "")
		if other, ok := seen[table]; ok && other != source {
			return fmt.Errorf("%s and %s are parts of one table, and would be joined to each other; "+
				"name their directory as one source beside another, or quote the glob", other, source)
		}
		seen[table] = source
	}
	return nil
}
