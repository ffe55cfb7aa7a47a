package command

import (
	"cmp"
	"os"
	"runtime/debug"
	"time"

	"streamjoin/internal/cli"
	"streamjoin/internal/engine"
	"streamjoin/internal/streaming"
)

// limitMemory makes the collector work harder before the process outgrows its budget.
func limitMemory(limits engine.Limits) {
	if streaming.FromEnv(os.Getenv) != nil {
		limits.Memory = cmp.Or(limits.Memory, streaming.TaskMemory)
	}
	debug.SetMemoryLimit(limits.Resident())
}

// collectOften keeps garbage from growing as large as the rows that a join holds.
// They have no pointers, so a collection takes about a millisecond. That would
// show only in a small job, which ends before the timer does.
func collectOften() *time.Timer {
	const smallJob, garbagePercent = 50 * time.Millisecond, 20
	return time.AfterFunc(smallJob, func() { cli.AllowGarbage(garbagePercent) })
}
