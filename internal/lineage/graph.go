package lineage

import (
	"streamjoin/internal/delimited"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// A person is numbered in the order in which people first appear.
type person = int32

// A graph is people and their parents.
type graph struct {
	names   []byte // each as the result writes it, with a delimiter after it
	people  []node // ends with one that is nobody
	parents []person
}

// A node says where a person's name and parents begin. They end where the next person's do.
type node struct{ name, parents uint32 }

func (g *graph) size() int { return len(g.people) - 1 }

func (g *graph) name(p person) []byte { return g.names[g.people[p].name:g.people[p+1].name] }

func (g *graph) parentsOf(p person) []person {
	return g.parents[g.people[p].parents:g.people[p+1].parents]
}

// graphMemory returns the most that it takes to load edges and to walk them.
func graphMemory(ends join.Size, threads int) int64 {
	const perEnd, perWalker = 4 + 8 + 2, 8
	return ends.InTable(1, 0) + ends.Bytes + ends.Rows*int64(perEnd+threads*perWalker)
}

// A loader builds a graph from batches of children, each followed by their parents.
type loader struct {
	graph
	dialect delimited.Dialect
	table   join.Table
	prober  join.Prober
	keys    join.Batch
	found   []person
	ends    [2][]person // by Batch.Source
}

func newLoader(ends join.Size, dialect delimited.Dialect) *loader {
	l := &loader{dialect: dialect}
	l.table.Reset(least, join.NoSource, ends)
	l.prober.Reset(&l.table)
	l.names, l.people = slab.Make[byte](int(ends.Bytes) + slab.Slack)[:0], slab.Make[node](int(ends.Rows) + 1)[:0]
	for end := range l.ends {
		l.ends[end] = slab.Make[person](int(ends.Rows / 2))[:0]
	}
	return l
}

// Write implements [join.Sink].
func (l *loader) Write(b *join.Batch) (err error) {
	l.keys.Keys, l.keys.Rows = b.Keys, append(l.keys.Rows[:0], b.Rows...)
	for i := range l.keys.Rows {
		l.keys.Rows[i].Value = join.Span{}
	}
	if err := l.table.Write(&l.keys); err != nil {
		return err
	}
	l.found = l.prober.Groups(b, l.found)
	for i, p := range l.found {
		if int(p) < len(l.people) {
			continue
		}
		l.people = append(l.people, node{name: uint32(len(l.names))})
		if l.names, err = l.dialect.AppendAs(l.names, b.Value(i)); err != nil {
			return err
		}
		l.names = append(l.names, byte(l.dialect.Delimiter))
	}
	l.ends[b.Source] = append(l.ends[b.Source], l.found...)
	return nil
}

// finish sorts the edges by child, by counting.
func (l *loader) finish(children, parents []person) *graph {
	g := l.graph
	g.people, g.parents = append(g.people, node{name: uint32(len(g.names))}), make([]person, len(parents))
	for _, child := range children {
		g.people[child].parents++
	}
	for p := 1; p < len(g.people); p++ {
		g.people[p].parents += g.people[p-1].parents
	}
	for i := len(children) - 1; i >= 0; i-- {
		at := &g.people[children[i]].parents
		*at--
		g.parents[*at] = parents[i]
	}
	return &g
}
