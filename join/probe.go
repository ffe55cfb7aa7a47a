package join

import (
	"errors"

	"streamjoin/internal/slab"
)

const cacheLine = 64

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
	hits    []int64 // streamed rows for each group
	found   [BatchRows]entry
	matches Matches
	tuple   []Ref
	rows    []int64
	touched uint64 // keeps early loads from being optimised away
}

// Reset points the prober at a filled table. Its statistics carry on.
func (p *Prober) Reset(t *Table) {
	p.table = t
	p.hits = slab.Reuse(p.hits, t.groups)[:t.groups]
	clear(p.hits)
	sources := t.spec.Sources
	if len(p.tuple) != sources {
		p.tuple, p.rows = make([]Ref, sources), make([]int64, sources)
		p.matches.Refs = make([]Ref, 0, sources*matchesPerEmit)
	}
	p.matches.Sources, p.matches.streamed, p.matches.entries = sources, t.streamed, t.entries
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
	p.matches.batch = b
	keepAlone := t.spec.Keeps(Only(t.streamed))
	pairs := t.spec.Sources == 2 && t.spec.Shown() == t.spec.all()
	for i, first := range found {
		var err error
		switch {
		case first == 0 && !keepAlone:
		case pairs:
			err = p.pair(Ref(i+1), first)
		case first == 0:
			err = p.cross(Ref(i+1), nil)
		default:
			err = p.cross(Ref(i+1), t.listsOf(t.entries.group(first)))
		}
		if err != nil {
			return p.unlessEnough(err)
		}
	}
	return p.unlessEnough(p.emit())
}

// Groups returns each row's group in the table, or -1, in the memory of groups.
func (p *Prober) Groups(b *Batch, groups []int32) []int32 {
	groups = groups[:0]
	for _, first := range p.lookUp(b) {
		group := -1
		if first != 0 {
			group = p.table.entries.group(first)
		}
		groups = append(groups, int32(group))
	}
	return groups
}

// lookUp finds each row's first entry. Row by row, every lookup in a large
// table would wait for two cache misses in turn; here each step runs over the
// whole batch, so that its misses overlap.
func (p *Prober) lookUp(b *Batch) []entry {
	t, rows := p.table, b.Rows
	found := p.found[:len(rows)]
	if t.large {
		var touched uint64
		for i := range rows {
			touched += t.slots[t.home(rows[i].Hash)]
		}
		for i := range rows {
			hash := rows[i].Hash
			slot := t.home(hash)
			for t.slots[slot] != 0 && (t.slots[slot]^hash)>>32 != 0 {
				slot = t.after(slot)
			}
			found[i] = entry(t.slots[slot])
		}
		entries := t.entries[:cap(t.entries)]
		for _, e := range found {
			touched += uint64(entries[e]) + uint64(entries[min(int(e)+cacheLine, len(entries)-1)])
		}
		p.touched = touched
	}
	for i := range rows {
		found[i], _ = t.find(rows[i].Hash, b.Key(i))
	}
	return found
}

func (p *Prober) count(b *Batch, found []entry) {
	t := p.table
	var alone, keyless int64
	for i, first := range found {
		switch {
		case first != 0:
			p.hits[t.entries.group(first)]++
		case b.Rows[i].Key.Len == 0:
			keyless++
		default:
			alone++
			p.Stats.Sources[t.streamed].sample(b.Key(i))
		}
	}
	p.Stats.Sources[t.streamed].Unmatched += alone
	if t.spec.Keeps(Only(t.streamed)) {
		p.Stats.addResults(alone + keyless)
	}
}

// pair is cross for two shown sources. It never reads the group's lists,
// which would be one more cache miss a row.
func (p *Prober) pair(streamed Ref, held entry) error {
	m := &p.matches
	for {
		if m.streamed == 0 {
			m.Refs = append(m.Refs, streamed, Ref(held))
		} else {
			m.Refs = append(m.Refs, Ref(held), streamed)
		}
		if len(m.Refs) == cap(m.Refs) {
			if err := p.emit(); err != nil {
				return err
			}
		}
		if held = m.entries.next(held); held == 0 {
			return nil
		}
	}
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
			if ref = Missing; lists != nil {
				ref = Ref(lists[t.listIndex(source)].first)
			}
		}
		if ref != Missing {
			present |= Only(source)
		}
		if tuple[source] = ref; !shown.Has(source) {
			tuple[source] = Missing
		}
	}
	if !t.spec.Keeps(present) {
		return nil
	}
	for more := true; more; {
		m := &p.matches
		for _, ref := range tuple { //nolint:staticcheck // a tuple is too short to be worth a call to memmove
			m.Refs = append(m.Refs, ref)
		}
		if len(m.Refs) == cap(m.Refs) {
			if err := p.emit(); err != nil {
				return err
			}
		}
		more = false
		for source := len(tuple) - 1; source >= 0 && !more; source-- {
			if source == t.streamed || tuple[source] == Missing {
				continue
			}
			next := t.entries.next(entry(tuple[source]))
			if more = next != 0; !more {
				next = lists[t.listIndex(source)].first
			}
			tuple[source] = Ref(next)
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
			hits += other.hits[group]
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
		if err := p.unlessEnough(p.cross(Ref(min(hits, 1)), lists)); err != nil {
			return err
		}
	}
	return p.unlessEnough(p.emit())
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
