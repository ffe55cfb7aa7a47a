package scan

import (
	"streamjoin/internal/delimited"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// A run is neighbouring columns, from first up to end.
type run struct{ first, end int }

// span returns where a run lies in the text, in the row whose bounds begin at row.
func (r run) span(bounds []uint32, row int) join.Span {
	at := bounds[row+r.first] + 1
	return join.Span{At: at, Len: bounds[row+r.end] - at}
}

// spans sets every step-th of spans to the run's, in one row after another.
//
//go:noinline
func (r run) spans(spans []join.Span, step int, bounds []uint32, width int) {
	for i, row := 0, 0; i < len(spans); i, row = i+step, row+width {
		spans[i] = r.span(bounds, row)
	}
}

// setValues gives rows the run as their value, and counts those without a key.
//
//go:noinline
func (r run) setValues(rows []join.Row, bounds []uint32, width int) (keyless int) {
	for i := range rows {
		rows[i].Value = r.span(bounds, i*width)
		keyless += isZero(rows[i].Key.Len)
	}
	return keyless
}

func cell(column int) run { return run{column, column + 1} }

func runsOf(columns []int) (runs []run) {
	for _, column := range columns {
		if last := len(runs) - 1; last >= 0 && runs[last].end == column {
			runs[last].end++
		} else {
			runs = append(runs, cell(column))
		}
	}
	return runs
}

// tableRows tags each row with its source.
func (t *thread) tableRows(rows *delimited.Rows, first, end int, sink join.Sink) error {
	plan, b := t.plan, &t.batches[0]
	bounds, width, parts := rows.Bounds(first, end), rows.Width, len(plan.Key)
	cells := t.cells[0][:(end-first)*parts]
	for part, column := range plan.Key {
		cell(column).spans(cells[part:], parts, bounds, width)
	}
	b.Source = plan.Source
	t.keyers[0].keys(b, rows.Text, cells, parts)
	b.HashKeys()

	keyless := 0
	if len(t.runs) == 1 {
		b.Values, keyless = rows.Text, t.runs[0].setValues(b.Rows, bounds, width)
	} else {
		values := t.values[:0]
		for i := range b.Rows {
			at := len(values)
			for _, run := range t.runs {
				values = append(slab.Append(values, run.span(bounds, i*width).In(rows.Text)), byte(plan.Out))
			}
			b.Rows[i].Value = join.Span{At: uint32(at), Len: uint32(max(len(values)-at-1, 0))}
			keyless += isZero(b.Rows[i].Key.Len)
		}
		b.Values, t.values = values, values
	}
	t.counts.Read += int64(len(b.Rows))
	t.counts.Keyless += int64(keyless)
	if keyless > 0 && !plan.KeepKeyless {
		kept := b.Rows[:0]
		for _, row := range b.Rows {
			if row.Key.Len > 0 {
				kept = append(kept, row)
			}
		}
		b.Rows = kept
	}
	return sink.Write(b)
}

func isZero(n uint32) int {
	if n == 0 {
		return 1
	}
	return 0
}
