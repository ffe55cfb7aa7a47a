package lineage

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"streamjoin/internal/delimited"
	"streamjoin/internal/engine"
	"streamjoin/internal/ordered"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/slab"
	"streamjoin/internal/step"
	"streamjoin/join"
)

const (
	// peoplePerPart is how many people a thread takes at a time.
	peoplePerPart = 1024

	// deepestWalk is the depth above which squaring beats going a generation at a time.
	deepestWalk = 64
)

// walk finishes the job from its distinct edges, if it is a local one and they fit in memory.
func (r *rounds) walk(ctx context.Context, edges pairs) (walked bool, err error) {
	local, ok := r.executor.(*step.Local)
	if !ok || r.Depth > deepestWalk {
		return false, nil
	}
	out := local.Out
	if out == nil {
		out = io.Discard
	}
	e := engine.New(local.Limits, out)
	ends := join.Size{Rows: 2 * edges.Written, Bytes: edges.Rows.Size()}
	if graphMemory(ends, e.Threads()) > min(local.Limits.Budget()*3/4, join.MaxTableSize) {
		return false, nil
	}
	in, l := r.reread(edges, scan.Edges{Use: scan.Named}), newLoader(ends, r.Dialect)
	if _, err := scan.All(ctx, in.Source, &in.Plan, scan.Options{}, l); err != nil {
		return true, err
	}
	g := l.finish(l.ends[scan.ByChild], l.ends[scan.ByParent])
	if err := local.WriteHeader(r.Result()); err != nil {
		return true, err
	}
	var written result.Count
	if local.Out != nil {
		written.Limit = r.MaxRows
	}
	walkers := make([]*walker, e.Threads())
	for i := range walkers {
		walkers[i] = &walker{graph: g, depth: r.Depth, ancestors: r.Ancestors, seen: slab.Make[uint32](g.size())}
	}
	err = e.Produce(ctx, g.size(), peoplePerPart, func(thread int, lane *ordered.Lane, first, end int) error {
		return walkers[thread].write(ctx, lane, &written, person(first), person(end))
	})
	if r.outcome.Written = written.Load(); errors.Is(err, join.ErrEnough) {
		return true, step.CheckRows(r.MaxRows, r.outcome.Outcome)
	}
	r.outcome.Cycles = g.nameCycles(walkers)
	return true, err
}

func (g *graph) nameCycles(walkers []*walker) (names []string) {
	var looped []person
	for _, w := range walkers {
		looped = append(looped, w.looped...)
	}
	slices.Sort(looped)
	for _, p := range looped[:min(len(looped), cycleExamples)] {
		name := g.name(p)
		names = append(names, string(delimited.AppendUnquoted(nil, name[:len(name)-1])))
	}
	return names
}

// A walker goes up from one person at a time. Each thread needs its own.
type walker struct {
	*graph
	depth     int
	ancestors bool

	seen   []uint32 // the latest stamp at which each person was reached
	stamp  uint32
	queue  []person
	looped []person
	_      [64]byte // keeps another walker off this cache line
}

func (w *walker) forget() {
	if w.stamp == math.MaxUint32 {
		clear(w.seen)
		w.stamp = 0
	}
	w.stamp++
}

func (w *walker) write(ctx context.Context, lane *ordered.Lane, written *result.Count, first, end person) (err error) {
	out, rows := lane.Buffer, 0
	for descendant := first; descendant < end; descendant++ {
		name := w.name(descendant)
		w.forget()
		w.queue = append(w.queue[:0], descendant)
		for generations := 1; len(w.queue) > 0 && (w.ancestors || generations <= w.depth); generations++ {
			if w.goUp(); !w.ancestors && generations < w.depth {
				w.forget() // a longer route to the same person counts too
				continue
			}
			for _, ancestor := range w.queue {
				if ancestor == descendant && w.ancestors {
					w.looped = append(w.looped[:min(len(w.looped), cycleExamples)], descendant)
					continue
				}
				if out = slab.Append(slab.Append(out, name), w.name(ancestor)); w.ancestors {
					out = append(appendNumber(out, generations), 0)
				}
				if out[len(out)-1], rows = '\n', rows+1; len(out) < ordered.BufferSize {
					continue
				}
				if out, err = lane.Spill(out); err != nil {
					return err
				}
				if err, rows = errors.Join(written.Wrote(rows), ctx.Err()), 0; err != nil {
					return err
				}
			}
		}
	}
	lane.Buffer = out
	return written.Wrote(rows)
}

// goUp replaces the people in the queue with their parents who have not been seen.
func (w *walker) goUp() {
	queue, below := w.queue, len(w.queue)
	for _, p := range queue[:below] {
		for _, parent := range w.parentsOf(p) {
			if w.seen[parent] != w.stamp {
				w.seen[parent], queue = w.stamp, append(queue, parent)
			}
		}
	}
	w.queue = queue[:copy(queue, queue[below:])]
}

func appendNumber(out []byte, n int) []byte {
	if n < 10 {
		return append(out, byte('0'+n))
	}
	return strconv.AppendInt(out, int64(n), 10)
}
