package join

import (
	"encoding/binary"

	"streamjoin/internal/slab"
)

// An entry is a held row, named by its offset in the table's slab; 0 is no
// entry. The links sit beside the bytes, so that a probe that finds a row
// takes one cache miss for both:
//
//	next  group  key length  value length  key  value  [length  written key]
//
// Each number is 4 bytes. The value length's top bit says that the last part is there.
type entry uint32

const (
	entryHeader = 16
	hasWritten  = 1 << 31
)

// entries is the slab of a table. It opens with an empty entry, which is entry 0.
type entries []byte

var le = binary.LittleEndian

func (s entries) header(e entry) *[entryHeader]byte { return (*[entryHeader]byte)(s[e:]) }

func (s entries) next(e entry) entry    { return entry(le.Uint32(s.header(e)[0:])) }
func (s entries) setNext(e, next entry) { le.PutUint32(s.header(e)[0:], uint32(next)) }
func (s entries) group(e entry) int     { return int(le.Uint32(s.header(e)[4:])) }

func (s entries) key(e entry) []byte {
	at := int(e) + entryHeader
	return s[at : at+int(le.Uint32(s.header(e)[8:]))]
}

func (s entries) value(e entry) []byte {
	h := s.header(e)
	at := int(e) + entryHeader + int(le.Uint32(h[8:]))
	return s[at : at+int(le.Uint32(h[12:])&^hasWritten)]
}

func (s entries) written(e entry) []byte {
	if le.Uint32(s.header(e)[12:])&hasWritten == 0 {
		return nil
	}
	rest := s[int(e)+entryHeader+len(s.key(e))+len(s.value(e)):]
	return rest[4:][:le.Uint32(rest)]
}

func (s entries) add(group int, b *Batch, i int) entries {
	row := &b.Rows[i]
	valueLen := row.Value.Len
	if row.Written != 0 {
		valueLen |= hasWritten
	}
	s = le.AppendUint64(s, uint64(group)<<32)
	s = le.AppendUint64(s, uint64(valueLen)<<32|uint64(row.Key.Len))
	s = slab.Append(s, row.Key.In(b.Keys))
	s = slab.Append(s, row.Value.In(b.Values))
	if row.Written != 0 {
		s = append(le.AppendUint32(s, row.Written), b.Written(i)...)
	}
	return s
}
