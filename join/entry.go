package join

import (
	"encoding/binary"
	"slices"

	"streamjoin/internal/slab"
)

// An entry is a held row, named by its offset in the table's slab; 0 is no
// entry. The links sit beside the bytes, so that a probe that finds a row
// takes one cache miss for both:
//
//	next  group  key length  value length  key  value  [length  written key]
//
// Each number is 4 bytes. The group counts from 1, and means something only in
// a key's first entry. The value length's top bit says that the last part is there.
type entry uint32

const (
	entryHeader = 16
	hasWritten  = 1 << 31
)

var le = binary.LittleEndian

// A header is an entry's numbers.
type header [entryHeader]byte

func (h *header) next() entry           { return entry(le.Uint32(h[0:])) }
func (h *header) setNext(next entry)    { le.PutUint32(h[0:], uint32(next)) }
func (h *header) group() uint32         { return le.Uint32(h[4:]) }
func (h *header) setGroup(group uint32) { le.PutUint32(h[4:], group) }
func (h *header) keyLen() uint32        { return le.Uint32(h[8:]) }
func (h *header) valueLen() uint32      { return le.Uint32(h[12:]) &^ hasWritten }

func (h *header) ref(e entry) Ref {
	return Ref{Span{uint32(e) + entryHeader + h.keyLen(), h.valueLen()}, uint32(e)}
}

func (e entry) in(s slab.View) *header { return (*header)(s.Window(uint(e))[:entryHeader]) }

// entries is the slab of a table. It opens with an empty entry, which is entry 0.
type entries []byte

func (s entries) view() slab.View        { return slab.Room(s) }
func (s entries) header(e entry) *header { return (*header)(s[e:]) }
func (s entries) ref(e entry) Ref        { return s.header(e).ref(e) }
func (s entries) key(e entry) []byte     { return s[e+entryHeader:][:s.header(e).keyLen()] }
func (s entries) value(e entry) []byte   { return s.ref(e).Value.In(s) }

func (s entries) written(e entry) []byte {
	if le.Uint32(s.header(e)[12:])&hasWritten == 0 {
		return nil
	}
	value := s.ref(e).Value
	rest := s[value.At+value.Len:]
	return rest[4:][:le.Uint32(rest)]
}

// add appends an entry for each row, and names them in added.
func (s *entries) add(b *Batch, added []entry) {
	keys, values := slab.Of(b.Keys), slab.Of(b.Values)
	for i := 0; i < len(b.Rows); {
		n, end := putEntries(s.view(), uint(len(*s)), keys, values, b.Rows[i:], added[i:])
		if *s, i = (*s)[:end], i+n; i == len(b.Rows) {
			return
		}
		row := b.Rows[i]
		*s = slices.Grow(*s, int(entryHeader+row.Key.Len+row.Value.Len+4+row.Written+slab.Slack))
		if written := b.Written(i); len(written) > 0 {
			row.Written = 0
			_, end = putEntries(s.view(), end, keys, values, []Row{row}, added[i:])
			*s = append(le.AppendUint32((*s)[:end], uint32(len(written))), written...)
			le.PutUint32(s.header(added[i])[12:], row.Value.Len|hasWritten)
			i++
		}
	}
}

// putEntries writes rows from at on, up to one that has a written key or no
// room. It returns their number, and where they end.
func putEntries(s slab.View, at uint, keys, values slab.View, rows []Row, added []entry) (int, uint) {
	var stride slab.Stride
	added = added[:len(rows)]
	for i := range rows {
		row := &rows[i]
		keyLen, valueLen := uint(row.Key.Len), uint(row.Value.Len)
		end := at + entryHeader + keyLen + valueLen
		if row.Written != 0 || !s.Holds(end) {
			return i, at
		}
		h := s.Window(at)
		le.PutUint64(h[:], 0)
		le.PutUint64(h[8:], uint64(valueLen)<<32|uint64(keyLen))
		slab.Copy(s.Field(at+entryHeader, keyLen), keys.Field(uint(row.Key.At), keyLen), 0)
		slab.Copy(s.Field(at+entryHeader+keyLen, valueLen), values.Field(uint(row.Value.At), valueLen), stride)
		added[i], at, stride = entry(at), end, stride.After(valueLen)
	}
	return len(rows), at
}
