// Package reducer is the reduce task of a join: tagged records in, joined rows
// out. It speaks Hadoop Streaming's protocol, and works the same in a shell
// pipe, where its input need not be sorted.
package reducer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"streamjoin/internal/delimited"
	"streamjoin/internal/engine"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/shuffle"
	"streamjoin/internal/streaming"
	"streamjoin/internal/usage"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

type (
	// Streams are a task's standard streams and environment.
	Streams = streaming.Streams
	// Shape says which rows a join gives, and how they are written. A reducer's
	// Format is "keyed" unless it says otherwise.
	Shape = result.Shape
	// Limits are the resources that a join may use.
	Limits = engine.Limits
)

// Config is one reducer's work.
type Config struct {
	Streams
	Program join.Program
	Shape   Shape
	Limits  Limits
}

// Run joins all of its input.
func Run(ctx context.Context, c Config) error {
	c.Shape.Format = cmp.Or(c.Shape.Format, result.AsKeyed)
	if err := c.Shape.Check(); err != nil {
		return err
	}
	task, reporter, err := c.Open()
	if err != nil {
		return err
	}
	r := &reducer{Config: c, task: task, prefaces: prefaces{program: c.Program}}
	if task != nil {
		if err := r.checkOnHadoop(); err != nil {
			return err
		}
		c.Limits.Memory, c.Stdout = cmp.Or(c.Limits.Memory, streaming.TaskMemory), streaming.ResultPipe(c.Stdout)
	}
	receiver := shuffle.Receiver{Join: r, Limits: c.Limits, OnHadoop: task != nil, Reporter: reporter}
	stats, err := receiver.Run(ctx, c.Stdin, c.Stdout)
	if err != nil {
		return err
	}
	if c.Program.Self {
		reporter.Matched(-1, stats.Sources[scan.ByParent])
	} else {
		for source, counts := range stats.Sources {
			reporter.Matched(source, counts)
		}
	}
	reporter.Count(streaming.RowsWritten, r.written.Load())
	return nil
}

type reducer struct {
	Config
	prefaces
	task    *streaming.Task
	written result.Count
}

func (r *reducer) checkOnHadoop() error {
	switch {
	case r.Shape.Separator != "":
		return usage.Errorf("under Hadoop the job writes the separator: drop --separator, and pass -D mapreduce.output.textoutputformat.separator=TEXT")
	case r.Shape.Format == result.AsTable && !r.task.StoresLinesAsIs():
		return usage.Errorf("Hadoop would end each row of --format table with a tab; pass -D stream.reduce.output=keyonlytext, and no -combiner")
	}
	return nil
}

// Define implements [shuffle.Join].
func (r *reducer) Define(tags []string, first []shuffle.Record) (d shuffle.Definition, err error) {
	plan := result.Grandparents(delimited.Dialect{Delimiter: delimited.Tab, Quoting: delimited.RFC})
	if d.Spec = (join.Spec{Sources: 2}); !r.Program.Self {
		var sources []*wire.Preface
		if sources, d.Order, err = r.sources(tags, first, r.inputs()); err != nil {
			return d, err
		}
		if d.Spec, plan, err = r.layOut(sources); err != nil {
			return d, err
		}
	} else if len(tags) > 0 && tags[0] != "" && tags[0] != wire.NumberTag(0) {
		return d, errors.New("these lines are not a self-join's; the input must come from stjoin-map")
	}
	if d.Format = plan.Emitters(&r.written, r.Program.Hooks); r.Shape.Headers.Opens(r.part()) {
		d.Header = plan.Header()
	}
	return d, nil
}

func (r *reducer) part() int {
	if r.task == nil {
		return 0
	}
	return r.task.Partition()
}

func (r *reducer) inputs() []string {
	if r.task == nil {
		return nil
	}
	return r.task.Inputs()
}

func (r *reducer) layOut(sources []*wire.Preface) (join.Spec, *result.Plan, error) {
	if r.Program.Hooks != nil {
		r.Shape.Kind = r.Program.Hooks.Kind()
	}
	if len(sources) == 0 {
		return join.Spec{Sources: 1}, &result.Plan{}, nil // the input was empty
	}
	spec, err := r.Shape.Spec(len(sources))
	if err != nil {
		return spec, nil, err
	}
	var tables []result.Table
	var dialects []delimited.Dialect
	for _, p := range sources {
		dialect := delimited.Dialect{Delimiter: p.Delimiter}
		if p.Unquoted {
			dialect.Quoting = delimited.NoQuoting
		}
		tables, dialects = append(tables, p.Table), append(dialects, dialect)
	}
	options := r.Shape.Options(spec, dialects, delimited.Unknown)
	if r.Program.Hooks != nil {
		return spec, result.Combined(tables, options), nil
	}
	if len(sources) == 1 {
		return spec, nil, fmt.Errorf("all rows are of one source, %s; feed the reducer every source, each mapped with its own --source", sources[0].File)
	}
	plan, err := result.New(tables, options)
	for source, p := range sources {
		if err == nil && p.Width > 0 {
			plan.Receive(source, result.UsualColumns(p.Table, wire.HoldsWholeRows(p.Tag)), wire.ValueDelimiter(p.Delimiter))
		}
	}
	return spec, plan, err
}
