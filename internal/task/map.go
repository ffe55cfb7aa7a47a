package task

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"streamjoin/hdfsutil"
	"streamjoin/internal/delimited"
	"streamjoin/internal/engine"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/spill"
	"streamjoin/internal/streaming"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// A portion is what a mapper reads of one input.
type portion struct {
	input  int
	source *input.Source
	plan   scan.Plan
}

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

// ranges returns the portions of the split whose number Hadoop sends.
func (t *task) ranges(ctx context.Context) (portions []portion, _ error) {
	line, err := io.ReadAll(t.Stdin)
	if err != nil {
		return nil, err
	}
	var offset, number int // NLineInputFormat sends both
	if _, err := fmt.Sscan(string(line), &offset, &number); err != nil || number < 0 || number >= len(t.Splits) {
		return nil, fmt.Errorf("the plan has no split %q", line)
	}
	if _, _, err := t.storage.Client(ctx, t.Messages); err != nil {
		return nil, fmt.Errorf("%w: %w", hdfsutil.ErrUnavailable, err)
	}
	for i := range t.Inputs {
		own := slices.DeleteFunc(slices.Clone(t.Splits[number]), func(r Range) bool { return r.Input != i })
		if len(own) > 0 {
			portions = append(portions, portion{i, t.Inputs[i].Source(t.storage, own...), t.Inputs[i].Plan})
		}
	}
	return portions, nil
}

// piped returns a portion for each input that has the file which Hadoop sends.
func (t *task) piped(context.Context) (portions []portion, _ error) {
	host, path := streaming.SplitPath(t.env.File())
	for i, in := range t.Inputs {
		for _, f := range in.Files {
			otherHost, other := streaming.SplitPath(f.Path)
			if other != path || !strings.EqualFold(cmp.Or(host, otherHost), cmp.Or(otherHost, host)) {
				continue
			}
			p := portion{i, input.FromReader(f.Path, t.Stdin), in.Plan}
			p.source.Encoding, p.source.Files[0].Folders, p.plan.OneLine = in.Encoding, f.Folders, true
			if t.env.Start() > 0 {
				p.plan.Layout.Header = nil
			}
			portions = append(portions, p)
		}
	}
	if len(portions) == 1 {
		return portions, nil
	}
	// One file is several sources, so its rows are needed more than once.
	copied, err := spill.TempFile(t.Limits.TempDir)
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(copied, t.Stdin)
	if len(portions) == 0 && size > 0 {
		return nil, fmt.Errorf("%s appeared after the job had listed its sources; run it again", t.env.File())
	}
	for _, p := range portions {
		f := p.source.Files[0]
		p.source.Files = input.FromReader(f.Path, io.NewSectionReader(copied, 0, size)).Files
		p.source.Files[0].Folders = f.Folders
	}
	return portions, err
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
