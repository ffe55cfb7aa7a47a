package pack

import (
	"encoding/binary"

	"streamjoin/internal/slab"
	"streamjoin/join"
)

// MinPageSize has room for any short record.
const MinPageSize = 512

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
	PageSize int // at least MinPageSize
	Store    Store
	open     [][]openPage
	data     [][][]byte // of each open page
}

// An openPage is as small as can be, since every row takes one at random.
type openPage struct {
	room         slab.View
	length, rows uint32
}

// Route gives each row its bucket, of n, or the one for keyless rows. Each level
// cuts on other bits of the hash, so a bucket of one level spreads over all the
// buckets of the next.
func Route(rows []join.Row, level, n int, keyless uint32, buckets []uint32) {
	const golden = 0x9E3779B97F4A7C15
	factor := 1 + 2*uint64(level)*golden
	buckets = buckets[:len(rows)]
	for i := range rows {
		if buckets[i] = uint32((rows[i].Hash * factor >> 32) * uint64(n) >> 32); rows[i].Key.Len == 0 {
			buckets[i] = keyless
		}
	}
}

// Add copies each row of b to the bucket at the same index in buckets.
func (p *Packer) Add(b *join.Batch, buckets []uint32) error {
	for len(p.open) <= b.Source {
		p.open, p.data = append(p.open, make([]openPage, p.Buckets)), append(p.data, make([][]byte, p.Buckets))
	}
	keys, values := slab.Of(b.Keys), slab.Of(b.Values)
	for i := 0; ; {
		if i += addShort(p.open[b.Source], keys, values, b.Rows[i:], buckets[i:]); i == len(buckets) {
			return nil
		}
		if isShort(&b.Rows[i]) {
			if err := p.swap(b.Source, int(buckets[i]), p.PageSize); err != nil {
				return err
			}
			continue
		}
		if err := p.addLong(b, i, int(buckets[i])); err != nil {
			return err
		}
		i++
	}
}

// addShort adds rows up to one that is not short or has no room, and returns their number.
func addShort(open []openPage, keys, values slab.View, rows []join.Row, buckets []uint32) int {
	var stride slab.Stride
	rows = rows[:len(buckets)]
	for i, bucket := range buckets {
		row, page := &rows[i], &open[bucket]
		keyLen, valueLen, at, room := uint(row.Key.Len), uint(row.Value.Len), uint(page.length), page.room
		end := at + 2 + keyLen + valueLen
		if !isShort(row) || !room.Holds(end) {
			return i
		}
		page.length, page.rows = uint32(end), page.rows+1
		binary.LittleEndian.PutUint16(room.Window(at)[:], uint16(keyLen+valueLen<<8+lengthBias*0x101))
		slab.Copy(room.Field(at+2, keyLen), keys.Field(uint(row.Key.At), keyLen), 0)
		slab.Copy(room.Field(at+2+keyLen, valueLen), values.Field(uint(row.Value.At), valueLen), stride)
		stride = stride.After(valueLen)
	}
	return len(buckets)
}

// addLong adds any row. One that is larger than a page gets a page of its own,
// which is handed over at once: one such page left open in every bucket would be
// far past any budget.
func (p *Packer) addLong(b *join.Batch, i, bucket int) error {
	row, page := &b.Rows[i], &p.open[b.Source][bucket]
	size := int(row.Key.Len+row.Written+row.Value.Len) + maxHeader
	room := max(size+slab.Slack, p.PageSize)
	if !page.room.Holds(uint(page.length) + uint(size)) {
		if err := p.swap(b.Source, bucket, room); err != nil {
			return err
		}
	}
	page.length = uint32(len(appendLong(p.data[b.Source][bucket][:page.length], b, i)))
	if page.rows++; room > p.PageSize {
		return p.swap(b.Source, bucket, 0)
	}
	return nil
}

// Flush hands over every open page.
func (p *Packer) Flush() error {
	for source, pages := range p.data {
		for bucket, data := range pages {
			if data == nil {
				continue
			}
			if err := p.swap(source, bucket, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Packer) swap(source, bucket, room int) (err error) {
	page, data := &p.open[source][bucket], &p.data[source][bucket]
	*data, err = p.Store.Swap(source, bucket, Page{(*data)[:page.length], int(page.rows)}, room)
	*page = openPage{room: slab.Room(*data)}
	return err
}
