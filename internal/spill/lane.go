package spill

import (
	"bytes"

	"streamjoin/internal/pack"
	"streamjoin/join"
)

// A Lane is one goroutine's way into [Buckets].
//
// Writing each page as it fills would leave a bucket in thousands of small
// pieces, each a read of its own and an entry in memory. So full pages wait,
// and when memory is short a hand goes round the buckets and writes all that
// one has gathered.
type Lane struct {
	cut       Cut
	pivotHash uint64
	pool      *Pool
	packer    pack.Packer
	chains    [][]chain // by source, then bucket
	buckets   [join.BatchRows]uint32

	files   []file // each takes a range of buckets, and goes when they do
	writer  writer
	hand    int // the next bucket to write
	waiting int // pages
}

func newLane(pool *Pool, cut Cut, files int) *Lane {
	l := &Lane{cut: cut, pivotHash: join.Hash(cut.Pivot), pool: pool, files: make([]file, files), writer: writer{dir: pool.dir}}
	l.packer = pack.Packer{Buckets: cut.total(), PageSize: pool.pageSize, Store: l}
	return l
}

// Write copies each row to its bucket.
func (l *Lane) Write(b *join.Batch) error {
	buckets := l.buckets[:len(b.Rows)]
	pack.Route(b.Rows, l.cut.Level, l.cut.Buckets, uint32(l.cut.Keyless()), buckets)
	if len(l.cut.Pivot) > 0 {
		for i := range buckets {
			if b.Rows[i].Hash == l.pivotHash && bytes.Equal(b.Key(i), l.cut.Pivot) {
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
	return l.writer.flush()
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
	c := &l.chains[source][bucket]
	c.pool, c.file = l.pool, &l.files[bucket*len(l.files)/l.cut.total()]
	return c
}

func (l *Lane) keep(c *chain, page pack.Page) error {
	c.size = c.size.Plus(join.Size{Rows: int64(page.Rows), Bytes: int64(len(page.Data))})
	c.resident = append(c.resident, page.Data)
	if l.waiting++; l.pool.isLarge(page.Data) {
		return l.spill(c)
	}
	for l.waiting > 0 && !l.pool.hasRoom(0) {
		if err := l.spillNext(); err != nil {
			return err
		}
	}
	return nil
}

// spillNext writes the waiting pages of the bucket at the hand.
func (l *Lane) spillNext() error {
	for _, chains := range l.chains {
		if chains == nil {
			continue
		}
		if err := l.spill(&chains[l.hand]); err != nil {
			return err
		}
	}
	l.hand = (l.hand + 1) % l.cut.total()
	return nil
}

func (l *Lane) spill(c *chain) error {
	l.waiting -= len(c.resident)
	return c.spill(&l.writer)
}
