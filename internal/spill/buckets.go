package spill

import (
	"bytes"

	"streamjoin/internal/pack"
	"streamjoin/join"
)

// A Cut says which bucket each row goes to.
type Cut struct {
	Buckets int    // how many are chosen by hash
	Level   int    // see pack.Route
	Pivot   []byte // a key that gets a bucket to itself, if any
}

// Keyless returns the number of the bucket for rows with an empty key.
func (c Cut) Keyless() int { return c.Buckets }

// Pivoted returns the number of the pivot's bucket.
func (c Cut) Pivoted() int { return c.Buckets + 1 }

func (c Cut) total() int { return c.Buckets + 2 }

// Buckets holds rows by source and bucket. It is filled through lanes, one for
// each goroutine. A bucket lists one lane's rows after another's, so its order
// does not depend on timing, or on what was spilled.
type Buckets struct {
	Cut
	pool  *Pool
	lanes []*Lane
}

// New returns empty buckets. The caller must Close them.
func New(pool *Pool, cut Cut, lanes int) *Buckets {
	b := &Buckets{Cut: cut, pool: pool}
	for range lanes {
		lane := &Lane{cut: cut, pool: pool, file: file{dir: pool.dir}}
		lane.packer = pack.Packer{Buckets: cut.total(), PageSize: pool.pageSize, Store: lane}
		b.lanes = append(b.lanes, lane)
	}
	return b
}

// Lane returns the sink of one goroutine.
func (b *Buckets) Lane(i int) *Lane { return b.lanes[i] }

// Rows returns what the flushed lanes hold of one source in one bucket.
func (b *Buckets) Rows(source, bucket int) Rows {
	var rows Rows
	for _, lane := range b.lanes {
		if source < len(lane.chains) && lane.chains[source] != nil {
			rows = append(rows, &lane.chains[source][bucket])
		}
	}
	return rows
}

// Renumber makes source order[i] into source i.
func (b *Buckets) Renumber(order []int) {
	for _, lane := range b.lanes {
		chains := make([][]chain, len(order))
		for to, from := range order {
			if from < len(lane.chains) {
				chains[to] = lane.chains[from]
			}
		}
		lane.chains = chains
	}
}

// Spilled returns the number of bytes written to temporary files.
func (b *Buckets) Spilled() (size int64) {
	for _, lane := range b.lanes {
		size += lane.file.size
	}
	return size
}

// Close returns the memory and removes the files.
func (b *Buckets) Close() {
	for _, lane := range b.lanes {
		for _, chains := range lane.chains {
			for i := range chains {
				chains[i].release()
			}
		}
		lane.file.close()
	}
}

// A Lane is one goroutine's way into [Buckets].
type Lane struct {
	cut     Cut
	pool    *Pool
	packer  pack.Packer
	chains  [][]chain // by source, then bucket
	file    file
	buckets [join.BatchRows]uint32
}

// Write copies each row to its bucket.
func (l *Lane) Write(b *join.Batch) error {
	buckets := l.buckets[:len(b.Rows)]
	pack.Route(b.Rows, l.cut.Level, l.cut.Buckets, uint32(l.cut.Keyless()), buckets)
	if len(l.cut.Pivot) > 0 {
		for i := range buckets {
			if bytes.Equal(b.Key(i), l.cut.Pivot) {
				buckets[i] = uint32(l.cut.Pivoted())
			}
		}
	}
	return l.packer.Add(b, buckets)
}

// Flush makes the rows written so far readable.
func (l *Lane) Flush() error {
	if err := l.packer.Flush(); err != nil {
		return err
	}
	return l.file.flush()
}

// Swap implements [pack.Store].
func (l *Lane) Swap(source, bucket int, page pack.Page, room int) ([]byte, error) {
	if page.Rows > 0 {
		if err := l.keep(l.chain(source, bucket), page); err != nil {
			return nil, err
		}
	}
	if room == 0 {
		return nil, nil
	}
	return l.pool.get(room), nil
}

func (l *Lane) chain(source, bucket int) *chain {
	for len(l.chains) <= source {
		l.chains = append(l.chains, nil)
	}
	if l.chains[source] == nil {
		l.chains[source] = make([]chain, l.cut.total())
	}
	return &l.chains[source][bucket]
}

func (l *Lane) keep(c *chain, page pack.Page) error {
	c.lane = l
	c.size = c.size.Plus(join.Size{Rows: int64(page.Rows), Bytes: int64(len(page.Data))})
	if len(c.spilled) == 0 && l.pool.mayKeep(page.Data) {
		c.resident = append(c.resident, page.Data)
		return nil
	}
	defer l.pool.put(page.Data)
	offset, err := l.file.add(page.Data)
	c.spilled = append(c.spilled, extent{offset, len(page.Data)})
	return err
}
