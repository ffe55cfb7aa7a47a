package scan

import (
	"bytes"

	"streamjoin/internal/delimited"
	"streamjoin/join"
)

// The tags of a self-join. Within a key, the first are crossed with the second.
const (
	ByParent = 0 // keyed by the parent; the value is the child
	ByChild  = 1 // keyed by the child; the value is the parent
)

// Edges says how rows link children to parents, and what a job wants of them.
type Edges struct {
	Child   int
	Parents []int
	Use     EdgeUse
	Reread  bool // a later round reads what is made of them

	// Rounds of a longer job read pairs of relatives that an earlier round
	// wrote. With Measured, their third column is the generations between them.
	Pairs, Measured bool
	Stride          int // for Extend
	Loops           Loops
}

// Loops says what Distinct does with pairs of someone and themselves.
type Loops uint8

// The treatments of loops.
const (
	KeepLoops Loops = iota
	DropLoops       // and count them
	OnlyLoops
)

// An EdgeUse is the records that a job makes of each edge.
type EdgeUse uint8

// The uses of an edge.
const (
	// Both gives it both tags, as the self-join does.
	Both EdgeUse = iota
	// Lower and Upper give it one tag each, to chain two different lists of pairs.
	Lower
	Upper
	// Extend is Both for measured pairs. Only those Stride apart are tagged
	// ByParent, and the others' distance grows by that much.
	Extend
	// Distinct keys it by both its ends. The value is its distance.
	Distinct
	// Named keys it by each end in turn, ByChild first, with that end as the
	// value. The two batches list the same edges in the same order.
	Named
)

// edgeRows gives each child and parent of the rows to the plan's use.
func (t *thread) edgeRows(rows *delimited.Rows, first, end int, sink join.Sink) error {
	edges, bounds := t.plan.Edges, rows.Bounds(first, end)
	n := (end - first) * len(edges.Parents)
	children, parents := t.cells[ByChild][:n], t.cells[ByParent][:n]
	for nth, column := range edges.Parents {
		for row := range end - first {
			i := row*len(edges.Parents) + nth
			children[i], parents[i] = cell(edges.Child).span(bounds[row*rows.Width:]), cell(column).span(bounds[row*rows.Width:])
		}
	}
	byParent, byChild := &t.batches[ByParent], &t.batches[ByChild]
	t.keyers[ByParent].keys(byParent, rows.Text, parents, 1)
	t.keyers[ByChild].keys(byChild, rows.Text, children, 1)
	byParent.Source, byParent.Values, byChild.Source, byChild.Values = ByParent, rows.Text, ByChild, rows.Text

	kept := 0
	for i := range n {
		up, down := &byParent.Rows[i], &byChild.Rows[i]
		if up.Key.Len == 0 || down.Key.Len == 0 {
			t.counts.Keyless++
			continue
		}
		if down.Key.Len == uint32(len("child")) && !edges.Pairs && isHeader(byChild.Key(i), byParent.Key(i)) {
			t.counts.Read--
			continue
		}
		up.Value, down.Value = children[i], parents[i]
		if edges.Measured {
			t.distances[kept] = cell(2).span(bounds[i*rows.Width:])
		}
		if kept != i {
			byParent.Rows[kept], byChild.Rows[kept] = *up, *down
		}
		kept++
	}
	t.counts.Read += int64(n)
	if byParent.Rows, byChild.Rows = byParent.Rows[:kept], byChild.Rows[:kept]; kept == 0 {
		return nil
	}
	return t.useEdges(byParent, byChild, sink)
}

// isHeader spots the header of a file that was concatenated to another.
func isHeader(child, parent []byte) bool {
	return bytes.EqualFold(child, []byte("child")) && bytes.EqualFold(parent, []byte("parent"))
}

func (t *thread) useEdges(byParent, byChild *join.Batch, sink join.Sink) error {
	if t.plan.Edges.Use == Distinct {
		return t.distinct(byParent, byChild, sink)
	}
	byParent.HashKeys()
	byChild.HashKeys()
	first, second := byParent, byChild
	switch t.plan.Edges.Use {
	case Lower:
		return sink.Write(byParent)
	case Upper:
		return sink.Write(byChild)
	case Extend:
		return t.extend(byParent, byChild, sink)
	case Named:
		for i := range byParent.Rows {
			byParent.Rows[i].Value, byChild.Rows[i].Value = byChild.Rows[i].Value, byParent.Rows[i].Value
		}
		first, second = byChild, byParent
	}
	if err := sink.Write(first); err != nil {
		return err
	}
	return sink.Write(second)
}
