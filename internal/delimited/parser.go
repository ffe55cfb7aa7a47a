package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"streamjoin/internal/slab"
)

// Why a row is bad.
var (
	ErrFieldCount    = errors.New("wrong number of fields")
	ErrAfterQuote    = errors.New("text after a closing quote")
	ErrUnclosedQuote = errors.New("a quote opens here and is not closed")
	ErrLineBreak     = errors.New("a quoted field holds a line break")
)

var byteOrderMark = []byte("\xEF\xBB\xBF")

// beforeText is the end of the field before the first.
const beforeText = ^uint32(0)

// Rows are parsed rows of equal width. Their text is ready for output: fields
// have RFC quotes where they need them, and one byte between them.
type Rows struct {
	Text  []byte
	Width int
	ends  []uint32 // of each field, after beforeText

	// Requoted is where fields begin that have outer spaces, and quotes which their file lacked.
	Requoted []uint32
}

// Len returns the number of rows.
func (r *Rows) Len() int { return (len(r.ends) - 1) / r.Width }

// Bounds returns, for rows from first up to end, where each field ends in
// Text, after the end of the field before them. A field starts one byte after
// the end of the last.
func (r *Rows) Bounds(first, end int) []uint32 { return r.ends[first*r.Width : end*r.Width+1] }

// A BadRow is a row that a [Parser] could not take as it is.
type BadRow struct {
	At    int    // offset in the parsed data
	Text  []byte // without its line end; valid during the call
	Err   error
	Fatal bool // where the row ends is not known, so nothing after it can be trusted
	Short bool // it only lacks fields, or has empty ones too many
}

// An Action is what to do with a bad row.
type Action uint8

// The actions. Pad applies to short rows, and means Skip for others.
const (
	Stop Action = iota
	Skip
	Pad
)

// A Parser cuts text into rows. Each goroutine needs its own.
type Parser struct {
	Dialect
	Width      int       // fields in a row of the input
	Out        Delimiter // between the fields of the parsed text
	Extra      []string  // fields to add to every row
	OneLine    bool      // a quoted line break is an error
	Reread     bool      // the text will be parsed again, so a field drops outer spaces that new quotes would make part of its key
	KeepMarks  bool      // the text is our own, so a byte-order mark is part of a field
	OnBadRow   func(BadRow) (Action, error)
	onEveryRow func(start, end int, fault error) bool // for Split, which takes any width

	marks    []uint32
	text     []byte
	ends     []uint32
	scratch  []byte
	requoted []uint32
}

// Parse parses whole rows: data must end with a newline. It may change data,
// and the result is valid until data changes or Parse is called again.
func (p *Parser) Parse(data []byte) (Rows, error) {
	if p.isPlain(data) {
		p.marks = appendMarks(append(p.marks[:0], beforeText), data, byte(p.Delimiter), p.Newline(), false)
		if p.isRegular(data) {
			if p.Out != p.Delimiter && p.Width > 1 {
				for _, mark := range p.marks[1:] {
					data[mark] = byte(p.Out)
				}
			}
			return Rows{Text: data, Width: p.Width, ends: p.marks}, nil
		}
	}
	err := p.rewrite(data)
	return Rows{Text: p.text, Width: p.Width + len(p.Extra), ends: p.ends, Requoted: p.requoted}, err
}

// isPlain reports whether data has nothing to unquote, quote or drop, so that
// it may serve as its own parsed text.
func (p *Parser) isPlain(data []byte) bool {
	otherNewline := '\n' + '\r' - p.Newline()
	return len(p.Extra) == 0 && bytes.IndexByte(data, '"') < 0 && bytes.IndexByte(data, otherNewline) < 0 &&
		(p.Out == p.Delimiter || bytes.IndexByte(data, byte(p.Out)) < 0) && p.Out != Spaces &&
		!bytes.Contains(data, byteOrderMark)
}

// isRegular reports whether every row of plain data has the right width, and text.
func (p *Parser) isRegular(data []byte) bool {
	marks, width, newline := p.marks, p.Width, p.Newline()
	if len(marks)-1 != width*bytes.Count(data, []byte{newline}) {
		return false
	}
	for i := width; i < len(marks); i += width {
		if data[marks[i]] != newline || marks[i]-marks[i-width] == uint32(width) {
			return false
		}
	}
	if p.Delimiter == Spaces {
		for i := 1; i < len(marks); i++ {
			if marks[i]-marks[i-1] == 1 {
				return false
			}
		}
	}
	return true
}

// rewrite parses any data, copying each field to p.text as the output needs it.
func (p *Parser) rewrite(data []byte) error {
	p.marks = appendMarks(p.marks[:0], data, byte(p.Delimiter), byte(p.Out), true)
	p.text, p.ends = slab.Reuse(p.text, len(data)+slab.Slack), append(p.ends[:0], beforeText)
	p.requoted = p.requoted[:0]
	delimiter, newline, out := byte(p.Delimiter), p.Newline(), byte(p.Out)
	if p.Delimiter == OneColumn {
		delimiter = newline
	}
	simple := p.Delimiter != Spaces && p.Out != Spaces
	marks, quotes := p.marks, p.Quoting == RFC && simple
	for at, m := 0, 0; at < len(data); {
		text, ends := p.text, p.ends
		rowAt, firstField := at, len(ends)
		if data[at] == byteOrderMark[0] && !p.KeepMarks && bytes.HasPrefix(data[at:], byteOrderMark) {
			at += len(byteOrderMark)
		}
		var fault error
		for rowEnded := false; !rowEnded; m++ {
			end := int(marks[m])
			field := data[at:end]
			common := simple
			if quotes && end == at && data[end] == '"' {
				// Most quoted fields hold no marks, and so need no quotes.
				closing := int(marks[m+1])
				if field = data[at+1 : closing]; data[closing] == '"' && !hasOuterSpace(field) {
					end = closing + 1
				}
			}
			next := m + 2*min(end-int(marks[m]), 1)
			switch c := data[end]; {
			case c == delimiter || c == newline:
			case c == '\r' && data[end+1] == '\n':
				end, next = end+1, next+1
			default:
				common = false
			}
			if common {
				text, m = slab.Append(text, field), next
			} else {
				size := len(text)
				var err error
				if text, m, err = p.appendField(text, data, at, m); err != nil && !isFatal(fault) {
					fault = err
				}
				if end = int(marks[m]); len(text) == size && p.Delimiter == Spaces && data[at] != '"' {
					at, rowEnded = end+1, data[end] == newline
					continue // part of a run of spaces
				}
			}
			ends, text = append(ends, uint32(len(text))), append(text, out)
			at, rowEnded = end+1, data[end] == newline
		}
		fields := len(ends) - firstField
		regular := fault == nil && fields == p.Width && len(text)-len(p.text) > fields && len(p.Extra) == 0 && p.Out != Spaces
		p.text, p.ends = text, ends
		if regular {
			continue
		}
		if more, err := p.settleRow(data, rowAt, at, firstField, fault); !more {
			return err
		}
	}
	return nil
}

func isFatal(fault error) bool {
	return errors.Is(fault, ErrUnclosedQuote) || errors.Is(fault, ErrLineBreak)
}

// settleRow keeps, mends or drops the last row of p.text, which is data[start:end].
func (p *Parser) settleRow(data []byte, start, end, firstField int, fault error) (more bool, err error) {
	fields := len(p.ends) - firstField
	filled := fields
	for filled > 0 && p.isEmpty(firstField+filled-1) {
		filled--
	}
	if p.onEveryRow != nil {
		more = p.onEveryRow(start, end, fault)
		p.keepFields(1)
		return more, nil
	}
	blank := filled == 0 || fields == 1 && p.Width > 1 && len(bytes.TrimSpace(data[start:end])) == 0
	keep := !blank
	if fault != nil || !blank && fields != p.Width {
		bad := BadRow{At: start, Text: bytes.TrimRight(data[start:end], "\r\n"), Err: fault, Fatal: isFatal(fault)}
		if fault == nil {
			bad.Err = fmt.Errorf("%w: %d, where other rows have %d", ErrFieldCount, fields, p.Width)
			bad.Short = filled <= p.Width
		}
		action, err := p.OnBadRow(bad)
		if err != nil {
			return false, err
		}
		keep = action == Pad && bad.Short
	}
	if !keep {
		p.keepFields(firstField)
		return true, nil
	}
	p.keepFields(firstField + min(fields, p.Width))
	for range p.Width - fields {
		p.addField("")
	}
	for _, field := range p.Extra {
		p.addField(field)
	}
	return true, nil
}

func (p *Parser) field(i int) []byte { return p.text[p.ends[i-1]+1 : p.ends[i]] }

func (p *Parser) isEmpty(i int) bool { return len(p.field(i)) == 0 || string(p.field(i)) == `""` }

func (p *Parser) keepFields(n int) {
	p.ends, p.text = p.ends[:n], p.text[:p.ends[n-1]+1]
	kept, _ := slices.BinarySearch(p.requoted, uint32(len(p.text)))
	p.requoted = p.requoted[:kept]
}

func (p *Parser) addField(field string) {
	p.text = AppendField(p.text, []byte(field), p.Out)
	p.ends, p.text = append(p.ends, uint32(len(p.text))), append(p.text, byte(p.Out))
}
