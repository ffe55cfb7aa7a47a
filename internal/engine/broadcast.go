package engine

import (
	"context"

	"streamjoin/internal/spill"
)

// cachedTable is the largest table whose lookups mostly hit a shared cache.
const cachedTable = 16 << 20

// CanBroadcast reports whether the collected sources fit in one table.
func (e *Engine) CanBroadcast(held *spill.Buckets, streamed int) bool {
	return e.tableSize(held, streamed) <= e.budget.tables
}

// ShouldBroadcast reports whether streaming this many bytes past one table is
// likely to beat cutting them into buckets. One thread builds that table, and
// its lookups miss the cache, so a large one pays only if it saves spilling.
func (e *Engine) ShouldBroadcast(held *spill.Buckets, streamed int, streamedBytes int64) bool {
	size := e.tableSize(held, streamed)
	return size <= e.budget.tables && (size <= cachedTable || size <= streamedBytes && streamedBytes > e.budget.pages*3/4)
}

func (e *Engine) tableSize(held *spill.Buckets, streamed int) int64 {
	return e.inTable(e.workers, e.bucket(held, 0, held.Buckets), streamed)
}

// Broadcast joins the collected sources with the one that feed supplies.
func (e *Engine) Broadcast(ctx context.Context, held *spill.Buckets, streamed int, feed Feed) error {
	b := e.bucket(held, 0, held.Buckets)
	if err := e.fill(ctx, e.workers, b, streamed); err != nil {
		return err
	}
	err := e.probe(ctx, e.workers, func(ctx context.Context, thread int, w *worker) error {
		return e.drain(ctx, feed, thread, &w.prober, w.lane.EndPart)
	})
	if err != nil {
		return err
	}
	return e.keyless(ctx, held)
}
