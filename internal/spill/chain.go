package spill

import (
	"encoding/binary"
	"slices"
	"sort"

	"streamjoin/join"
)

// extentPages is the most pages that are read at once.
const extentPages = 16

// A chain is one lane's pages for one source and bucket: first those in its
// file, then those in memory.
type chain struct {
	pool     *Pool
	file     *file
	size     join.Size
	spilled  []extent
	resident [][]byte
}

// An extent is pages that lie together in a file, each after 4 bytes of length.
// A page larger than the pool's is alone in one.
type extent struct {
	offset  int64
	length  uint32
	endPage uint32 // in the chain
}

const lengthSize = 4

func (c *chain) pages() int { return c.firstPage(len(c.spilled)) + len(c.resident) }

// firstPage returns the pages before an extent.
func (c *chain) firstPage(extent int) int {
	if extent == 0 {
		return 0
	}
	return int(c.spilled[extent-1].endPage)
}

// extentOf returns the extent of a page, or their number if it is in memory.
func (c *chain) extentOf(page int) int {
	return sort.Search(len(c.spilled), func(i int) bool { return int(c.spilled[i].endPage) > page })
}

// weight returns a page's bytes, counting an ordinary one as full so that the
// answer does not depend on what was spilled.
func (c *chain) weight(page int) int {
	i := c.extentOf(page)
	switch first := c.firstPage(i); {
	case i == len(c.spilled):
		return max(len(c.resident[page-first]), c.pool.pageSize)
	case c.firstPage(i+1) == first+1:
		return max(int(c.spilled[i].length)-lengthSize, c.pool.pageSize)
	}
	return c.pool.pageSize
}

// spill moves the pages in memory to the file.
func (c *chain) spill(w *writer) error {
	defer c.releaseResident()
	if len(c.spilled) == 0 && len(c.resident) > 0 {
		c.file.users.Add(1)
	}
	for pages := c.resident; len(pages) > 0; {
		n := c.nextExtent(pages)
		c.spilled = append(c.spilled, extent{offset: c.file.size, endPage: uint32(c.firstPage(len(c.spilled)) + n)})
		for _, page := range pages[:n] {
			c.spilled[len(c.spilled)-1].length += uint32(lengthSize + len(page))
			var length [lengthSize]byte
			binary.LittleEndian.PutUint32(length[:], uint32(len(page)))
			if err := w.add(c.file, length[:], page); err != nil {
				return err
			}
		}
		pages = pages[n:]
	}
	return nil
}

// nextExtent returns how many of the pages go into one extent.
func (c *chain) nextExtent(pages [][]byte) int {
	pages = pages[:min(len(pages), extentPages)]
	if long := slices.IndexFunc(pages, func(page []byte) bool { return len(page) > c.pool.pageSize }); long >= 0 {
		return max(long, 1)
	}
	return len(pages)
}

// cutPage returns the first page in an extent's bytes.
func cutPage(extent []byte) (page, rest []byte) {
	end := lengthSize + binary.LittleEndian.Uint32(extent)
	return extent[lengthSize:end], extent[end:]
}

func (c *chain) releaseResident() {
	for _, page := range c.resident {
		c.pool.put(page)
	}
	clear(c.resident)
	c.resident = c.resident[:0]
}

func (c *chain) release() {
	if c.releaseResident(); len(c.spilled) > 0 {
		c.file.leave()
	}
	*c = chain{}
}
