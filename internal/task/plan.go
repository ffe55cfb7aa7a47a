// Package task runs the mappers and reducers of a whole job on Hadoop. Unlike
// the standalone ones they decide nothing: the job has looked at the sources,
// and sends its plan to each of them.
package task

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"streamjoin/internal/engine"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/join"
)

// The job's files, which Hadoop links into a task's directory.
const (
	Executable = "task"
	PlanFile   = "plan"
	HeldFile   = "held" // packed shuffle lines of the sources that are broadcast
)

// LinkPrefix is the job property that holds what the links' names begin with.
// Each job has its own: Hadoop's local runner makes the links in the user's
// directory, and keeps any that another job has put there.
const LinkPrefix = "streamjoin.link.prefix"

// Flag is the hidden flag that makes a whole job's executable run as one of its tasks.
const Flag = "run-task"

// planFormat changes with anything that job and task must agree on.
const planFormat = "streamjoin plan 1"

// A Plan is all that the tasks of one step need to know.
type Plan struct {
	Format  string
	Custom  bool // the job has hooks
	Spec    join.Spec
	Inputs  []Input
	Result  *result.Plan
	Headers result.Headers
	MaxRows int64
	Limits  engine.Limits

	// With Direct, mapper i reads Splits[i] itself, and tasks write their own part files.
	Direct bool
	Splits [][]Range

	// With no reducers, mappers stream one source past the held file.
	Reducers int
	Streamed int
	Buckets  int // that are chosen by hash; the hot keys' come after them
	Hot      []HotKey

	Messages   string            // URL of the directory for failed tasks' messages
	Samples    string            // URL of the directory for unmatched keys; empty if tasks cannot write there
	Examples   bool              // a check will quote the first source's unmatched keys
	Properties map[string]string // for the HDFS client
}

// An Input is files on the cluster, and how to scan them.
type Input struct {
	Plan     scan.Plan
	Encoding string
	Files    []File
}

// A File is one file of an input.
type File struct {
	Path    string
	Size    int64
	Folders []string
}

// A Range is the rows of a file that begin from Start up to End, where 0 is the file's end.
type Range struct {
	Input, File int
	Start, End  int64
}

// A HotKey is a key whose rows in one source are spread over all reducers.
type HotKey struct {
	Key    string
	Spread int
}

// Source returns ranges of this input as a source.
func (in *Input) Source(storage *input.Storage, ranges ...Range) *input.Source {
	source := &input.Source{Encoding: in.Encoding, Storage: storage}
	for _, r := range ranges {
		f := in.Files[r.File]
		source.Files = append(source.Files, &input.File{Path: f.Path, Size: f.Size, Folders: f.Folders, Start: r.Start, End: r.End})
	}
	return source
}

// Encode returns the plan as the bytes of [PlanFile].
func (p *Plan) Encode() ([]byte, error) {
	p.Format = planFormat
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(p)
	return encoded.Bytes(), err
}

func readPlan(name string) (*Plan, error) {
	encoded, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	p := new(Plan)
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(p); err != nil || p.Format != planFormat {
		return nil, fmt.Errorf("this task cannot read the job's plan; give --task-binary an executable of the same release")
	}
	return p, nil
}
