package pack

import (
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// A Page is packed rows of one source and bucket.
type Page struct {
	Data []byte
	Rows int
}

// A Store supplies a packer's pages and takes them when they are full.
type Store interface {
	// Swap takes a page, which may be empty, and returns empty memory for the
	// next. With room of 0, no next page is wanted.
	Swap(source, bucket int, page Page, room int) ([]byte, error)
}

// A Packer keeps the open page of each source and bucket.
type Packer struct {
	Buckets  int
	PageSize int
	Store    Store
	open     [][]Page
}

// Bucket returns the bucket, of n, for a hash. Each level cuts on other bits,
// so a bucket of one level spreads over all the buckets of the next.
func Bucket(hash uint64, level, n int) uint32 {
	const golden = 0x9E3779B97F4A7C15
	return uint32((hash * (1 + 2*uint64(level)*golden) >> 32) * uint64(n) >> 32)
}

// Add copies each row of b to the bucket at the same index in buckets.
func (p *Packer) Add(b *join.Batch, buckets []uint32) error {
	for len(p.open) <= b.Source {
		p.open = append(p.open, make([]Page, p.Buckets))
	}
	open, keys, values := p.open[b.Source], b.Keys, b.Values
	for i, bucket := range buckets {
		row, page := &b.Rows[i], &open[bucket]
		room := int(row.Key.Len+row.Written+row.Value.Len) + maxHeader
		if cap(page.Data)-len(page.Data) < room {
			if room > p.PageSize {
				if err := p.addLarge(b, i, int(bucket), room); err != nil {
					return err
				}
				continue
			}
			if err := p.swap(b.Source, int(bucket), p.PageSize); err != nil {
				return err
			}
		}
		page.Rows++
		if row.Key.Len > maxShort || row.Value.Len > maxShort || row.Written != 0 {
			page.Data = appendLong(page.Data, b, i)
			continue
		}
		data := page.Data
		data = append(data, byte(row.Key.Len+lengthBias), byte(row.Value.Len+lengthBias))
		data = slab.Append(data, row.Key.In(keys))
		data = slab.Append(data, row.Value.In(values))
		page.Data = page.Data[:len(data)]
	}
	return nil
}

// addLarge gives a row a page of its own, and hands that over at once: one
// such page left open in every bucket would be far past any budget.
func (p *Packer) addLarge(b *join.Batch, i, bucket, room int) error {
	if err := p.swap(b.Source, bucket, room); err != nil {
		return err
	}
	page := &p.open[b.Source][bucket]
	*page = Page{appendLong(page.Data, b, i), 1}
	return p.swap(b.Source, bucket, 0)
}

// Flush hands over every open page.
func (p *Packer) Flush() error {
	for source, open := range p.open {
		for bucket, page := range open {
			if page.Data == nil {
				continue
			}
			if err := p.swap(source, bucket, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Packer) swap(source, bucket, room int) error {
	page := &p.open[source][bucket]
	data, err := p.Store.Swap(source, bucket, *page, room)
	*page = Page{Data: data}
	return err
}
