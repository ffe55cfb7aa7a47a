package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"streamjoin/bench/internal/gen"
	"streamjoin/bench/internal/measure"
)

// A job is a shape on one data set.
type job struct {
	shape
	data   gen.Config
	small  bool
	bin    string // the directory of our executables
	output string // the file that every contestant writes
}

const smallRows = 1000

// shrunk returns the job with smallRows in its largest input.
func (j job) shrunk() job {
	j.small = true
	j.data.Scale = smallRows / float64(j.inputs[j.largest()].Rows)
	return j
}

// generate makes the inputs that are not cached.
func (j job) generate() error {
	for _, input := range j.inputs {
		if _, err := os.Stat(j.data.Path(input)); err != nil && !j.small {
			measure.Progress("generating %s", j.data.Path(input))
		}
		if _, err := j.data.File(input); err != nil {
			return err
		}
	}
	return nil
}

// inputBytes returns the size of the inputs, once they are generated.
func (j job) inputBytes() (bytes int64) {
	for _, input := range j.inputs {
		bytes += measure.Size(j.data.Path(input))
	}
	return bytes
}

// path returns an input's path as a word for the shell.
func (j job) path(input int) string { return shellescape.Quote(j.data.Path(j.inputs[input])) }

// glob returns the pattern by which a peer reads an input.
func (j job) glob(input int) string {
	table := j.inputs[input]
	switch {
	case j.isPiped(input):
		return "/dev/stdin"
	case table.Parts > 0:
		return filepath.Join(j.data.Path(table), "*")
	}
	return j.data.Path(table)
}

func (j job) isPiped(input int) bool { return j.stdin && input == len(j.inputs)-1 }

// feed returns script with the job's piped input, if any, on its standard input.
func (j job) feed(script string) string {
	if j.stdin {
		return "cat " + j.path(len(j.inputs)-1) + " | " + script
	}
	return script
}

func (j job) arguments() string {
	var words []string
	for i := range j.inputs {
		if j.isPiped(i) {
			words = append(words, "-")
		} else {
			words = append(words, j.path(i))
		}
	}
	return strings.Join(words, " ")
}

// executable puts our directory before a command line.
func (j job) executable(command string) string { return shellescape.Quote(j.bin) + "/" + command }

func (j job) into(script string) string { return script + " > " + shellescape.Quote(j.output) }

// script returns the shell line on which one of our whole-job commands runs j.
func (j job) script(command string) string {
	return j.feed(fmt.Sprintf("%s %s -o %s", j.executable(command), j.arguments(), shellescape.Quote(j.output)))
}

// floor returns a script that only reads the inputs, and copies a result.
func (j job) floor(result string) string {
	script := "cat"
	for i, input := range j.inputs {
		script += " " + j.path(i)
		if input.Parts > 0 {
			script += "/*"
		}
	}
	// dd writes every byte, where cat may have the file system clone the file.
	return script + " > /dev/null && " + j.into("dd bs=256k if="+shellescape.Quote(result))
}
