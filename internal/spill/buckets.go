package spill

// maxFiles is how many temporary files the lanes of one [Buckets] share. Each
// is closed as its buckets are joined, so that the disk and its cache serve the
// result instead.
const maxFiles = 32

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
	files := max(maxFiles/lanes, 1)
	if cut.Level > 1 {
		files = 1 // every thread may be cutting a bucket again, and descriptors are limited
	}
	for range lanes {
		b.lanes = append(b.lanes, newLane(pool, cut, files))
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

// MakeRoom spills flushed rows until the pool has this many bytes to lend, or none are left.
func (b *Buckets) MakeRoom(bytes int64) error {
	for range b.total() {
		for _, lane := range b.lanes {
			if b.pool.hasRoom(bytes) {
				break
			}
			if err := lane.spillNext(); err != nil {
				return err
			}
		}
	}
	for _, lane := range b.lanes {
		if err := lane.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Spilled returns the number of bytes written to temporary files.
func (b *Buckets) Spilled() (size int64) {
	for _, lane := range b.lanes {
		size += lane.writer.written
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
	}
}
