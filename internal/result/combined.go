package result

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"streamjoin/internal/ordered"
	"streamjoin/internal/printable"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// combined writes the lines that a custom join's Combine hook makes.
type combined struct {
	*Plan
	lane  *ordered.Lane
	count *Count
	hooks *join.Hooks
	tuple join.Tuple
}

func (c *combined) Emit(m *join.Matches) (err error) {
	inHook := false
	defer func() {
		if inHook {
			err = fmt.Errorf("%w, on %s", join.HookFailure(err, recover()), c.describe())
		}
	}()
	combine := c.hooks.Combine
	if combine == nil {
		combine = sideBySide
	}
	out, tuple, written := c.lane.Buffer, &c.tuple, 0
	for refs := m.Refs; len(refs) > 0; refs = refs[m.Sources:] {
		key := m.Key(refs[:m.Sources])
		tuple.Key, tuple.Tags, tuple.Records = key[:len(key):len(key)], tuple.Tags[:0], tuple.Records[:0]
		for source, ref := range refs[:m.Sources] {
			if !ref.Missing() {
				record := m.Value(source, ref)
				tuple.Tags, tuple.Records = append(tuple.Tags, c.Tags[source]), append(tuple.Records, record[:len(record):len(record)])
			}
		}
		lineAt := len(out)
		if c.Keyed {
			out = append(append(out, bytes.ReplaceAll(key, []byte{'\t'}, []byte(`\t`))...), c.Separator...)
		}
		inHook = true
		row, err := combine(out[len(out):], tuple)
		if err != nil {
			return err
		}
		switch inHook = false; {
		case len(row) == 0:
			out = out[:lineAt]
			continue
		case len(row) <= cap(out)-len(out) && &row[0] == &out[:len(out)+1][len(out)]:
			out = out[:len(out)+len(row)] // the hook wrote it in place
		default:
			out = append(out, row...)
		}
		written++
		if out = append(out, '\n'); len(out) >= ordered.BufferSize {
			if out, err = c.lane.Spill(out); err != nil {
				return err
			}
		}
	}
	if c.lane.Buffer = out; written == 0 {
		return c.lane.Err() // a hook that drops a huge product never spills, and must still be stopped
	}
	return c.count.Wrote(written)
}

func (c *combined) describe() string {
	var rows []string
	for i, record := range c.tuple.Records {
		rows = append(rows, fmt.Sprintf("the row %s of the source %s", printable.Quote(record), printable.Quote(c.tuple.Tags[i])))
	}
	return strings.Join(rows, " with ")
}

func sideBySide(row []byte, tuple *join.Tuple) ([]byte, error) {
	for _, record := range tuple.Records {
		row = append(slab.Append(row, record), '\t')
	}
	return row[:len(row)-1], nil
}

// Combined lays out a custom join, whose sources are tagged with their names.
func Combined(tables []Table, options Options) *Plan {
	p := &Plan{Options: options, Columns: make([][]int, len(tables))}
	for source, t := range tables {
		p.Tags = append(p.Tags, cmp.Or(t.Name, number(source)))
	}
	return p
}
