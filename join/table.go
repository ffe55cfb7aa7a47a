package join

import (
	"bytes"
	"slices"

	"streamjoin/internal/slab"
)

// NoSource stands for the streamed source when a table holds them all.
const NoSource = -1

// MaxTableSize is the largest Size.InTable that a table can address.
const MaxTableSize = 3 << 30

// A Size measures rows: how many, and the bytes of their keys and values.
type Size struct{ Rows, Bytes int64 }

// Plus returns the size of both sets of rows.
func (s Size) Plus(other Size) Size { return Size{s.Rows + other.Rows, s.Bytes + other.Bytes} }

// InTable returns the most memory that a table needs for these rows, when
// they come from held sources and the given number of probers read it.
func (s Size) InTable(held, probers int) int64 {
	const slots, perList, perCount = 2 * 8, 12, 8
	return s.Bytes + s.Rows*int64(entryHeader+slots+held*perList+probers*perCount)
}

// A list links the rows of one key in one source, in the order they were added.
type list struct {
	first, last entry
	rows        uint32
}

// A Table holds the rows of every source but the streamed one, grouped by key.
// The zero value is ready for Reset. Once filled, any number of probers may
// read it at the same time.
type Table struct {
	spec     Spec
	streamed int
	held     int
	slots    []uint64 // open addressing: the hash's high half, then the key's first entry
	entries  entries
	lists    []list // held lists for each group
	groups   int
	touched  uint64 // keeps early loads from being optimised away
}

// Reset empties the table and makes room for rows of the given size, which
// must not be exceeded in distinct keys.
func (t *Table) Reset(spec Spec, streamed int, size Size) {
	t.spec, t.streamed, t.held, t.groups = spec, streamed, spec.Sources, 0
	if streamed != NoSource {
		t.held--
	}
	rows := int(size.Rows)
	slots := 2*rows + 1
	if fresh := cap(t.slots) < slots; fresh {
		t.slots = slab.Reuse(t.slots, slots)[:slots]
	} else {
		t.slots = t.slots[:slots]
		clear(t.slots)
	}
	t.lists = slab.Reuse(t.lists, rows*t.held)
	t.entries = slab.Reuse(t.entries, int(size.Bytes)+(rows+1)*entryHeader+cacheLine+slab.Slack)
	t.entries = append(t.entries, make([]byte, entryHeader)...)
}

// Groups returns the number of distinct keys.
func (t *Table) Groups() int { return t.groups }

// Key returns the key of a group, valid until the next Reset.
func (t *Table) Key(group int) []byte {
	for _, l := range t.listsOf(group) {
		if l.first != 0 {
			return t.entries.key(l.first)
		}
	}
	return nil
}

// Write copies in rows of a held source. None may have an empty key.
// It returns a [*RepeatError] if the source must be unique and is not.
func (t *Table) Write(b *Batch) error {
	t.touched += t.touchSlots(b.Rows)
	padded := Batch{Keys: slab.Padded(b.Keys), Values: slab.Padded(b.Values)}
	index := t.listIndex(b.Source)
	unique := t.spec.Unique.Has(b.Source)
	keepAll := t.spec.Shown().Has(b.Source) && t.spec.Kind != Minimum
	var repeated []string
	for i := range b.Rows {
		hash := b.Rows[i].Hash
		added := entry(len(t.entries))
		group := t.groups
		if first, slot := t.find(hash, b.Key(i)); first != 0 {
			group = t.entries.group(first)
		} else {
			t.slots[slot] = hash>>32<<32 | uint64(added)
			for range t.held {
				t.lists = append(t.lists, list{})
			}
			t.groups++
		}
		l := &t.lists[group*t.held+index]
		l.rows++
		if unique && l.rows == 2 {
			repeated = append(repeated, string(b.Key(i)))
		}
		switch {
		case l.first == 0:
			l.first = added
		case keepAll:
			t.entries.setNext(l.last, added)
		case t.spec.Kind == Minimum && isLess(b.Value(i), t.entries.value(l.first)):
			l.first = added
		default:
			continue
		}
		l.last = added
		t.entries.add(group, &padded, &b.Rows[i], l.first == added)
	}
	if repeated != nil {
		return &RepeatError{Source: b.Source, Keys: slices.Clip(repeated[:min(len(repeated), sampleKeys)])}
	}
	return nil
}

// isLess orders numbers that are written in decimal.
func isLess(a, b []byte) bool { return len(a) < len(b) || len(a) == len(b) && bytes.Compare(a, b) < 0 }

func (t *Table) listsOf(group int) []list { return t.lists[group*t.held:][:t.held] }

// listIndex returns a held source's place among a group's lists.
func (t *Table) listIndex(source int) int {
	if t.streamed != NoSource && source > t.streamed {
		return source - 1
	}
	return source
}
