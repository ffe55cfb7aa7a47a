package spill

import (
	"streamjoin/internal/pack"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// A chain is one lane's pages for one source and bucket: first those in
// memory, then those in its file.
type chain struct {
	lane     *Lane
	size     join.Size
	resident [][]byte
	spilled  []extent
}

type extent struct {
	offset int64
	length int
}

func (c *chain) pages() int { return len(c.resident) + len(c.spilled) }

func (c *chain) release() {
	for _, page := range c.resident {
		c.lane.pool.put(page)
	}
	*c = chain{}
}

// Rows are packed rows of one source, in memory or spilled. Appending one
// Rows to another gives the rows of both.
type Rows []*chain

// Size measures the rows, counting their few bytes of packing too.
func (r Rows) Size() (size join.Size) {
	for _, c := range r {
		size = size.Plus(c.size)
	}
	return size
}

// Pages returns the number of pages that hold the rows.
func (r Rows) Pages() (pages int) {
	for _, c := range r {
		pages += c.pages()
	}
	return pages
}

// Release gives up the rows, so that their memory can serve again.
func (r Rows) Release() {
	for _, c := range r {
		c.release()
	}
}

// A Scanner reads Rows. Each goroutine needs its own; the zero value is ready.
type Scanner struct {
	unpacker pack.Unpacker
	buffer   []byte
}

// Scan writes the pages from first up to end to sink, as the given source.
func (s *Scanner) Scan(rows Rows, first, end, source int, sink join.Sink) error {
	for _, c := range rows {
		for i := max(first, 0); i < min(end, c.pages()); i++ {
			page, err := s.page(c, i)
			if err != nil {
				return err
			}
			if err := s.unpacker.Unpack(page, source, sink); err != nil {
				return err
			}
		}
		first, end = first-c.pages(), end-c.pages()
	}
	return nil
}

func (s *Scanner) page(c *chain, i int) ([]byte, error) {
	if i < len(c.resident) {
		slab.Warm(c.resident[i])
		return c.resident[i], nil
	}
	at := c.spilled[i-len(c.resident)]
	s.buffer = slab.Reuse(s.buffer, at.length+slab.Slack)[:at.length]
	return s.buffer, c.lane.file.read(s.buffer, at.offset)
}

// Blocks cuts the pages into runs of about the given bytes, and at least one
// page. Block i is the pages from bounds[i] up to bounds[i+1].
func (r Rows) Blocks(bytes int64) (bounds []int) {
	page, filled := 0, bytes
	for _, c := range r {
		for i := range c.pages() {
			length := int64(c.length(i))
			if filled += length; filled > bytes {
				bounds, filled = append(bounds, page), length
			}
			page++
		}
	}
	return append(bounds, page)
}

func (c *chain) length(page int) int {
	if page < len(c.resident) {
		return len(c.resident[page])
	}
	return c.spilled[page-len(c.resident)].length
}
