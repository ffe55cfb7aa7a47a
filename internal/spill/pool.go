// Package spill keeps buckets of rows: in memory while a budget lasts, and
// then in temporary files.
//
// Sorting all rows would also bring a key's rows together, but a join needs no
// order. Cutting by hash costs one copy a row, and gives pieces small enough
// to join inside the processor's cache.
package spill

import (
	"sync"

	"streamjoin/internal/slab"
)

const (
	// maxSlab bounds how far memory is claimed ahead of need.
	maxSlab = 16 << 20

	// A row is large if the budget holds fewer than this many.
	largeShare = 32
)

// A Pool lends pages of one size, and knows when they exceed the budget.
// It is safe for concurrent use.
type Pool struct {
	pageSize int
	budget   int64
	dir      string

	mu      sync.Mutex
	lent    int64
	claimed int64 // in slabs, which are never given back
	long    int64 // lent outside the slabs, for rows longer than a page
	free    [][]byte
	uncut   []byte
}

// NewPool returns a pool whose overflow goes to files in dir, or in the
// system's temporary directory if dir is empty.
func NewPool(pageSize int, budget int64, dir string) *Pool {
	return &Pool{pageSize: pageSize, budget: budget, dir: dir}
}

// get lends a page with the given room. The budget never refuses one, since a
// bucket must have a page to write on; its keeper spills pages to stay inside.
func (p *Pool) get(room int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent += int64(room)
	if room != p.pageSize {
		p.long += int64(room)
		return make([]byte, 0, room)
	}
	if last := len(p.free) - 1; last >= 0 {
		page := p.free[last]
		p.free = p.free[:last]
		return page
	}
	if len(p.uncut) == 0 {
		// Slabs double, so that a small job touches little memory.
		pages := max(1, int(min(p.claimed, maxSlab, p.budget/8))/p.pageSize)
		p.uncut = slab.Make[byte](pages * p.pageSize)
		p.claimed += int64(len(p.uncut))
	}
	page := p.uncut[:0:p.pageSize]
	p.uncut = p.uncut[p.pageSize:]
	return page
}

func (p *Pool) put(page []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent -= int64(cap(page))
	if cap(page) == p.pageSize {
		p.free = append(p.free, page[:0])
	} else {
		p.long -= int64(cap(page))
	}
}

// isLarge reports whether a page holds a row that is a large part of the budget.
// It may not stay in memory: reading, joining and writing it each take a copy,
// and those need the room.
func (p *Pool) isLarge(page []byte) bool {
	return cap(page) > p.pageSize && int64(cap(page)) > p.budget/largeShare
}

// hasRoom reports whether the budget allows more than this many bytes besides
// those lent. Free pages cannot serve long rows, so they count against those.
func (p *Pool) hasRoom(bytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lent+bytes < p.budget && p.long <= max(p.budget-p.claimed, p.budget/16)
}
