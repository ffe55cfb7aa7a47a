package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"streamjoin/internal/printable"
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
	if at := hints.findHeader(rows); at >= 0 {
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

// findHeader returns the index of the header among the opening rows, or -1.
func (h Hints) findHeader(rows []SampleRow) int {
	if h.Header == HeaderNever || rows[0].Bad {
		return -1
	}
	below := titleLines(rows)
	for _, names := range [][]string{h.Names, h.Known} {
		for at, row := range rows[:below+1] {
			if len(names) > 0 && HasNames(row.Cells, names...) && (at == below || !HasNames(rows[below].Cells, names...)) {
				return at
			}
		}
	}
	if width, _ := commonWidth(rows, 1); width == 1 || rows[below].filled() == 1 {
		below = 0 // in a list, every line has a single cell
	}
	switch {
	case h.Header == HeaderAlways || len(h.Names) > 0:
		if below > 0 && len(rows[0].Cells) == len(rows[below].Cells) && (rows[0].Cells[0] == "" || !looksLikeNames(rows[below])) {
			return 0 // a header with unnamed columns
		}
		return below
	case h.Header == HeaderIfEvident && looksLikeNames(rows[below]) && hasNumberColumn(rows[below+1:], len(rows[below].Cells)):
		return below
	}
	return -1
}

// titleLines returns how many opening rows have a single filled cell, short of the last row.
func titleLines(rows []SampleRow) (n int) {
	for n < min(len(rows)-1, maxTitle) && rows[n].filled() == 1 {
		n++
	}
	return n
}

func looksLikeNames(row SampleRow) bool {
	seen := map[string]bool{}
	for _, cell := range row.Cells {
		name := strings.ToLower(strings.TrimSpace(cell))
		if isNullLike(name) || isNumber(name) || seen[name] {
			return false
		}
		seen[name] = true
	}
	return !row.Bad
}

func hasNumberColumn(rows []SampleRow, width int) bool {
	for column := range width {
		numbers, others := 0, 0
		for _, row := range rows {
			if len(row.Cells) != width {
				continue
			}
			if cell := strings.TrimSpace(row.Cells[column]); isNumber(cell) {
				numbers++
			} else if !isNullLike(strings.ToLower(cell)) {
				others++
			}
		}
		if numbers > 0 && others == 0 {
			return true
		}
	}
	return false
}

func isNullLike(lower string) bool {
	return slices.Contains([]string{"", "na", "n/a", "#n/a", "nan", "null", "none", "nil", `\n`, "-", "?", "."}, lower)
}

// isNumber accepts decimal commas and thousands separators too.
func isNumber(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	_, err := strconv.ParseFloat(numberMarks.Replace(text), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

var numberMarks = strings.NewReplacer(",", "", ".", "")

// HeaderLength returns how many of a file's opening bytes are title and
// header. Any file may repeat the source's header; none may have another.
func (l Layout) HeaderLength(head []byte) (int, error) {
	if l.Header == nil {
		return 0, nil
	}
	rows := l.Sample(head, 1)
	if len(rows) > 0 && rows[0].filled() == 1 {
		rows = l.Sample(head, maxTitle+1)
	}
	if len(rows) == 0 {
		return 0, nil
	}
	below := titleLines(rows)
	if l.Width == 1 {
		below = min(below, l.Title)
	}
	for _, row := range rows[:below+1] {
		if SameHeader(row.Cells, l.Header) {
			return row.End, nil
		}
	}
	if first := rows[below].Cells; l.HeaderAlways || l.Width > 1 && sharedNames(first, l.Header)*2 > l.Width {
		return 0, fmt.Errorf("its header %s differs from the %s of the source's first file; give its files the same columns in the same order",
			QuoteRow(first), QuoteRow(l.Header))
	}
	return 0, nil
}

func sharedNames(cells, header []string) (n int) {
	for _, name := range header {
		if !isNullLike(strings.ToLower(name)) && HasNames(cells, name) {
			n++
		}
	}
	return n
}

// QuoteRow returns cells for a message.
func QuoteRow(cells []string) string { return printable.Quote(strings.Join(cells, ",")) }
