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
		cell(edges.Child).spans(children[nth:], len(edges.Parents), bounds, rows.Width)
		cell(column).spans(parents[nth:], len(edges.Parents), bounds, rows.Width)
	}
	if edges.Measured {
		cell(2).spans(t.distances[:n], 1, bounds, rows.Width)
	}
	byParent, byChild := &t.batches[ByParent], &t.batches[ByChild]
	t.keyers[ByParent].keys(byParent, rows.Text, parents, 1)
	t.keyers[ByChild].keys(byChild, rows.Text, children, 1)
	byParent.Source, byParent.Values, byChild.Source, byChild.Values = ByParent, rows.Text, ByChild, rows.Text

	t.counts.Read += int64(n)
	if !setEnds(byParent.Rows, byChild.Rows, children, parents) {
		t.sift(byParent, byChild)
	}
	if len(byChild.Rows) == 0 {
		return nil
	}
	return t.useEdges(byParent, byChild, sink)
}

// setEnds gives each row the edge's other end as its value. It reports whether
// the lengths of the keys show that all are edges.
//
//go:noinline
func setEnds(byParent, byChild []join.Row, children, parents []join.Span) (allEdges bool) {
	const headerLengths = uint64(len("child"))<<32 | uint64(len("parent"))
	byParent, byChild, parents = byParent[:len(children)], byChild[:len(children)], parents[:len(children)]
	allEdges = true
	for i, child := range children {
		up, down := &byParent[i], &byChild[i]
		up.Value, down.Value = child, parents[i]
		if up.Key.Len == 0 || down.Key.Len == 0 || uint64(down.Key.Len)<<32|uint64(up.Key.Len) == headerLengths {
			allEdges = false
		}
	}
	return allEdges
}

// sift drops the rows that are no edges.
func (t *thread) sift(byParent, byChild *join.Batch) {
	kept := 0
	for i := range byChild.Rows {
		switch child, parent := byChild.Key(i), byParent.Key(i); {
		case len(child) == 0 || len(parent) == 0:
			t.counts.Keyless++
		case len(child) == len("child") && !t.plan.Edges.Pairs && isHeader(child, parent):
			t.counts.Read--
		default:
			byParent.Rows[kept], byChild.Rows[kept], t.distances[kept] = byParent.Rows[i], byChild.Rows[i], t.distances[i]
			kept++
		}
	}
	byParent.Rows, byChild.Rows = byParent.Rows[:kept], byChild.Rows[:kept]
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
