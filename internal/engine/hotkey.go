package engine

import (
	"context"

	"streamjoin/internal/spill"
	"streamjoin/join"
)

// A Share is one reducer's part of a hot key: some of the spread source's rows,
// with copies of all the other sources' rows.
type Share struct {
	Key    []byte
	Spread int
	// First marks the share that answers for the copies. It has a spread row if any share does.
	First bool
}

// JoinShare joins buckets that hold one share.
func (e *Engine) JoinShare(ctx context.Context, buckets *spill.Buckets, share Share) error {
	b := e.bucket(buckets, 0, buckets.Buckets)
	rows := b.rows()
	if rows[share.Spread] == 0 && !share.First {
		return nil
	}
	if err := e.checkUnique(share.Key, b); err != nil {
		return err
	}
	var stats join.Stats
	stats.CountKey(&e.spec, share.Key, rows)
	for source := range stats.Sources {
		if source != share.Spread && !share.First {
			stats.Sources[source] = join.SourceStats{}
		}
	}
	e.workers[0].prober.Stats.Add(stats)
	if err := e.joinKey(ctx, e.workers, b); err != nil {
		return err
	}
	return e.flush(ctx)
}

func (b bucket) rows() []int64 {
	counts := make([]int64, len(b))
	for source, rows := range b {
		counts[source] = rows.Size().Rows
	}
	return counts
}

func (e *Engine) checkUnique(key []byte, b bucket) error {
	for source, rows := range b.rows() {
		if rows > 1 && e.spec.Unique.Has(source) {
			return &join.RepeatError{Source: source, Keys: []string{string(key)}}
		}
	}
	return nil
}

// joinKey emits the results of a bucket that holds one key, however many rows
// it has: each combination of blocks of the held sources fills the table in
// turn. The caller counts the key, since here rows pass many times.
func (e *Engine) joinKey(ctx context.Context, members team, b bucket) error {
	for _, w := range members {
		counted := w.prober.Stats
		w.prober.Stats = join.Stats{}
		defer func() { w.prober.Stats = counted }()
	}
	var present join.SourceSet
	bytes := make([]int64, len(b))
	for source, rows := range b {
		if rows.Pages() > 0 {
			present |= join.Only(source)
		}
		if e.spec.Shown().Has(source) {
			bytes[source] = rows.Size().Bytes
		}
	}
	if !e.spec.Keeps(present) {
		return nil
	}
	streamed := e.Streamed(bytes)
	if !e.spec.Shown().Has(streamed) {
		streamed = join.NoSource
	}
	bounds, room := e.blocks(b, streamed)
	lead := members[0]
	for block := make([]int, len(b)); lead.prober.Emitter != nil; {
		lead.table.Reset(e.spec, streamed, join.Size{Rows: 1, Bytes: room})
		for source, rows := range b {
			first, end := bounds[source][block[source]], bounds[source][block[source]+1]
			if err := lead.scanner.Scan(rows, first, end, source, &lead.table); err != nil {
				return err
			}
		}
		if err := e.probe(ctx, members, e.streamOf(members, b, streamed)); err != nil {
			return err
		}
		if !advance(block, bounds) {
			break
		}
	}
	return nil
}

// blocks returns the page bounds of each source's blocks, and the bytes that
// one block of each takes in a table.
func (e *Engine) blocks(b bucket, streamed int) (bounds [][]int, room int64) {
	share := e.tableLimit() / int64(max(len(b)-1, 1))
	for source, rows := range b {
		size := rows.Size()
		switch {
		case source == streamed || size.Rows == 0:
			bounds = append(bounds, []int{0, 0})
		case !e.spec.Shown().Has(source):
			bounds = append(bounds, []int{0, 1}) // one row shows that the key is there
		case e.spec.Kind == join.Minimum:
			bounds = append(bounds, []int{0, rows.Pages()}) // the table keeps only one row
		default:
			inTable := size.InTable(0, 0)
			bounds = append(bounds, rows.Blocks(share/(inTable/size.Bytes+1)))
			room += min(inTable, share)
		}
	}
	return bounds, room
}

// advance moves to the next combination of blocks, if there is one.
func advance(block []int, bounds [][]int) bool {
	for source := range block {
		if block[source]++; block[source] < len(bounds[source])-1 {
			return true
		}
		block[source] = 0
	}
	return false
}
