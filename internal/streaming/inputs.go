package streaming

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Inputs returns the job's -input paths, in order.
func (t *Task) Inputs() []string {
	list := t.Get("mapreduce.input.fileinputformat.inputdir", "mapred.input.dir")
	if list == "" {
		return nil
	}
	// Hadoop joins them with commas, and puts a backslash before their own commas and backslashes.
	inputs := [][]byte{nil}
	for i := 0; i < len(list); i++ {
		if list[i] == ',' {
			inputs = append(inputs, nil)
			continue
		}
		if list[i] == '\\' && i+1 < len(list) {
			i++
		}
		inputs[len(inputs)-1] = append(inputs[len(inputs)-1], list[i])
	}
	paths := make([]string, len(inputs))
	for i, input := range inputs {
		paths[i] = string(input)
	}
	return paths
}

// ErrNoInput means that the environment does not show which input a mapper reads.
var ErrNoInput = errors.New("cannot tell which -input this mapper reads")

// Input returns the index of the input that the mapper's file belongs to, and
// whether that input is the file's directory.
func (t *Task) Input() (index int, isDir bool, err error) {
	file, inputs := t.File(), t.Inputs()
	if file == "" {
		return 0, false, fmt.Errorf("%w: neither mapreduce_map_input_file nor map_input_file is set", ErrNoInput)
	}
	levels := 2 // the file, and its directory
	if t.Get("mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive") == "true" {
		levels = strings.Count(file, "/")
	}
	index = -1
	for i, input := range inputs {
		level := matchLevel(input, file, levels)
		if level < 0 {
			continue
		}
		if index >= 0 {
			return 0, false, fmt.Errorf("%s is in two inputs, %s and %s, and its rows would be read twice under one tag; "+
				"give each -input files of its own, or run the whole job with --hadoop", file, inputs[index], input)
		}
		index, isDir = i, level > 0 && !strings.ContainsAny(input, "*?[{")
	}
	if index < 0 {
		return 0, false, fmt.Errorf("%w: %s is under none of %q", ErrNoInput, file, inputs)
	}
	return index, isDir, nil
}

// Paths are not percent-encoded, so a URL parser would misread them.
var pathPattern = regexp.MustCompile(`(?s)^(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?(?://([^/:]*)[^/]*)?(.*)$`)

// SplitPath returns the host of a Hadoop path, if it has one, and the path on it.
func SplitPath(name string) (host, rest string) {
	parts := pathPattern.FindStringSubmatch(name)
	return parts[1], path.Clean(parts[2])
}

// matchLevel returns how many folders above file the input names, or -1.
func matchLevel(input, file string, levels int) int {
	inputHost, pattern := SplitPath(input)
	fileHost, name := SplitPath(file)
	if inputHost != "" && fileHost != "" && !strings.EqualFold(inputHost, fileHost) {
		return -1
	}
	pattern = strings.ReplaceAll(pattern, "**", "*") // Hadoop's stars never cross a slash
	if !path.IsAbs(pattern) {
		pattern = "/**/" + pattern
	}
	for level := range levels {
		if matched, _ := doublestar.Match(pattern, name); matched || pattern == name {
			return level
		}
		name = path.Dir(name)
	}
	return -1
}
