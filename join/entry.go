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
// Each number is 4 bytes. The group counts from 1. The value length's top bit
// says that the last part is there. Only the first entry of a list has the key.
type entry uint32

const (
	entryHeader = 16
	hasWritten  = 1 << 31
)

// entries is the slab of a table. It opens with an empty entry, which is entry 0.
type entries []byte

var le = binary.LittleEndian

func (s entries) header(e entry) *[entryHeader]byte {
	return (*[entryHeader]byte)(s[uint(e) : uint(e)+entryHeader : uint(e)+entryHeader])
}

func (s entries) next(e entry) entry    { return entry(le.Uint32(s.header(e)[0:])) }
func (s entries) setNext(e, next entry) { le.PutUint32(s.header(e)[0:], uint32(next)) }
func (s entries) group(e entry) int     { return int(le.Uint32(s.header(e)[4:])) - 1 }

func (s entries) key(e entry) []byte {
	at := int(e) + entryHeader
	return s[at : at+int(le.Uint32(s.header(e)[8:]))]
}

func (s entries) ref(e entry) Ref {
	h := s.header(e)
	return Ref{Span{uint32(e) + entryHeader + le.Uint32(h[8:]), le.Uint32(h[12:]) &^ hasWritten}, uint32(e)}
}

func (s entries) value(e entry) []byte { return s.ref(e).Value.In(s) }

func (s entries) written(e entry) []byte {
	if le.Uint32(s.header(e)[12:])&hasWritten == 0 {
		return nil
	}
	rest := s[int(e)+entryHeader+len(s.key(e))+len(s.value(e)):]
	return rest[4:][:le.Uint32(rest)]
}

// add appends an entry for a row of a padded batch.
func (s *entries) add(group int, b *Batch, row *Row, withKey bool) {
	at, keyLen, valueLen := uint(len(*s)), uint(0), uint(row.Value.Len)
	if withKey {
		keyLen = uint(row.Key.Len)
	}
	end := at + entryHeader + keyLen + valueLen
	if end+slab.Slack > uint(cap(*s)) {
		*s = slices.Grow(*s, int(end-at)+slab.Slack)
	}
	*s = (*s)[:end]
	grown, h := *s, s.header(entry(at))
	le.PutUint64(h[:], uint64(group+1)<<32)
	le.PutUint64(h[8:], uint64(valueLen)<<32|uint64(keyLen))
	slab.Copy(grown, at+entryHeader, b.Keys, uint(row.Key.At), keyLen)
	slab.Copy(grown, at+entryHeader+keyLen, b.Values, uint(row.Value.At), valueLen)
	if row.Written != 0 {
		le.PutUint32(h[12:], row.Value.Len|hasWritten)
		*s = slab.Padded(append(le.AppendUint32(grown, row.Written), Span{row.Key.At + row.Key.Len, row.Written}.In(b.Keys)...))
	}
}
