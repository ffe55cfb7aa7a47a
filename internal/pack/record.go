// Package pack sorts rows into pages, one open page for each bucket. A page is
// the unit of local buckets, of spill files, and of the packed wire.
//
// A page is a run of records. Most are short:
//
//	32+key length  32+value length  key  value
//
// with one byte for each length. Adding 32 keeps line ends out of them, so the
// wire seldom has anything to escape. Any other record is
//
//	0xFF  key length  written length  value length  key  written key  value
//
// with the lengths as varints.
package pack

import (
	"encoding/binary"
	"errors"

	"streamjoin/internal/slab"
	"streamjoin/join"
)

const (
	lengthBias = 32
	longMark   = 0xFF
	maxShort   = longMark - lengthBias - 1
	maxHeader  = 1 + 3*binary.MaxVarintLen32
)

// ErrDamaged means that a page ends inside a record.
var ErrDamaged = errors.New("a block of rows is damaged")

func isShort(row *join.Row) bool {
	return row.Key.Len <= maxShort && row.Value.Len <= maxShort && row.Written == 0
}

func appendLong(page []byte, b *join.Batch, i int) []byte {
	row := &b.Rows[i]
	page = binary.AppendUvarint(append(page, longMark), uint64(row.Key.Len))
	page = binary.AppendUvarint(binary.AppendUvarint(page, uint64(row.Written)), uint64(row.Value.Len))
	keys := join.Span{At: row.Key.At, Len: row.Key.Len + row.Written}
	return append(append(page, keys.In(b.Keys)...), b.Value(i)...)
}

// An Unpacker turns pages back into batches. The zero value is ready to use.
type Unpacker struct {
	rows  [join.BatchRows]join.Row
	batch join.Batch
}

// Unpack writes a page's rows to sink, without copying their bytes.
func (u *Unpacker) Unpack(page []byte, source int, sink join.Sink) error {
	page = slab.Padded(page)
	for at := uint(0); at < uint(len(page)); {
		rows, allHashed := u.rows[:0], true
		for len(rows) < cap(rows) && at < uint(len(page)) {
			if page[at] == longMark {
				rows, allHashed = rows[:len(rows)+1], false
				if at = readLong(&rows[len(rows)-1], page, at); at == 0 {
					return ErrDamaged
				}
				continue
			}
			n, end, hashed := readShort(u.rows[len(rows):], slab.Of(page), at)
			if n == 0 {
				return ErrDamaged
			}
			rows, at, allHashed = rows[:len(rows)+n], end, allHashed && hashed
		}
		u.batch = join.Batch{Source: source, Keys: page, Values: page, Rows: rows}
		if !allHashed {
			u.batch.HashKeys()
		}
		if err := sink.Write(&u.batch); err != nil {
			return err
		}
	}
	return nil
}

// readShort reads records up to one that is long or cut off. Each must wait for
// the lengths of the last, which leaves time to hash short keys; hashed says that all were.
func readShort(rows []join.Row, page slab.View, at uint) (n int, end uint, hashed bool) {
	var spare uint // turns negative with a long key
	for ; n < len(rows); n++ {
		record := page.Window(at)
		keyLen, valueLen := uint(record[0]-lengthBias), uint(record[1]-lengthBias)
		if record[0] == longMark || !page.Holds(at+2+keyLen+valueLen) {
			break
		}
		row := &rows[n]
		row.Key, row.Written = join.Span{At: uint32(at + 2), Len: uint32(keyLen)}, 0
		row.Value = join.Span{At: uint32(at + 2 + keyLen), Len: uint32(valueLen)}
		at, spare = at+2+keyLen+valueLen, spare|(slab.Short-keyLen)
		low, high := slab.Words(record[2:], keyLen)
		row.Hash = join.HashWords(low, high, keyLen)
	}
	return n, at, int(spare) >= 0
}

// readLong reads a long record, and returns its end, or 0 if it is damaged.
func readLong(row *join.Row, page []byte, at uint) (end uint) {
	at++
	var lengths [3]uint
	for i := range lengths {
		length, size := binary.Uvarint(page[at:])
		if size <= 0 || length > uint64(len(page)) {
			return 0
		}
		lengths[i], at = uint(length), at+uint(size)
	}
	keyLen, writtenLen, valueLen := lengths[0], lengths[1], lengths[2]
	if end = at + keyLen + writtenLen + valueLen; end > uint(len(page)) {
		return 0
	}
	row.Key, row.Written = join.Span{At: uint32(at), Len: uint32(keyLen)}, uint32(writtenLen)
	row.Value = join.Span{At: uint32(end - valueLen), Len: uint32(valueLen)}
	return end
}
