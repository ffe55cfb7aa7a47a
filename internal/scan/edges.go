package scan

import (
	"bytes"
	"fmt"
	"strconv"

	"streamjoin/internal/delimited"
	"streamjoin/internal/slab"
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

func (t *thread) distance(text []byte, i int) (int, error) {
	if !t.plan.Edges.Measured {
		return 1, nil
	}
	distance, err := strconv.Atoi(string(t.distances[i].In(text)))
	if err != nil {
		return 0, fmt.Errorf("an earlier round's result is damaged: %w", err)
	}
	return distance, nil
}

func (t *thread) extend(byParent, byChild *join.Batch, sink join.Sink) error {
	stride, text := t.plan.Edges.Stride, byChild.Values
	values, lower := t.values[:0], byParent.Rows[:0]
	for i := range byChild.Rows {
		distance, err := t.distance(text, i)
		if err != nil {
			return err
		}
		if distance == stride {
			lower = append(lower, byParent.Rows[i])
		}
		at := len(values)
		values = append(append(values, byChild.Value(i)...), byte(t.plan.Out))
		values = strconv.AppendInt(values, int64(stride+distance), 10)
		byChild.Rows[i].Value = join.Span{At: uint32(at), Len: uint32(len(values) - at)}
	}
	byParent.Rows, byChild.Values, t.values = lower, values, values
	if err := sink.Write(byParent); err != nil {
		return err
	}
	return sink.Write(byChild)
}

func (t *thread) distinct(byParent, byChild *join.Batch, sink join.Sink) error {
	edges, text, pairs := t.plan.Edges, byChild.Values, &t.built
	keys, rows := pairs.Keys[:0], pairs.Rows[:0]
	inPlace := &byChild.Keys[0] == &text[0] && &byParent.Keys[0] == &text[0] // so keys are as written
	if pairs.Values = text; !edges.Measured {
		pairs.Values = []byte("1")
	}
	for i := range byChild.Rows {
		child, parent := byChild.Key(i), byParent.Key(i)
		if edges.Loops != KeepLoops && bytes.Equal(child, parent) != (edges.Loops == OnlyLoops) {
			t.counts.Dropped++
			continue
		}
		at := len(keys)
		keys = slab.Append(append(slab.Append(keys, child), '\t'), parent)
		row := join.Row{Key: join.Span{At: uint32(at), Len: uint32(len(keys) - at)}, Value: join.Span{Len: 1}}
		if edges.Measured {
			row.Value = t.distances[i]
		}
		if below, above := byParent.Value(i), byChild.Value(i); !inPlace && (!bytes.Equal(child, below) || !bytes.Equal(parent, above)) {
			keys = append(append(append(keys, below...), '\t'), above...)
			row.Written = uint32(len(below) + 1 + len(above))
		}
		rows = append(rows, row)
	}
	pairs.Keys, pairs.Rows = keys, rows
	pairs.HashKeys()
	return sink.Write(pairs)
}
