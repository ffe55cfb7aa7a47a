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

	// For Finish.
	rows         []int64
	streamedRows [BatchRows]int64
	numbers      [BatchRows]uint8
	classes      [1 << classBits]class
}

// Reset points the prober at a filled table. Its statistics carry on.
func (p *Prober) Reset(t *Table) {
	p.table = t
	p.hits = slab.Zeros(p.hits, t.groups+1)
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
		if t.rows > t.groups {
			touchLists(t.entries.view(), found)
		}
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
			lists = t.listsOf(int(t.entries.header(first).group()) - 1)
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
		groups = append(groups, int32(p.table.entries.header(first).group())-1)
	}
	return groups
}

// lookUp finds each row's first entry.
func (p *Prober) lookUp(b *Batch) []entry {
	found := p.found[:len(b.Rows)]
	p.table.findAll(b, found)
	return found
}

func (p *Prober) count(b *Batch, found []entry) {
	t, hits := p.table, p.hits
	hits[0] = 0
	keyless := countHits(t.entries.view(), found, b.Rows, hits)
	counts := &p.Stats.Sources[t.streamed]
	counts.Unmatched += hits[0] - keyless
	if t.spec.Keeps(Only(t.streamed)) {
		p.Stats.addResults(hits[0])
	}
	for i := 0; hits[0] > 0 && len(counts.Samples) < sampleKeys && i < len(found); i++ {
		if found[i] == 0 && b.Rows[i].Key.Len > 0 {
			counts.sample(b.Key(i))
		}
	}
}

func countHits(s slab.View, found []entry, rows []Row, hits []int64) (keyless int64) {
	rows = rows[:len(found)]
	for i, first := range found {
		hits[first.in(s).group()]++
		if rows[i].Key.Len == 0 {
			keyless++
		}
	}
	return keyless
}

// pair is cross for two shown sources. It never reads the group's lists, which
// would be one more cache miss a row. It starts at row i, and returns the row
// to go on with when the matches are full.
func (p *Prober) pair(rows []Row, found []entry, i int, keepAlone bool) int {
	s, streamed := p.table.entries.view(), p.table.streamed&1
	refs, n := p.matches.Refs[:cap(p.matches.Refs)], 0
	ours, theirs := refs[streamed:], refs[1-streamed:]
	ours, theirs, rows = ours[:len(refs)-1], theirs[:len(refs)-1], rows[:len(found)]
	var alone entry
	if keepAlone {
		alone = 1
	}
rows:
	for ; i < len(found); i++ {
		// A row without a partner is written too, and then written over, which saves a branch.
		for held := found[i]; ; {
			if uint(n) >= uint(len(ours)) {
				found[i] = held
				break rows
			}
			h := held.in(s)
			ours[n], theirs[n] = Ref{rows[i].Value, uint32(i + 1)}, h.ref(held)
			if n, held = n+2*int(min(held|alone, 1)), h.next(); held == 0 {
				break
			}
		}
	}
	p.matches.Refs = refs[:n]
	return i
}

// touchLists brings the next few entries of each list into the cache.
//
//go:noinline
func touchLists(s slab.View, found []entry) (sum entry) {
	for _, first := range found {
		sum += first.in(s).next().in(s).next().in(s).next()
	}
	return sum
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
			next := t.entries.header(entry(tuple[source].row)).next()
			if more = next != 0; !more {
				next = lists[t.listIndex(source)].first
			}
			tuple[source] = t.entries.ref(next)
		}
	}
	return nil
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
