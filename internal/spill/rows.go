package spill

import (
	"streamjoin/internal/pack"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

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
		if err := s.scan(c, max(first, 0), min(end, c.pages()), source, sink); err != nil {
			return err
		}
		first, end = first-c.pages(), end-c.pages()
	}
	return nil
}

func (s *Scanner) scan(c *chain, first, end, source int, sink join.Sink) error {
	var unread []byte // of an extent
	spilled := c.firstPage(len(c.spilled))
	for i := first; i < end; i++ {
		var page []byte
		if i >= spilled {
			page = c.resident[i-spilled]
			slab.Warm(page)
		} else {
			if len(unread) == 0 {
				var err error
				if unread, err = s.readFrom(c, i); err != nil {
					return err
				}
			}
			page, unread = cutPage(unread)
		}
		if err := s.unpacker.Unpack(page, source, sink); err != nil {
			return err
		}
	}
	return nil
}

// readFrom returns the bytes from a spilled page to the end of its extent.
func (s *Scanner) readFrom(c *chain, page int) ([]byte, error) {
	i := c.extentOf(page)
	length := int(c.spilled[i].length)
	s.buffer = slab.Reuse(s.buffer, length+slab.Slack)[:length]
	if err := c.file.read(s.buffer, c.spilled[i].offset); err != nil {
		return nil, err
	}
	rest := s.buffer
	for range page - c.firstPage(i) {
		_, rest = cutPage(rest)
	}
	return rest, nil
}

// Blocks cuts the pages into runs of about the given bytes, and at least one
// page. Block i is the pages from bounds[i] up to bounds[i+1].
func (r Rows) Blocks(bytes int64) (bounds []int) {
	page, filled := 0, bytes
	for _, c := range r {
		for i := range c.pages() {
			length := int64(c.weight(i))
			if filled += length; filled > bytes {
				bounds, filled = append(bounds, page), length
			}
			page++
		}
	}
	return append(bounds, page)
}
