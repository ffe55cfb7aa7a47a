package engine

import (
	"bytes"
	"context"

	"streamjoin/internal/spill"
	"streamjoin/join"
)

const (
	// A bucket this many times the mean size, and of at least sharedBytes, holds
	// a hot key. All threads share it, rather than wait for one.
	hotFactor   = 4
	sharedBytes = 1 << 20

	// A bucket is cut into this many for each table that it would fill, since
	// small tables are faster.
	recutFactor = 16

	// votePages is how many pages of each source elect a bucket's pivot.
	votePages = 256
)

// Repartition joins buckets that hold every source, and empties them.
func (e *Engine) Repartition(ctx context.Context, buckets *spill.Buckets) error {
	e.out.Independent = true // unlike threads that take turns at a feed
	defer func() { e.out.Independent = false }()
	var alone, shared []bucket
	var largestCut int64
	mean := e.bucket(buckets, 0, buckets.Buckets).held(join.NoSource).Bytes / int64(buckets.Buckets)
	for i := range buckets.Buckets {
		b := e.bucket(buckets, i, i+1)
		size := b.held(join.NoSource).Bytes
		if e.overflow(e.workers[:1], b, e.streamedIn(b)) > 0 {
			largestCut = max(largestCut, size)
		}
		if size > max(hotFactor*mean, sharedBytes) {
			shared = append(shared, b)
		} else if size > 0 {
			alone = append(alone, b)
		}
	}
	// With room for their copies, buckets that must be cut again go to disk only once.
	if largestCut > 0 {
		if err := buckets.MakeRoom(largestCut * 5 / 4 * int64(e.Threads())); err != nil {
			return err
		}
	}
	err := e.round(ctx, func(ctx context.Context, thread int, w *worker) error {
		for i := thread; i < len(alone); i += e.Threads() {
			if err := e.join(ctx, team{w}, alone[i], buckets.Level); err != nil {
				return err
			}
			if err := w.lane.EndPart(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, b := range shared {
		if err := e.join(ctx, e.workers, b, buckets.Level); err != nil {
			return err
		}
	}
	return e.keyless(ctx, buckets)
}

// tableLimit is the most that one worker's table may take.
func (e *Engine) tableLimit() int64 { return e.budget.tables / int64(e.Threads()) }

// overflow returns how many tables the bucket's held sources would fill.
func (e *Engine) overflow(members team, b bucket, streamed int) int {
	return int(e.inTable(members, b, streamed) / e.tableLimit())
}

// join joins one bucket, cutting it again if it does not fit a table.
func (e *Engine) join(ctx context.Context, members team, b bucket, level int) error {
	defer b.release()
	streamed := e.streamedIn(b)
	if over := e.overflow(members, b, streamed); over > 0 {
		return e.recut(ctx, members, b, streamed, spill.Cut{Buckets: min(recutFactor*over, e.budget.buckets), Level: level + 1})
	}
	if err := e.fill(ctx, members, b, streamed); err != nil {
		return err
	}
	return e.probe(ctx, members, e.streamOf(members, b, streamed))
}

// recut spreads a bucket over smaller ones and joins those. No hash can split
// one key's rows, so the commonest key is set apart; that also makes certain
// that every level has fewer keys than the last.
func (e *Engine) recut(ctx context.Context, members team, b bucket, streamed int, cut spill.Cut) error {
	scanner := &members[0].scanner
	var pivot vote
	for source, rows := range b {
		if source == streamed {
			continue
		}
		if err := scanner.Scan(rows, 0, votePages, source, &pivot); err != nil {
			return err
		}
	}
	cut.Pivot = pivot.key
	smaller := spill.New(e.pool, cut, 1)
	defer smaller.Close()
	for source, rows := range b {
		copyPages := e.inParts(members[:1], rows.Pages(), votePages, func(_ *worker, first, end int) error {
			return scanner.Scan(rows, first, end, source, smaller.Lane(0))
		})
		if err := copyPages(ctx, 0, members[0]); err != nil {
			return err
		}
		rows.Release()
		if err := smaller.Lane(0).Flush(); err != nil {
			return err
		}
	}
	for i := range cut.Buckets {
		if err := e.join(ctx, members, e.bucket(smaller, i, i+1), cut.Level); err != nil {
			return err
		}
	}
	key := e.bucket(smaller, cut.Pivoted(), cut.Pivoted()+1)
	if err := e.checkUnique(cut.Pivot, key); err != nil {
		return err
	}
	members[0].prober.Stats.CountKey(&e.spec, cut.Pivot, key.rows())
	return e.joinKey(ctx, members, key)
}

// A vote finds the key that holds most of the bytes, if one does, by Boyer
// and Moore's majority rule. Otherwise it finds some key.
type vote struct {
	key  []byte
	lead int
}

func (v *vote) Write(b *join.Batch) error {
	for i := range b.Rows {
		key := b.Key(i)
		weight := len(key) + len(b.Value(i))
		if bytes.Equal(key, v.key) {
			v.lead += weight
		} else if v.lead -= weight; v.lead < 0 {
			v.key, v.lead = append(v.key[:0], key...), -v.lead
		}
	}
	return nil
}
