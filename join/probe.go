package join

import (
	"errors"

	"streamjoin/internal/slab"
)

// ErrEnough is what an [Emitter] returns to get no more matches. The join goes
// on counting, so its statistics are whole.
var ErrEnough = errors.New("enough matches")

// An Emitter turns matches into results: text, or calls of a hook.
type Emitter interface {
	Emit(*Matches) error
}

// A Prober streams rows past a table. Each goroutine needs its own.
type Prober struct {
	Emitter Emitter // nil only counts
	Stats   Stats

	table   *Table
	hits    []int64 // streamed rows for no group, and then for each
	found   [BatchRows]entry
	matches Matches
	tuple   []Ref
	rows    []int64
	touched uint64 // keeps early loads from being optimised away
}

// Reset points the prober at a filled table. Its statistics carry on.
func (p *Prober) Reset(t *Table) {
	p.table = t
	p.hits = slab.Reuse(p.hits, t.groups+1)[:t.groups+1]
	clear(p.hits)
	sources := t.spec.Sources
	if len(p.tuple) != sources {
		p.tuple, p.rows = make([]Ref, sources), make([]int64, sources)
		p.matches = Matches{Sources: sources, Refs: make([]Ref, 0, sources*matchesPerEmit), Slabs: make([][]byte, sources)}
	}
	p.matches.table = t
	for source := range p.matches.Slabs {
		p.matches.Slabs[source] = t.entries
	}
	p.Stats.grow(sources)
}

// Write joins a batch of the streamed source with the table.
func (p *Prober) Write(b *Batch) error {
	t := p.table
	found := p.lookUp(b)
	p.count(b, found)
	if p.Emitter == nil || !t.spec.Shown().Has(t.streamed) {
		return nil
	}
	p.matches.batch, p.matches.Slabs[t.streamed] = b, slab.Padded(b.Values)
	keepAlone := t.spec.Keeps(Only(t.streamed))
	if t.spec.Sources == 2 && t.spec.Shown() == t.spec.all() {
		for i := 0; i < len(found) && p.Emitter != nil; {
			i = p.pair(b.Rows, found, i, keepAlone)
			if err := p.unlessEnough(p.emit()); err != nil {
				return err
			}
		}
		return nil
	}
	for i, first := range found {
		var lists []list
		if first != 0 && t.spec.Kind != Anti {
			lists = t.listsOf(t.entries.group(first))
		} else if first != 0 || !keepAlone {
			continue
		}
		if err := p.cross(Ref{b.Rows[i].Value, uint32(i + 1)}, lists); err != nil {
			return p.unlessEnough(err)
		}
	}
	return p.unlessEnough(p.emit())
}

// Groups returns each row's group in the table, or -1, in the memory of groups.
func (p *Prober) Groups(b *Batch, groups []int32) []int32 {
	groups = groups[:0]
	for _, first := range p.lookUp(b) {
		groups = append(groups, int32(p.table.entries.group(first)))
	}
	return groups
}

// lookUp finds each row's first entry.
func (p *Prober) lookUp(b *Batch) []entry {
	found := p.found[:len(b.Rows)]
	p.touched += p.table.findAll(b, found)
	return found
}

func (p *Prober) count(b *Batch, found []entry) {
	t, hits := p.table, p.hits
	hits[0] = 0
	var keyed int64
	for i, first := range found {
		hits[t.entries.group(first)+1]++
		keyed += int64(min(b.Rows[i].Key.Len, 1))
	}
	counts := &p.Stats.Sources[t.streamed]
	counts.Unmatched += hits[0] - (int64(len(found)) - keyed)
	if t.spec.Keeps(Only(t.streamed)) {
		p.Stats.addResults(hits[0])
	}
	for i := 0; hits[0] > 0 && len(counts.Samples) < sampleKeys && i < len(found); i++ {
		if found[i] == 0 && b.Rows[i].Key.Len > 0 {
			counts.sample(b.Key(i))
		}
	}
}

// pair is cross for two shown sources. It never reads the group's lists, which
// would be one more cache miss a row. It starts at row i, and returns the row
// to go on with when the matches are full.
func (p *Prober) pair(rows []Row, found []entry, i int, keepAlone bool) int {
	entries, streamed := p.table.entries, p.table.streamed&1
	refs, n := p.matches.Refs[:cap(p.matches.Refs)], 0
rows:
	for ; i < len(found); i++ {
		for held := found[i]; held != 0 || keepAlone; {
			if n+2 > len(refs) {
				found[i] = held
				break rows
			}
			pair := (*[2]Ref)(refs[n : n+2 : n+2])
			pair[streamed], pair[1-streamed] = Ref{rows[i].Value, uint32(i + 1)}, entries.ref(held)
			if n, held = n+2, entries.next(held); held == 0 {
				break
			}
		}
	}
	p.matches.Refs = refs[:n]
	return i
}

// cross adds every combination of a streamed row, if any, with one row from
// each list, provided that the join keeps them. The last source varies fastest.
func (p *Prober) cross(streamed Ref, lists []list) error {
	t, tuple := p.table, p.tuple
	shown := t.spec.Shown()
	var present SourceSet
	for source := range tuple {
		ref := streamed
		if source != t.streamed {
			if ref = (Ref{}); lists != nil {
				ref = t.entries.ref(lists[t.listIndex(source)].first)
			}
		}
		if !ref.Missing() {
			present |= Only(source)
		}
		if tuple[source] = ref; !shown.Has(source) {
			tuple[source] = Ref{}
		}
	}
	if !t.spec.Keeps(present) {
		return nil
	}
	for more := true; more; {
		if err := p.add(tuple...); err != nil {
			return err
		}
		more = false
		for source := len(tuple) - 1; source >= 0 && !more; source-- {
			if source == t.streamed || tuple[source].Missing() {
				continue
			}
			next := t.entries.next(entry(tuple[source].row))
			if more = next != 0; !more {
				next = lists[t.listIndex(source)].first
			}
			tuple[source] = t.entries.ref(next)
		}
	}
	return nil
}

// Finish settles the groups from first up to end, once all of probers have
// seen their last row. It counts their rows, and emits the results that hold
// no streamed row.
func (p *Prober) Finish(probers []*Prober, first, end int) error {
	t := p.table
	streamedShown := t.spec.Shown().Has(t.streamed)
	for group := first; group < end; group++ {
		var hits int64
		for _, other := range probers {
			hits += other.hits[group+1]
		}
		lists := t.listsOf(group)
		for source := range p.rows {
			if source == t.streamed {
				p.rows[source] = hits
			} else {
				p.rows[source] = int64(lists[t.listIndex(source)].rows)
			}
		}
		results, notable := p.Stats.count(&t.spec, p.rows)
		if notable {
			p.Stats.note(&t.spec, t.Key(group), p.rows, results)
		}
		if results == 0 || p.Emitter == nil || hits > 0 && streamedShown {
			continue
		}
		var err error
		if len(p.tuple) == 1 && results == 1 && t.held == 1 {
			err = p.add(t.entries.ref(lists[0].first)) // there is nothing to cross
		} else {
			err = p.cross(Ref{row: uint32(min(hits, 1))}, lists)
		}
		if err := p.unlessEnough(err); err != nil {
			return err
		}
	}
	return p.unlessEnough(p.emit())
}

func (p *Prober) add(tuple ...Ref) error {
	m := &p.matches
	for _, ref := range tuple { //nolint:staticcheck // tuples are too short to be worth a call to copy
		m.Refs = append(m.Refs, ref)
	}
	if len(m.Refs) == cap(m.Refs) {
		return p.emit()
	}
	return nil
}

func (p *Prober) emit() error {
	if len(p.matches.Refs) == 0 {
		return nil
	}
	err := p.Emitter.Emit(&p.matches)
	p.matches.Refs = p.matches.Refs[:0]
	return err
}

func (p *Prober) unlessEnough(err error) error {
	if err != nil && errors.Is(err, ErrEnough) {
		p.Emitter = nil
		return nil
	}
	return err
}
