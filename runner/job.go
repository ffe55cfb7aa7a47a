// Package runner plans and runs a whole job, on this machine or on Hadoop.
package runner

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/hadoop"
	"streamjoin/internal/input"
	"streamjoin/internal/reading"
	"streamjoin/internal/report"
	"streamjoin/internal/result"
	"streamjoin/internal/step"
	"streamjoin/internal/usage"
	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
)

type (
	// A Report is the account of a whole job.
	Report = report.Report
	// A Strategy is "auto", "repartition" or "broadcast".
	Strategy = step.Strategy
	// Hadoop says how to reach a cluster, and how to run on it.
	Hadoop = hadoop.Options
)

// A Source is a file, a glob, a directory of parts, or a reader.
type Source struct {
	// Name is a local path, an hdfs:// URL, or "-" for the job's Stdin. Beside a
	// Reader it only names the source, in messages and in clashing column names.
	Name   string
	Reader io.Reader
}

// A Job is a whole join. Only Program, Sources, and Output or Stdout must be set.
type Job struct {
	Program join.Program
	Sources []Source
	Reading mapper.Reading
	Shape   reducer.Shape // its Format is "table" unless it says otherwise
	Limits  reducer.Limits

	// For the multi-source join.
	Select   []string // the result's columns
	Strategy Strategy

	// For the self-join. Depth and Ancestors exclude each other.
	Distinct  bool // each pair once
	Depth     int  // pairs that a route of exactly this many generations links
	Ancestors bool // every ancestor, with the shortest distance

	Output          string // a local path or a URL; empty or "-" means Stdout
	OutputDelimiter string
	ReportFile      string // takes the report as JSON
	RejectsFile     string // takes the skipped rows as CSV

	DryRun   bool    // count the result without writing it; on Hadoop, print the command
	MaxRows  int64   // fail if the result has more
	MinMatch float64 // fail if under this percentage of the first source's rows match

	Hadoop *Hadoop // nil runs on this machine

	Stdin    io.Reader
	Stdout   io.Writer
	Progress io.Writer // takes a cluster's progress, and on a terminal a bar; may be nil
}

// check returns an error if the job is impossible whatever its sources hold.
func (j *Job) check() error {
	self := j.Program.Self
	switch {
	case len(j.Sources) == 0:
		return usage.Errorf("name the files to join; - is standard input")
	case slices.ContainsFunc(j.Sources, func(s Source) bool { return s.Name == "" && s.Reader == nil }):
		return usage.Errorf("a source's name is empty")
	case j.Depth < 0 || j.Depth == 1:
		return usage.Errorf("--depth takes a number of generations from 2")
	case j.Ancestors && j.Depth != 0:
		return usage.Errorf("--ancestors and --depth ask for different results; give one")
	case !self && (j.Distinct || j.Ancestors || j.Depth != 0):
		return usage.Errorf("--distinct, --depth and --ancestors belong to the self-join")
	case self && (j.Select != nil || j.Shape.Kind != join.Inner || j.Shape.Unique != nil):
		return usage.Errorf("--select, --unique and the kinds of join belong to the multi-source join")
	case j.MinMatch < 0 || j.MinMatch > 100:
		return usage.Errorf("--min-match takes a percentage from 0 to 100")
	case j.MinMatch > 0 && (j.Ancestors || j.Depth > 2):
		return usage.Errorf("--min-match counts the edges that lead to a grandparent, so it does not go with --ancestors or --depth")
	case j.MaxRows < 0 || j.Limits.Threads < 0:
		return usage.Errorf("--max-rows and --threads take a number from 1")
	case j.RejectsFile != "" && j.Hadoop != nil:
		return usage.Errorf("--rejects works only in a local run; on Hadoop rejected rows are counted")
	case j.RejectsFile != "" && cmp.Or(j.Reading.OnBadRow, reading.Stop) == reading.Stop:
		return usage.Errorf("--rejects saves the rows that are skipped; add --on-bad-row skip or pad")
	case j.toStdout() && j.Stdout == nil && !j.DryRun:
		return usage.Errorf("the job has neither Output nor Stdout")
	}
	_, err := j.delimiter()
	return cmp.Or(err, j.Reading.Check(), j.Shape.Check(), usage.OneOf("--strategy", j.Strategy, step.Auto, step.Repartition, step.Broadcast))
}

func (j *Job) toStdout() bool { return j.Output == "" || j.Output == input.Stdin }

// delimiter returns the result's delimiter, if the user chose one.
func (j *Job) delimiter() (delimited.Delimiter, error) {
	if j.OutputDelimiter == "" {
		name := strings.ToLower(j.Output)
		if input.IsCompressed(name) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		return map[string]delimited.Delimiter{".csv": delimited.Comma, ".tsv": delimited.Tab}[path.Ext(name)], nil
	}
	delimiter, err := delimited.ParseDelimiter(j.OutputDelimiter)
	if delimiter == delimited.OneColumn {
		err = errors.New("a result needs something between its columns")
	}
	if err != nil {
		return delimiter, usage.Errorf("--output-delimiter %q: %w", j.OutputDelimiter, err)
	}
	return delimiter, nil
}

// name returns what the report calls the join.
func (j *Job) name() string {
	switch {
	case j.Program.Hooks != nil:
		return report.Custom
	case !j.Program.Self:
		return j.Shape.Kind.String()
	case j.Ancestors:
		return report.Ancestors
	case j.Depth > 2:
		return report.Depth
	case j.Distinct:
		return report.Distinct
	}
	return report.Grandparents
}

func (j *Job) withDefaults() *Job {
	job := *j
	if job.Shape.Format = cmp.Or(j.Shape.Format, result.AsTable); j.Shape.Format == "" && j.Shape.Separator != "" {
		job.Shape.Format = result.AsKeyed
	}
	if j.Program.Hooks != nil {
		job.Shape.Kind = j.Program.Hooks.Kind()
	}
	return &job
}
