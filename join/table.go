package join

import (
	"bytes"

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
	slots    slots
	entries  entries
	lists    []list // held lists for each group
	groups   int
	rows     int

	added, found [BatchRows]entry
	places       [BatchRows]uint32 // in lists
}

// Reset empties the table and makes room for rows of the given size, which
// must not be exceeded in distinct keys.
func (t *Table) Reset(spec Spec, streamed int, size Size) {
	t.spec, t.streamed, t.held, t.groups, t.rows = spec, streamed, spec.Held(streamed), 0, 0
	rows := int(size.Rows)
	t.slots = slab.Zeros(t.slots, 2*rows+1)
	t.lists = slab.Reuse(t.lists, rows*t.held)
	t.entries = slab.Reuse(t.entries, int(size.Bytes)+(rows+1)*entryHeader+slab.Slack)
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
	added, found, places := t.added[:len(b.Rows)], t.found[:len(b.Rows)], t.places[:len(b.Rows)]
	before := len(t.entries)
	t.rows += len(b.Rows)
	t.entries.add(b, added)
	t.claimAll(b, added, found)
	t.place(b.Source, added, found, places)
	if t.spec.Kind != Minimum {
		link(t.entries.view(), t.lists, added, places)
	} else if !t.keepLeast(added, places) {
		t.entries = t.entries[:before] // so a key of any size fits
	}
	if t.spec.Unique.Has(b.Source) {
		return t.checkUnique(b, places)
	}
	return nil
}

// place numbers the new keys, and finds each row's list.
func (t *Table) place(source int, added, found []entry, places []uint32) {
	s, groups, held, index := t.entries.view(), uint32(t.groups), uint32(t.held), uint32(t.listIndex(source))
	added, places = added[:len(found)], places[:len(found)]
	for i, first := range found {
		if first == added[i] {
			groups++
		}
		added[i].in(s).setGroup(groups)
		places[i] = (first.in(s).group()-1)*held + index
	}
	t.groups = int(groups)
	t.lists = append(t.lists, make([]list, t.groups*t.held-len(t.lists))...)
}

// link puts each row at the end of its list.
func link(s slab.View, lists []list, added []entry, places []uint32) {
	places = places[:len(added)]
	for i, e := range added {
		l := &lists[places[i]]
		first := l.first
		if first == 0 {
			first = e
		}
		l.last.in(s).setNext(e)
		*l = list{first, e, l.rows + 1}
	}
	entry(0).in(s).setNext(0) // it stood in for the end of each empty list
}

// keepLeast is link for lists of one row. It reports whether it kept any.
func (t *Table) keepLeast(added []entry, places []uint32) (kept bool) {
	for i, e := range added {
		l := &t.lists[places[i]]
		if l.rows++; l.first == 0 || isLess(t.entries.value(e), t.entries.value(l.first)) {
			l.first, kept = e, true
		}
	}
	return kept
}

// isLess orders numbers that are written in decimal.
func isLess(a, b []byte) bool { return len(a) < len(b) || len(a) == len(b) && bytes.Compare(a, b) < 0 }

func (t *Table) checkUnique(b *Batch, places []uint32) error {
	var repeated []string
	for i, place := range places {
		if t.lists[place].rows > 1 {
			repeated = withSample(repeated, b.Key(i))
		}
	}
	if repeated == nil {
		return nil
	}
	return &RepeatError{Source: b.Source, Keys: repeated}
}

func (t *Table) listsOf(group int) []list { return t.lists[group*t.held:][:t.held] }

// listIndex returns a held source's place among a group's lists.
func (t *Table) listIndex(source int) int {
	if t.streamed != NoSource && source > t.streamed {
		return source - 1
	}
	return source
}
