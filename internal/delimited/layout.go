package delimited

import (
	"bytes"
	"cmp"
	"errors"
)

// A HeaderRule says when a first row is a header.
type HeaderRule uint8

// The header rules.
const (
	HeaderIfEvident HeaderRule = iota // or if it holds Hints.Names or Hints.Known
	HeaderIfKnown                     // only if it holds Hints.Names or Hints.Known
	HeaderAlways                      // in every file
	HeaderNever
)

// Hints are what the user has said about a source, and the job knows.
type Hints struct {
	Dialect
	Otherwise Delimiter // when none is found: Spaces or OneColumn
	Header    HeaderRule
	Names     []string // columns that the user named, so there is a header
	Known     []string // a first row with all these names is a header
}

// A Layout is how a source's files are read.
type Layout struct {
	Dialect
	Width        int      // 0 if there are no rows
	Header       []string // nil if there is none
	Title        int      // lines above the header
	HeaderAlways bool     // every file opens with the header
}

// Detect finds the layout from a source's opening bytes, which must be empty
// or end with a newline. It also returns the opening rows below the header.
func Detect(head []byte, hints Hints) (Layout, []SampleRow, error) {
	if opening := head[:min(len(head), 64)]; bytes.Count(opening, []byte{0})*3 > len(opening) {
		return Layout{}, nil, errors.New("this looks like UTF-16 without its byte-order mark; " +
			"in a whole job, pass --encoding utf-16le or utf-16be")
	}
	declared, skipped := hints.declaration(head)
	head, hints.Delimiter = head[skipped:], cmp.Or(hints.Delimiter, declared)
	delimiter := hints.Delimiter
	if delimiter == Unknown {
		var err error
		if delimiter, err = detectDelimiter(head, hints.Dialect); err != nil {
			return Layout{}, nil, err
		}
	}
	layout := Layout{Dialect: hints.With(delimiter), HeaderAlways: hints.Header == HeaderAlways}
	if delimiter == Unknown {
		layout.Delimiter = hints.Otherwise
	}
	rows := layout.Sample(head, sampleRows)
	if len(rows) == 0 {
		// Text that makes no row has an unclosed quote, which the parser will name.
		layout.Width = min(len(head)-layout.LastRowEnd(head), 1)
		return layout, nil, nil
	}
	for i := range rows {
		if len(rows[i].Cells) > MaxColumns {
			return Layout{}, nil, errors.New("a row has over 100,000 columns; check the delimiter with -d")
		}
		rows[i].Start, rows[i].End = rows[i].Start+skipped, rows[i].End+skipped
	}
	if at, err := hints.findHeader(rows); err != nil {
		return Layout{}, nil, err
	} else if at >= 0 {
		layout.Header, layout.Title, layout.Width = rows[at].Cells, at, len(rows[at].Cells)
		return layout, rows[at+1:], nil
	}
	if layout.Width, _ = commonWidth(rows, 2); delimiter == Unknown || hints.Delimiter != Unknown {
		layout.Width, _ = commonWidth(rows, 1)
	}
	if layout.Width == 0 {
		layout.Width = len(rows[0].Cells)
	}
	return layout, rows, nil
}
