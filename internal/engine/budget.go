package engine

import (
	"runtime"

	"streamjoin/join"
)

const (
	// DefaultMemory is the budget outside Hadoop.
	DefaultMemory = 1 << 30

	// threadMemory is the least budget worth giving a thread: its buffers for
	// input, output and spilling take about a quarter of it.
	threadMemory = 8 << 20

	// bucketInput is the held input of one bucket. Its table stays in the last
	// cache, and more buckets would cost more to fill than they save.
	bucketInput = 1 << 20
	maxBuckets  = 1024

	minPage, maxPage = 4 << 10, 16 << 10
)

// Limits are the resources that a join may use. Zero values choose defaults.
type Limits struct {
	Threads int
	Memory  int64  // bytes
	TempDir string // for what does not fit
}

// Budget returns the memory that a join may use.
func (l Limits) Budget() int64 {
	if l.Memory <= 0 {
		return DefaultMemory
	}
	return l.Memory
}

// Resident returns the memory that the Go runtime should keep a join's process within.
func (l Limits) Resident() int64 { return l.Budget()*5/4 + 16<<20 }

// TableRoom returns the largest table that can be broadcast.
func (l Limits) TableRoom() int64 { return min(l.Budget()/4, join.MaxTableSize) }

// A budget divides the memory among its uses.
type budget struct {
	threads  int
	pages    int64 // full pages, before they spill
	tables   int64 // all threads' tables together
	output   int64 // results that wait for their turn
	pageSize int
	buckets  int // the most that can each have an open page
}

func newBudget(limits Limits) budget {
	memory, threads := limits.Budget(), limits.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	threads = max(1, min(threads, int(memory/threadMemory)))
	// A thread fills two sources at once in a self-join.
	openPages := int(memory / 8 / int64(2*threads))
	// The odd cache line keeps the open ends of pages out of the same cache sets.
	pageSize := min(max(openPages/512, minPage), maxPage) + 64
	return budget{
		threads:  threads,
		pages:    memory * 5 / 8,
		tables:   limits.TableRoom(),
		output:   min(memory/16, int64(threads)*16<<20),
		pageSize: pageSize,
		buckets:  min(max(openPages/pageSize, 2), maxBuckets),
	}
}
