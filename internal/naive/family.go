package naive

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Family is a table whose Key is the child's column and then the parents'.
type Family struct {
	Rules
	Table
}

// Family returns a few people, with repeated edges and perhaps with cycles.
func (r *Rand) Family() *Family {
	f := &Family{Rules: Rules{IgnoreCase: r.OneIn(3), IgnoreZeros: r.OneIn(4)}, Table: r.table(2 + r.IntN(2))}
	f.Key = r.Perm(f.Width)[:Pick(r, 2, f.Width)]
	people := make([][]string, 2+r.IntN(24))
	for i, family := range r.Perm(len(people) + len(keyFamilies))[:len(people)] {
		if people[i] = []string{"p" + strconv.Itoa(i)}; family < len(keyFamilies) {
			people[i] = keyFamilies[family]
		}
	}
	reach := Pick(r, 1, 3, len(people))
	backwards := Pick(r, 0, 0, 1, reach)
	for range r.IntN(3 * len(people)) {
		child := r.IntN(len(people))
		names := []string{Pick(r, people[child]...)}
		for range f.Key[1:] {
			name := ""
			if parent := child + 1 - 2*backwards + r.IntN(reach+2*backwards); parent >= 0 && parent < len(people) {
				name = Pick(r, people[parent]...)
			}
			names = append(names, name)
		}
		r.addRow(&f.Table, names, 0)
	}
	return f
}

type edge struct {
	child, parent string // as they match
	written       [2]string
}

func (f *Family) edges() (edges []edge, keyless int64) {
	for _, row := range f.Rows {
		cells := f.keyCells(row)
		for _, parent := range cells[1:] {
			e := edge{f.key(f.Null, cells[0]), f.key(f.Null, parent), [2]string{cells[0].Text, parent.Text}}
			if e.child == "" || e.parent == "" {
				keyless++
			} else {
				edges = append(edges, e)
			}
		}
	}
	return edges, keyless
}

// Grandparents returns a pair for each route, in the order of the grandchildren's rows.
func (f *Family) Grandparents() (pairs [][]string, counts Counts) {
	edges, keyless := f.edges()
	counts.Read, counts.EmptyKey = keyless, keyless
	for _, lower := range edges {
		before := len(pairs)
		for _, upper := range edges {
			if lower.parent == upper.child {
				pairs = append(pairs, []string{lower.written[0], upper.written[1]})
			}
		}
		counts.add(false, len(pairs) > before)
	}
	return pairs, counts
}

// Name returns what all spellings of a person in a result have in common.
// Names that differ by quoted spaces share it too, though they are two people.
func (f *Family) Name(text string) string { return f.Fold(strings.Trim(text, " ")) }

// generations returns, for each n up to depth, the pairs that a route of n edges links.
func (f *Family) generations(depth int) (linked []map[[2]string]bool, names map[string]string) {
	edges, _ := f.edges()
	names, linked = map[string]string{}, []map[[2]string]bool{{}}
	for _, e := range edges {
		names[e.child], names[e.parent] = f.Name(e.written[0]), f.Name(e.written[1])
		linked[0][[2]string{e.child, e.child}] = true
	}
	for n := range depth {
		next := map[[2]string]bool{}
		for pair := range linked[n] {
			for _, e := range edges {
				if e.child == pair[1] {
					next[[2]string{pair[0], e.parent}] = true
				}
			}
		}
		linked = append(linked, next)
	}
	return linked, names
}

// Apart returns each pair that a route of exactly depth edges links, by Name.
func (f *Family) Apart(depth int) (pairs [][]string) {
	linked, names := f.generations(depth)
	for pair := range linked[depth] {
		pairs = append(pairs, []string{names[pair[0]], names[pair[1]]})
	}
	return pairs
}

// Ancestors returns each descendant, ancestor and least distance, and the people on cycles, by Name.
func (f *Family) Ancestors() (rows [][]string, onCycles []string) {
	_, names := f.generations(0)
	linked, _ := f.generations(len(names))
	least := map[[2]string]int{}
	for n, pairs := range slices.Backward(linked[1:]) {
		for pair := range maps.Keys(pairs) {
			least[pair] = n + 1
		}
	}
	for pair, n := range least {
		if pair[0] == pair[1] {
			onCycles = append(onCycles, names[pair[0]])
		} else {
			rows = append(rows, []string{names[pair[0]], names[pair[1]], strconv.Itoa(n)})
		}
	}
	return rows, onCycles
}
