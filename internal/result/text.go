package result

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"

	"streamjoin/internal/delimited"
	"streamjoin/internal/ordered"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

var errFewFields = errors.New("a shuffled row has fewer fields than its mapper announced; the shuffle is damaged")

// A Count is the number of rows that all threads have written.
type Count struct {
	atomic.Int64
	Limit int64 // after which no more are wanted; 0 for none
}

// Wrote counts n more rows, and returns [join.ErrEnough] once past the limit.
func (c *Count) Wrote(n int) error {
	if total := c.Add(int64(n)); c.Limit > 0 && total > c.Limit {
		return join.ErrEnough
	}
	return nil
}

// text writes one thread's matches as lines.
type text struct {
	*Plan
	lane   *ordered.Lane
	count  *Count
	whole  []wholeValue // the pieces, if lines are only such
	fill   []byte
	fields [][]byte
}

// Emitters returns a maker of emitters that write the plan's lines. Only a
// custom join needs hooks.
func (p *Plan) Emitters(count *Count, hooks *join.Hooks) func(*ordered.Lane) join.Emitter {
	return func(lane *ordered.Lane) join.Emitter {
		if p.Tags != nil {
			return &combined{Plan: p, lane: lane, count: count, hooks: hooks}
		}
		return &text{Plan: p, lane: lane, count: count, whole: p.wholeValues(), fill: delimited.AppendField(nil, []byte(p.Fill), delimited.Tab)}
	}
}

func (t *text) Emit(m *join.Matches) (err error) {
	out := t.lane.Buffer
	for refs := m.Refs; len(refs) > 0; {
		if t.whole != nil {
			out, refs = t.appendWhole(out, m, refs)
		}
		if len(refs) > 0 && len(out) < ordered.BufferSize {
			if out, err = t.appendLine(out, m, refs[:m.Sources]); err != nil {
				return err
			}
			refs = refs[m.Sources:]
		}
		if len(out) >= ordered.BufferSize {
			if out, err = t.lane.Spill(out); err != nil {
				return err
			}
		}
	}
	t.lane.Buffer = out
	return t.count.Wrote(m.Len())
}

// appendWhole appends lines that are only values side by side, until the buffer
// is full or a tuple needs more. It returns the tuples that are left.
func (t *text) appendWhole(out []byte, m *join.Matches, refs []join.Ref) ([]byte, []join.Ref) {
	for i := range t.whole {
		t.whole[i].values = slab.Of(m.Slabs[t.whole[i].source])
	}
	t.whole[len(t.whole)-1].step = m.Sources
	line, done := putLines(slab.Room(out[:0:min(cap(out), ordered.BufferSize+slab.Slack)]), uint(len(out)), t.whole, refs)
	return out[:line], refs[done:]
}

// A wholeValue is a piece of a line that is one source's value.
type wholeValue struct {
	source int
	values slab.View
	after  byte
	next   *wholeValue
	step   int // the references to pass after it
}

func putLines(out slab.View, at uint, pieces []wholeValue, refs []join.Ref) (end uint, done int) {
	var stride slab.Stride
	line := at
	for piece := &pieces[0]; done < len(refs); piece = piece.next {
		value := refs[done+piece.source].Value
		length := uint(value.Len)
		if length == 0 || !out.Holds(at+length) {
			break
		}
		slab.Copy(out.Field(at, length), piece.values.Field(uint(value.At), length), stride)
		out.Window(at + length)[0] = piece.after
		if at, stride, done = at+length+1, stride.After(length), done+piece.step; piece.step != 0 {
			line = at
		}
	}
	return line, done
}

func (t *text) appendLine(out []byte, m *join.Matches, tuple []join.Ref) (_ []byte, err error) {
	if t.Keyed {
		out = append(t.appendKey(out, m.Key(tuple)), t.Separator...)
	}
	unquoted := t.Dialect.Quoting == delimited.NoQuoting
	for i := range t.Pieces {
		piece := &t.Pieces[i]
		if ref := tuple[piece.Source]; ref.Missing() || piece.IsKey {
			out, err = t.appendMissing(out, piece, m, tuple)
		} else if value := m.Value(piece.Source, ref); piece.Whole && len(value) > 0 && (!unquoted || bytes.IndexByte(value, '"') < 0) {
			out = append(slab.Append(out, value), byte(t.Dialect.Delimiter))
		} else {
			out, err = t.appendFields(out, piece, value)
		}
		if err != nil {
			return nil, err
		}
	}
	out[len(out)-1] = '\n'
	return out, nil
}

// wholeValues returns the pieces, if lines are only values side by side.
func (p *Plan) wholeValues() []wholeValue {
	if p.Keyed || p.Dialect.Quoting == delimited.NoQuoting || len(p.Pieces) == 0 {
		return nil
	}
	pieces := make([]wholeValue, len(p.Pieces))
	for i, piece := range p.Pieces {
		if !piece.Whole {
			return nil
		}
		pieces[i] = wholeValue{source: piece.Source, after: byte(p.Dialect.Delimiter), next: &pieces[(i+1)%len(pieces)]}
	}
	pieces[len(pieces)-1].after = '\n'
	return pieces
}

func (t *text) appendFields(out []byte, piece *Piece, value []byte) (_ []byte, err error) {
	t.split(value, t.Arrives[piece.Source], slices.Max(piece.Fields)+1)
	for _, field := range piece.Fields {
		if field >= len(t.fields) {
			return nil, errFewFields
		}
		if out, err = t.appendField(out, t.fields[field]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// appendMissing pads a missing source, whose key columns take the tuple's key.
func (t *text) appendMissing(out []byte, piece *Piece, m *join.Matches, tuple []join.Ref) (_ []byte, err error) {
	if piece.IsKey && t.Dialect.Delimiter == delimited.Tab {
		return append(slab.Append(out, m.Key(tuple)), '\t'), nil
	}
	if parts := slices.Max(piece.KeyParts) + 1; parts > 0 {
		t.split(m.Key(tuple), delimited.Tab, parts)
	}
	for _, part := range piece.KeyParts {
		field := t.fill
		if part >= 0 {
			if field = nil; part < len(t.fields) {
				field = t.fields[part]
			}
		}
		if out, err = t.appendField(out, field); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (t *text) appendField(out, field []byte) (_ []byte, err error) {
	if len(field) == 0 && len(t.Pieces) == 1 && len(t.Pieces[0].Fields) == 1 && t.Dialect.Quoting != delimited.NoQuoting {
		out = append(out, `""`...) // a blank line would read as no row
	} else {
		out, err = t.Dialect.AppendAs(out, field)
	}
	return append(out, byte(t.Dialect.Delimiter)), err
}

func (t *text) split(value []byte, delimiter delimited.Delimiter, limit int) {
	t.fields = t.fields[:0]
	for more := true; more && len(t.fields) < limit; {
		var field []byte
		field, value, more = delimited.CutField(value, delimiter)
		t.fields = append(t.fields, field)
	}
}

// appendKey writes a key before its row. Commas part a composite key, since
// Hadoop takes the first tab for the key's end.
func (*Plan) appendKey(out, key []byte) []byte {
	if bytes.IndexByte(key, '\t') < 0 {
		return slab.Append(out, key)
	}
	comma := delimited.Dialect{Delimiter: delimited.Comma, Quoting: delimited.RFC}
	for more := true; more; {
		var part []byte
		part, key, more = delimited.CutField(key, delimited.Tab)
		out, _ = comma.AppendAs(out, bytes.ReplaceAll(part, []byte{'\t'}, []byte(`\t`))) // only unquoted dialects fail
		out = append(out, ',')
	}
	return out[:len(out)-1]
}
