package engine

import (
	"context"

	"streamjoin/internal/spill"
	"streamjoin/join"
)

// Threads that share a table take turns at this many pages, or groups, at a time.
const (
	pagesPerPart  = 16
	groupsPerPart = 8192
)

// A stream writes one thread's share of the streamed source to its prober.
type stream = task

// A bucket is the rows of each source that may share keys.
type bucket []spill.Rows

func (e *Engine) bucket(buckets *spill.Buckets, first, end int) bucket {
	b := make(bucket, e.spec.Sources)
	for source := range b {
		for i := first; i < end; i++ {
			b[source] = append(b[source], buckets.Rows(source, i)...)
		}
	}
	return b
}

// held measures all sources but one.
func (b bucket) held(streamed int) (size join.Size) {
	for source, rows := range b {
		if source != streamed {
			size = size.Plus(rows.Size())
		}
	}
	return size
}

func (b bucket) release() {
	for _, rows := range b {
		rows.Release()
	}
}

// Streamed picks the source to stream from their sizes: the largest that the
// join does not need whole. It returns join.NoSource if there is none.
func (e *Engine) Streamed(bytes []int64) int {
	best := join.NoSource
	if e.KeepOrder && e.spec.NeedsAll().Has(0) {
		return best // a table gives its keys in the order they came
	}
	for source, size := range bytes {
		if !e.spec.NeedsAll().Has(source) && (best == join.NoSource || size > bytes[best] && !e.KeepOrder) {
			best = source
		}
	}
	return best
}

// streamedIn streams the source that would take most of a table, and the first
// of two that are close. So a self-join holds each child's parents, whose number
// varies less than that of a parent's children and is seldom mispredicted.
func (e *Engine) streamedIn(b bucket) int {
	bytes := make([]int64, len(b))
	for source, rows := range b {
		bytes[source] = rows.Size().InTable(1, 1)
	}
	bytes[0] += bytes[0] / 8
	return e.Streamed(bytes)
}

// inTable returns the memory that a team's table needs for the held sources.
func (e *Engine) inTable(members team, b bucket, streamed int) int64 {
	return b.held(streamed).InTable(e.spec.Held(streamed), len(members))
}

// fill loads the held sources into the team's table.
func (e *Engine) fill(ctx context.Context, members team, b bucket, streamed int) error {
	lead := members[0]
	lead.table.Reset(e.spec, streamed, b.held(streamed))
	for source, rows := range b {
		if source == streamed {
			continue
		}
		if err := lead.scanner.Scan(rows, 0, rows.Pages(), source, &lead.table); err != nil {
			return err
		}
	}
	return e.step(ctx)
}

// probe streams rows past the team's table, and then settles its groups.
func (e *Engine) probe(ctx context.Context, members team, rows stream) error {
	table := &members[0].table
	probers := make([]*join.Prober, len(members))
	for i, w := range members {
		probers[i] = &w.prober
	}
	err := e.each(ctx, members, func(ctx context.Context, thread int, w *worker) error {
		w.prober.Reset(table)
		return rows(ctx, thread, w)
	})
	if err != nil {
		return err
	}
	return e.each(ctx, members, e.inParts(members, table.Groups(), groupsPerPart, func(w *worker, first, end int) error {
		return w.prober.Finish(probers, first, end)
	}))
}

// streamOf streams one source of a bucket.
func (e *Engine) streamOf(members team, b bucket, source int) stream {
	var rows spill.Rows
	if source != join.NoSource {
		rows = b[source]
	}
	return e.inParts(members, rows.Pages(), pagesPerPart, func(w *worker, first, end int) error {
		return w.scanner.Scan(rows, first, end, source, &w.prober)
	})
}

// inParts deals out the range from 0 to total among a team.
func (e *Engine) inParts(members team, total, part int, run func(w *worker, first, end int) error) task {
	return func(ctx context.Context, thread int, w *worker) error {
		for first := thread * part; first < total; first += len(members) * part {
			if err := run(w, first, min(first+part, total)); err != nil {
				return err
			}
			if err := e.step(ctx); err != nil {
				return err
			}
			if len(members) == 1 {
				continue // a lone worker ends its part with its bucket
			}
			if err := w.lane.EndPart(); err != nil {
				return err
			}
		}
		return nil
	}
}

// keyless writes the rows with an empty key that an outer join keeps.
func (e *Engine) keyless(ctx context.Context, buckets *spill.Buckets) error {
	b := e.bucket(buckets, buckets.Keyless(), buckets.Keyless()+1)
	for source, rows := range b {
		if rows.Pages() == 0 || !e.spec.Keeps(join.Only(source)) {
			continue
		}
		e.workers[0].table.Reset(e.spec, source, join.Size{})
		if err := e.probe(ctx, e.workers, e.streamOf(e.workers, b, source)); err != nil {
			return err
		}
	}
	return e.flush(ctx)
}
