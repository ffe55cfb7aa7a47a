package streaming

import (
	"bytes"
	"errors"
	"io"
)

// Streams are a task's standard streams and environment.
type Streams struct {
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer           // takes counters and status under Hadoop; may be nil
	Getenv func(string) string // nil means outside Hadoop
}

// Open returns the Hadoop task that the streams belong to and its reporter,
// both nil outside Hadoop. It fails if the job's settings would corrupt a join.
func (s Streams) Open() (*Task, *Reporter, error) {
	task := FromEnv(s.Getenv)
	if task == nil {
		return nil, nil, nil
	}
	return task, task.Reporter(s.Stderr), task.Check()
}

// errCarriageReturn means that a result holds a byte that Hadoop's pipe would change.
var errCarriageReturn = errors.New("a result holds a carriage return, which Hadoop's pipe would turn into a line end; " +
	"run the whole job with --hadoop and direct I/O, or locally")

// ResultPipe returns a writer of results to Hadoop that refuses what the pipe would change.
func ResultPipe(stdout io.Writer) io.Writer { return resultPipe{stdout} }

type resultPipe struct{ out io.Writer }

func (p resultPipe) Write(rows []byte) (int, error) {
	if bytes.IndexByte(rows, '\r') >= 0 {
		return 0, errCarriageReturn
	}
	return p.out.Write(rows)
}
