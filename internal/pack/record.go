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
	for at := 0; at < len(page); {
		n := 0
		for ; n < len(u.rows) && at < len(page); n++ {
			row := &u.rows[n]
			var keyLen, writtenLen, valueLen int
			if at+1 < len(page) && page[at] != longMark {
				keyLen, valueLen = int(page[at]-lengthBias), int(page[at+1]-lengthBias)
				at += 2
			} else if at, keyLen, writtenLen, valueLen = longHeader(page, at); at < 0 {
				return ErrDamaged
			}
			valueAt := at + keyLen + writtenLen
			if valueAt+valueLen > len(page) {
				return ErrDamaged
			}
			row.Key = join.Span{At: uint32(at), Len: uint32(keyLen)}
			row.Value = join.Span{At: uint32(valueAt), Len: uint32(valueLen)}
			row.Written = uint32(writtenLen)
			at = valueAt + valueLen
		}
		u.batch = join.Batch{Source: source, Keys: page, Values: page, Rows: u.rows[:n]}
		u.batch.HashKeys()
		if err := sink.Write(&u.batch); err != nil {
			return err
		}
	}
	return nil
}

// longHeader reads a long record's lengths. next is -1 if they are damaged.
func longHeader(page []byte, at int) (next, keyLen, writtenLen, valueLen int) {
	at++
	var lengths [3]int
	for i := range lengths {
		length, size := binary.Uvarint(page[at:])
		if size <= 0 || length > uint64(len(page)) {
			return -1, 0, 0, 0
		}
		lengths[i], at = int(length), at+size
	}
	return at, lengths[0], lengths[1], lengths[2]
}
