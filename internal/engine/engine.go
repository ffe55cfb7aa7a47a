// Package engine runs a join on several threads within a memory budget. Whole
// jobs and reducers both use it.
//
// Rows are first collected into buckets by the hash of their key. Then either
// each bucket is joined on its own (repartition), or the buckets of all sources
// but one become a single table, past which that one streams (broadcast).
// A bucket too big for a table is cut again, and a key too big for one is
// joined block by block.
package engine

import (
	"context"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"streamjoin/internal/ordered"
	"streamjoin/internal/spill"
	"streamjoin/join"
)

// A Feed supplies rows to several threads. It must deal them out the same way
// in every run.
type Feed interface {
	// Next writes a thread's next portion to sink. It returns io.EOF when there is none.
	Next(ctx context.Context, thread int, sink join.Sink) error
}

// A Format makes the emitter through which one thread writes results.
type Format func(*ordered.Lane) join.Emitter

// An Engine holds the memory and threads of one join.
type Engine struct {
	// Steps advances whenever rows do. It may be read at any time.
	Steps atomic.Int64

	// KeepOrder streams the first source whatever its size, so that with one
	// thread the results follow its order.
	KeepOrder bool

	spec    join.Spec
	budget  budget
	pool    *spill.Pool
	out     *ordered.Writer
	workers team
}

// A worker is what one thread owns.
type worker struct {
	lane    *ordered.Lane
	table   join.Table
	prober  join.Prober
	scanner spill.Scanner
}

// A team shares a piece of work. It is one worker, or all of them.
type team []*worker

// New returns an engine that writes results to out.
func New(limits Limits, out io.Writer) *Engine {
	b := newBudget(limits)
	e := &Engine{
		budget: b,
		pool:   spill.NewPool(b.pageSize, b.pages, limits.TempDir),
		out:    ordered.New(out, b.threads, b.output),
	}
	for i := range b.threads {
		e.workers = append(e.workers, &worker{lane: e.out.Lane(i)})
	}
	return e
}

// Threads returns how many threads call a [Feed].
func (e *Engine) Threads() int { return len(e.workers) }

// Define says what to join. It must come before Repartition or Broadcast.
// With no format, results are only counted.
func (e *Engine) Define(spec join.Spec, format Format) {
	e.spec = spec
	if format != nil {
		for _, w := range e.workers {
			w.prober.Emitter = format(w.lane)
		}
	}
}

// Buckets returns empty buckets that suit held sources of about this many
// bytes. The caller must close them.
func (e *Engine) Buckets(heldBytes int64) *spill.Buckets {
	n := int(min(heldBytes/bucketInput+1, int64(e.budget.buckets)))
	if threads := e.Threads(); threads > 1 {
		n = max(n, min(8*threads, e.budget.buckets))
	}
	return spill.New(e.pool, spill.Cut{Buckets: n, Level: 1}, e.Threads())
}

// Collect reads all of feed into buckets.
func (e *Engine) Collect(ctx context.Context, feed Feed, buckets *spill.Buckets) error {
	return e.round(ctx, func(ctx context.Context, thread int, _ *worker) error {
		lane := buckets.Lane(thread)
		if err := e.drain(ctx, feed, thread, lane, func() error { return nil }); err != nil {
			return err
		}
		return lane.Flush()
	})
}

// Produce makes results that come from no table. It deals out the numbers from
// 0 up to total in parts, and writes what run makes of each part in their order.
func (e *Engine) Produce(ctx context.Context, total, part int, run func(thread int, lane *ordered.Lane, first, end int) error) error {
	return e.round(ctx, func(ctx context.Context, thread int, w *worker) error {
		return e.inParts(e.workers, total, part, func(w *worker, first, end int) error {
			return run(thread, w.lane, first, end)
		})(ctx, thread, w)
	})
}

// Stats returns the account of everything joined so far.
func (e *Engine) Stats() join.Stats {
	total := join.Stats{Sources: make([]join.SourceStats, e.spec.Sources)}
	for _, w := range e.workers {
		total.Add(w.prober.Stats)
	}
	return total
}

func (e *Engine) drain(ctx context.Context, feed Feed, thread int, sink join.Sink, endPart func() error) error {
	for {
		if err := feed.Next(ctx, thread, sink); err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
			return nil
		} else if err != nil {
			return err
		}
		if err := e.step(ctx); err != nil {
			return err
		}
		if err := endPart(); err != nil {
			return err
		}
	}
}

func (e *Engine) step(ctx context.Context) error {
	e.Steps.Add(1)
	return ctx.Err()
}

type task func(ctx context.Context, thread int, w *worker) error

// round runs a task on every worker, and returns when their output is written.
func (e *Engine) round(ctx context.Context, run task) error {
	defer e.out.AbortWith(ctx)()
	group, ctx := errgroup.WithContext(ctx)
	for thread, w := range e.workers {
		group.Go(func() error {
			err := run(ctx, thread, w)
			if err != nil {
				e.out.Abort(err)
				return err
			}
			return w.lane.Leave()
		})
	}
	return group.Wait()
}

// each runs a task on every member of a team. A team of one is already inside a round.
func (e *Engine) each(ctx context.Context, members team, run task) error {
	if len(members) < e.Threads() {
		return run(ctx, 0, members[0])
	}
	if e.Threads() == 1 {
		defer e.out.AbortWith(ctx)()
		return run(ctx, 0, members[0])
	}
	return e.round(ctx, run)
}

// flush writes what lone workers have left in their lanes.
func (e *Engine) flush(ctx context.Context) error {
	return e.round(ctx, func(context.Context, int, *worker) error { return nil })
}
