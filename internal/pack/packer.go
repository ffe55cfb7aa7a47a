package pack

import (
	"encoding/binary"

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
	padded := join.Batch{Source: b.Source, Keys: slab.Padded(b.Keys), Values: slab.Padded(b.Values), Rows: b.Rows}
	for i := 0; ; i++ {
		if i = addShort(p.open[b.Source], &padded, buckets, i); i == len(buckets) {
			return nil
		}
		if err := p.addAny(&padded, buckets, i); err != nil {
			return err
		}
	}
}

// addShort adds rows from i on, and returns the first that is not short or has no room.
func addShort(open []Page, b *join.Batch, buckets []uint32, i int) int {
	for rows := b.Rows[:len(buckets)]; i < len(rows); i++ {
		row, page := &rows[i], &open[buckets[i]]
		keyLen, valueLen, at := uint(row.Key.Len), uint(row.Value.Len), uint(len(page.Data))
		end := at + 2 + keyLen + valueLen
		if keyLen > maxShort || valueLen > maxShort || row.Written != 0 || end+slab.Slack > uint(cap(page.Data)) {
			break
		}
		page.Data, page.Rows = page.Data[:end], page.Rows+1
		data := page.Data
		binary.LittleEndian.PutUint16(data[at:], uint16(keyLen+lengthBias)|uint16(valueLen+lengthBias)<<8)
		slab.Copy(data, at+2, b.Keys, uint(row.Key.At), keyLen)
		slab.Copy(data, at+2+keyLen, b.Values, uint(row.Value.At), valueLen)
	}
	return i
}

func (p *Packer) addAny(b *join.Batch, buckets []uint32, i int) error {
	bucket := int(buckets[i])
	row, page := &b.Rows[i], &p.open[b.Source][bucket]
	room := int(row.Key.Len+row.Written+row.Value.Len) + maxHeader + slab.Slack
	if room > p.PageSize {
		return p.addLarge(b, i, bucket, room)
	}
	if cap(page.Data)-len(page.Data) < room {
		if err := p.swap(b.Source, bucket, p.PageSize); err != nil {
			return err
		}
	}
	if addShort(p.open[b.Source], b, buckets[:i+1], i) == i {
		*page = Page{appendLong(page.Data, b, i), page.Rows + 1}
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
