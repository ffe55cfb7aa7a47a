package task

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"streamjoin/internal/delimited"
	"streamjoin/internal/engine"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/spill"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

func (t *task) mapTask(ctx context.Context) error {
	find := t.piped
	if t.Direct {
		find = t.ranges
	}
	portions, err := find(ctx)
	if err != nil {
		return err
	}
	var read atomic.Int64
	options := scan.Options{Threads: 1, Hooks: t.hooks, Progress: func(n int64) { read.Add(n) }}
	if !t.Direct {
		options.Offset = t.env.Start()
	}
	if t.reporter.Count(Mappers, 1); t.Reducers == 0 {
		err = t.broadcast(ctx, portions, options)
	} else {
		defer t.reporter.Watch("reading", read.Load)()
		err = t.shuffle(ctx, portions, options)
	}
	if err != nil && t.Direct && slices.ContainsFunc(portions, mayBeginInQuotes) && scan.IsBadText(err) {
		return fmt.Errorf("%w: %w", errBadSplit, err)
	}
	return err
}

func mayBeginInQuotes(p portion) bool {
	return p.plan.Layout.Quoting != delimited.NoQuoting && slices.ContainsFunc(p.source.Files, func(f *input.File) bool { return f.Start > 0 })
}

// NewEncoder returns an encoder of the plan's sources, for a mapper that writes
// this many of them at a time.
func (p *Plan) NewEncoder(out io.Writer, buckets, tags int) *wire.Encoder {
	encoder := wire.NewPacked(out, buckets, len(p.Hot)*p.Reducers, tags)
	for source := range p.Spec.Sources {
		encoder.Tags = append(encoder.Tags, wire.NumberTag(source))
	}
	return encoder
}

func (t *task) shuffle(ctx context.Context, portions []portion, options scan.Options) error {
	tags := 1
	if t.Inputs[0].Plan.Edges != nil {
		tags = t.Spec.Sources
	}
	encoder := t.NewEncoder(t.Stdout, t.Buckets, tags)
	// Hadoop discards the header of a reducer that gets no line.
	if err := encoder.Preface(&wire.Preface{Tag: wire.NumberTag(0), Table: result.Table{Key: []int{0}}}, t.Reducers); err != nil {
		return err
	}
	sink := newSpreader(t.Plan, encoder)
	for _, p := range portions {
		counts, err := scan.All(ctx, p.source, &p.plan, options, sink)
		if err != nil {
			return err
		}
		if err := encoder.Flush(); err != nil {
			return err
		}
		t.reporter.Scanned(t.Counted(p.input), counts)
	}
	return encoder.Flush()
}

// Counted returns the source under whose counters an input is counted. The
// self-join's files are one table, however many they are.
func (p *Plan) Counted(input int) int {
	if edges := p.Inputs[input].Plan.Edges; edges != nil && !edges.Pairs {
		return 0
	}
	return input
}

func (t *task) broadcast(ctx context.Context, portions []portion, options scan.Options) error {
	return t.results(ctx, func(out io.Writer) (join.Stats, error) {
		e := engine.New(t.Limits, out)
		e.Define(t.Spec, t.Result.Emitters(&t.written, t.hooks))
		defer t.reporter.Watch("joining", e.Steps.Load)()
		held := e.Buckets(0)
		defer held.Close()
		if err := readHeld(t.link(HeldFile), held.Lane(0)); err != nil {
			return join.Stats{}, err
		}
		streamed := portion{source: &input.Source{}}
		for _, p := range portions {
			if p.input == t.Streamed {
				streamed = p
			}
		}
		rows := scan.New(streamed.source, &streamed.plan, options)
		err := e.Broadcast(ctx, held, t.Streamed, rows)
		t.reporter.Scanned(t.Streamed, rows.Close())
		return e.Stats(), err
	})
}

func readHeld(name string, lane *spill.Lane) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := wire.NewDecoder(file)
	for decoder.Next() {
		if err := decoder.Rows(lane); err != nil {
			return err
		}
	}
	return cmp.Or(decoder.Err(), lane.Flush())
}
