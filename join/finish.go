package join

import "slices"

// classBits is the size of a class's number, which its sources share.
const classBits = 8

// A class is the keys that have the same few rows in each source. Most keys
// fall into a handful of classes, so after a class's first keys, which serve as
// examples, the others are counted all at once.
type class struct {
	counted, others int64
	example         int // a group
	emits           bool
}

// Finish settles the groups from first up to end, once all of probers have
// seen their last row. It counts their rows, and emits the results that hold
// no streamed row.
func (p *Prober) Finish(probers []*Prober, first, end int) error {
	t := p.table
	clear(p.classes[:])
	for ; first < end; first += BatchRows {
		numbers := p.numbers[:min(BatchRows, end-first)]
		p.classify(probers, first, numbers)
		for i, number := range numbers {
			c := &p.classes[number]
			if c.counted == sampleKeys {
				c.others++
			} else {
				p.countGroup(probers, first+i, c)
			}
			if !c.emits || p.Emitter == nil {
				continue
			}
			// A streamed row is not shown here; the reference says only whether there is one.
			if err := p.unlessEnough(p.cross(Ref{row: uint32(min(p.streamedRows[i], 1))}, t.listsOf(first+i))); err != nil {
				return err
			}
		}
	}
	for i := range p.classes {
		if c := &p.classes[i]; c.others > 0 {
			p.Stats.count(&t.spec, p.rowsOf(probers, c.example), c.others)
		}
	}
	return p.unlessEnough(p.emit())
}

// many is the number of rows in a source from which on classes no longer tell keys apart.
func (t *Table) many() (rows uint32, bits int) {
	bits = classBits / t.spec.Sources
	return 1<<bits - 1, bits
}

// classify gives the groups from first on the numbers of their classes.
func (p *Prober) classify(probers []*Prober, first int, numbers []uint8) {
	t := p.table
	many, bits := t.many()
	streamedRows := p.streamedRows[:len(numbers)]
	clear(streamedRows)
	for _, other := range probers {
		for i, hits := range other.hits[first+1:][:len(numbers)] {
			streamedRows[i] += hits
		}
	}
	for i, rows := range streamedRows {
		numbers[i] = uint8(min(rows, int64(many)))
	}
	lists, held := t.lists[first*t.held:], t.held
	for index := range held {
		for i := range numbers {
			numbers[i] = numbers[i]<<bits | uint8(min(lists[i*held+index].rows, many))
		}
	}
}

// countGroup counts one key by itself.
func (p *Prober) countGroup(probers []*Prober, group int, c *class) {
	t, rows := p.table, p.rowsOf(probers, group)
	results, notable := p.Stats.count(&t.spec, rows, 1)
	if notable {
		p.Stats.note(&t.spec, t.Key(group), rows, results)
	}
	emitted := t.spec.Shown().Has(t.streamed) && rows[t.streamed] > 0 // as its rows streamed past
	c.example, c.emits = group, results > 0 && !emitted
	if many, _ := t.many(); slices.Max(rows) < int64(many) {
		c.counted++
	}
}

// rowsOf returns a group's rows in each source, valid until the next call.
func (p *Prober) rowsOf(probers []*Prober, group int) []int64 {
	t := p.table
	for source := range p.rows {
		if source != t.streamed {
			p.rows[source] = int64(t.listsOf(group)[t.listIndex(source)].rows)
			continue
		}
		p.rows[source] = 0
		for _, other := range probers {
			p.rows[source] += other.hits[group+1]
		}
	}
	return p.rows
}
