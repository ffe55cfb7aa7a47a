package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strings"

	"streamjoin/hdfsutil"
	"streamjoin/internal/cli"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/step"
	"streamjoin/internal/streaming"
	"streamjoin/join"
)

// Hadoop shows a failed task's exit status and no more, so the status says what
// the job should do. Any other means that the task never started, or was killed.
const (
	StatusFinal    = 64 + iota // another attempt would fail alike
	StatusRetry                // another attempt may do better
	StatusNoHDFS               // direct I/O does not work here
	StatusBadSplit             // a range may have begun inside quotes
)

// MessageMark opens a failed task's last line on standard error.
const MessageMark = "task failed: "

// Mappers is the counter of mappers that finished.
const Mappers = "mappers"

type task struct {
	*Plan
	streaming.Streams
	hooks    *join.Hooks
	env      *streaming.Task
	reporter *streaming.Reporter
	storage  *input.Storage
	written  result.Count
}

// Run runs the "map" or "reduce" task of the plan in the working directory.
func Run(ctx context.Context, kind string, streams streaming.Streams, hooks *join.Hooks) error {
	t := &task{Streams: streams, hooks: hooks, env: streaming.FromEnv(streams.Getenv)}
	if t.env == nil {
		return fmt.Errorf("--%s is for Hadoop to pass", Flag)
	}
	var err error
	if t.Plan, err = readPlan(t.link(PlanFile)); err != nil {
		return err
	}
	t.reporter, t.written.Limit = t.env.Reporter(streams.Stderr), t.MaxRows
	t.storage = &input.Storage{HDFS: hdfsutil.Config{User: t.env.Get("mapreduce.job.user.name", "user.name"), Properties: t.Properties}}
	defer t.storage.Close()
	debug.SetMemoryLimit(t.Limits.Resident())
	switch {
	case t.Custom != (hooks != nil):
		err = errors.New("--task-binary must be a build of the program that submits the job")
	case kind == "map":
		err = t.mapTask(ctx)
	default:
		err = t.reduceTask(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return t.fail(ctx, err)
	}
	return err
}

func (t *task) link(file string) string { return t.env.Get(LinkPrefix) + file }

// errBadSplit marks a failure that may come from where a file was cut.
var errBadSplit = errors.New("in a range of a file")

// fail leaves the message where the job can read it, if HDFS can be reached.
func (t *task) fail(ctx context.Context, err error) error {
	status := StatusFinal
	switch {
	case errors.Is(err, hdfsutil.ErrUnavailable):
		status = StatusNoHDFS
	case errors.As(err, new(*fs.PathError)):
		status = StatusRetry
	case errors.Is(err, errBadSplit) || errors.Is(err, input.ErrSplitRow):
		status = StatusBadSplit
	}
	if hdfsutil.IsURL(t.Messages) {
		t.leave(ctx, t.Messages, strings.NewReader(fmt.Sprintf("%d %s", status, err)))
	}
	return &cli.StatusError{Status: status, Err: fmt.Errorf("%s%w", MessageMark, err)}
}

// leave puts a file for the job in a directory. The job can do without it.
func (t *task) leave(ctx context.Context, url string, content io.Reader) {
	if client, dir, err := t.storage.Client(ctx, url); err == nil {
		_ = client.PutStream(content, dir+"/"+t.env.Get("mapreduce.task.attempt.id", "mapred.task.id"), hdfsutil.TransferOptions{})
	}
}

// results calls write with the task's part file, which it has opened with any header.
func (t *task) results(ctx context.Context, write func(io.Writer) (join.Stats, error)) error {
	out, commit := streaming.ResultPipe(t.Stdout), func() error { return nil }
	if t.Direct {
		client, dir, err := t.storage.Client(ctx, t.env.Get("mapreduce.task.output.dir", "mapred.work.output.dir"))
		if err != nil {
			return fmt.Errorf("%w: %w", hdfsutil.ErrUnavailable, err)
		}
		// Hadoop moves this directory's files to the output when it commits the attempt.
		if err := client.MkdirAll(dir, fs.ModePerm); err != nil {
			return err
		}
		part, err := client.Create(fmt.Sprintf("%s/part-%05d", dir, t.env.Partition()), true)
		if err != nil {
			return err
		}
		defer part.Abort()
		out, commit = part, part.Commit
	}
	if t.Headers.Opens(t.env.Partition()) {
		if _, err := out.Write(t.Result.Header()); err != nil {
			return err
		}
	}
	stats, err := write(out)
	if err != nil {
		return err
	}
	if err := step.CheckRows(t.MaxRows, step.Outcome{Written: t.written.Load()}); err != nil {
		return err
	}
	for source, counts := range stats.Sources {
		t.reporter.Matched(source, counts)
	}
	t.reporter.Count(streaming.RowsWritten, t.written.Load())
	t.leaveSamples(ctx, stats)
	return commit()
}
