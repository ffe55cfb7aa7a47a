package scan

import (
	"bytes"
	"fmt"
	"strconv"

	"streamjoin/internal/slab"
	"streamjoin/join"
)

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
