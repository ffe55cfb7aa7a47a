package step

import (
	"context"
	"io"

	"streamjoin/internal/engine"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/spill"
	"streamjoin/join"
)

// smallInput is the most that is joined on one thread and in one piece, which
// keeps the first source's order. More threads would save only milliseconds.
const smallInput = 4 << 20

// Local runs steps on this machine's cores. It must be closed.
type Local struct {
	Limits   engine.Limits
	Strategy Strategy
	Scan     scan.Options // for the job's own inputs
	Headers  result.Headers
	Out      io.Writer // takes the final step's rows; nil only counts them

	kept map[*input.Source]*spill.Text
}

// Run implements [Executor].
func (l *Local) Run(ctx context.Context, s *Step) (Outcome, error) {
	if s.Final {
		return l.run(ctx, s, l.Out)
	}
	text, err := spill.NewText(l.Limits.TempDir)
	if err != nil {
		return Outcome{}, err
	}
	o, err := l.run(ctx, s, text)
	written := text.Reader()
	if o.Rows = input.FromText("an earlier round's result", written, written.Size()); l.kept == nil {
		l.kept = map[*input.Source]*spill.Text{}
	}
	l.kept[o.Rows] = text
	return o, err
}

// Discard implements [Executor].
func (l *Local) Discard(rows *input.Source) {
	if text := l.kept[rows]; text != nil {
		text.Discard()
		delete(l.kept, rows)
	}
}

// Close discards what the steps kept.
func (l *Local) Close() {
	for rows := range l.kept {
		l.Discard(rows)
	}
}

// WriteHeader opens the job's result with its header, if it has one.
func (l *Local) WriteHeader(plan *result.Plan) (err error) {
	if header := plan.Header(); l.Out != nil && header != nil && l.Headers.Opens(0) {
		_, err = l.Out.Write(header)
	}
	return err
}

func (l *Local) run(ctx context.Context, s *Step, out io.Writer) (Outcome, error) {
	_, total := s.textSizes()
	limits, small := l.Limits, total <= smallInput
	if small {
		limits.Threads = 1
	}
	// A dry run cannot count what a hook would drop without calling it.
	writes := out != nil || l.Scan.Hooks != nil
	if out == nil {
		out = io.Discard
	}
	r := localRun{Local: l, step: s, engine: engine.New(limits, out), outcome: Outcome{Scanned: make([]scan.Counts, len(s.Inputs))}}
	r.engine.KeepOrder = small
	var format engine.Format
	written := result.Count{Limit: s.MaxRows}
	if writes {
		format = s.Result.Emitters(&written, l.Scan.Hooks)
	}
	r.engine.Define(s.Spec, format)
	if err := r.join(ctx); err != nil {
		return Outcome{}, err
	}
	if r.outcome.Stats, r.outcome.Written = r.engine.Stats(), written.Load(); !writes {
		r.outcome.Written = r.outcome.Stats.Results
		return r.outcome, nil
	}
	return r.outcome, CheckRows(s.MaxRows, r.outcome)
}

type localRun struct {
	*Local
	step    *Step
	engine  *engine.Engine
	outcome Outcome
}

func (r *localRun) join(ctx context.Context) error {
	e := r.engine
	sizes, held := r.step.textSizes()
	streamed := join.NoSource
	if r.step.OfTables() {
		if streamed = e.Streamed(sizes); streamed != join.NoSource {
			held -= sizes[streamed]
		}
	}
	if e.KeepOrder {
		held = 0
	}
	buckets := e.Buckets(held)
	defer buckets.Close()
	defer func() { r.outcome.Spilled = buckets.Spilled() }()
	collect := func(feed engine.Feed) error { return e.Collect(ctx, feed, buckets) }
	for i := range r.step.Inputs {
		if i == streamed {
			continue
		}
		if err := r.read(i, collect); err != nil {
			return err
		}
	}
	if streamed != join.NoSource {
		if r.Strategy == Broadcast && e.CanBroadcast(buckets, streamed) ||
			r.Strategy != Repartition && e.ShouldBroadcast(buckets, streamed, sizes[streamed]) {
			if err := r.begin(Broadcast); err != nil {
				return err
			}
			return r.read(streamed, func(feed engine.Feed) error { return e.Broadcast(ctx, buckets, streamed, feed) })
		}
		if err := r.read(streamed, collect); err != nil {
			return err
		}
	}
	if err := r.begin(Repartition); err != nil {
		return err
	}
	return e.Repartition(ctx, buckets)
}

// begin comes just before the first result, so that most bad input leaves no header behind.
func (r *localRun) begin(strategy Strategy) error {
	if r.outcome.Strategy = strategy; !r.step.Final {
		return nil
	}
	return r.WriteHeader(r.step.Result)
}

func (r *localRun) read(i int, use func(engine.Feed) error) error {
	in, options := &r.step.Inputs[i], r.Scan
	if options.Threads = r.engine.Threads(); r.kept[in.Source] != nil {
		options.Progress = nil
	}
	rows := scan.New(in.Source, &in.Plan, options)
	err := use(rows)
	r.outcome.Scanned[i] = rows.Close()
	return err
}
