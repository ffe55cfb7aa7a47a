package delimited

import (
	"bytes"
	"slices"
	"strings"
)

// sampleBytes bounds the text of a sample, unless its first row is longer.
const sampleBytes = 32 << 10

// A SampleRow is one of a file's opening rows, as plain strings.
type SampleRow struct {
	Cells      []string
	Start, End int
	Bad        bool // its quotes are wrong
}

// filled returns how many cells hold text.
func (r SampleRow) filled() (n int) {
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// Sample returns up to limit of the opening rows of head, whatever their
// widths, leaving out blank ones. head must end with a newline.
func (d Dialect) Sample(head []byte, limit int) []SampleRow {
	var rows []SampleRow
	for at := 0; at < len(head) && len(rows) < limit && (at < sampleBytes || len(rows) < 3); {
		length := d.LastRowEnd(head[at:min(at+limit*128, len(head))])
		if length == 0 {
			if length = d.FirstRowEnd(head[at:]); length == 0 {
				break
			}
		}
		p := Parser{Dialect: d, Width: -1, Out: Tab}
		p.onEveryRow = func(start, end int, fault error) bool {
			row := SampleRow{Cells: make([]string, min(len(p.ends)-1, MaxColumns+1)), Start: at + start, End: at + end, Bad: fault != nil}
			text := string(p.text)
			for i := range row.Cells {
				if row.Cells[i] = text[p.ends[i]+1 : p.ends[i+1]]; IsQuoted(p.field(i + 1)) {
					row.Cells[i] = string(AppendUnquoted(nil, p.field(i+1)))
				}
			}
			if row.Bad || row.filled() > 0 {
				rows = append(rows, row)
			}
			return len(rows) < limit
		}
		_ = p.rewrite(head[at : at+length]) // only OnBadRow returns errors
		at += length
	}
	return rows
}

// EndsAtCR reports whether a file's rows end at a lone CR: outside quotes, its
// opening bytes have one, and no LF. Its dialect is not known yet, so an LF
// counts that either style of quoting leaves outside.
func EndsAtCR(head []byte) bool {
	if bytes.IndexByte(head, '\r') < 0 || bytes.Contains(head, []byte("\r\n")) {
		return false
	}
	cr, lf := lineEndsOutside(head, Dialect{Quoting: RFC})
	_, otherLF := lineEndsOutside(head, Dialect{Quoting: Backslash})
	return cr && !lf && !otherLF
}

func lineEndsOutside(head []byte, d Dialect) (cr, lf bool) {
	head = bytes.TrimPrefix(head, byteOrderMark)
	for i := 0; i < len(head) && !lf; i++ {
		cr, lf = cr || head[i] == '\r', head[i] == '\n'
		if head[i] == '"' && (i == 0 || strings.IndexByte("\r\t\x01,;| ", head[i-1]) >= 0) {
			if i = d.closingQuote(head, i); i < 0 {
				break
			}
		}
	}
	return cr, lf
}

// commonWidth returns the most frequent width among those not under least, and how many
// rows have it. The earliest wins a tie.
func commonWidth(rows []SampleRow, least int) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		if !row.Bad && len(row.Cells) >= least {
			counts[len(row.Cells)]++
		}
	}
	for _, row := range rows {
		if counts[len(row.Cells)] > count {
			width, count = len(row.Cells), counts[len(row.Cells)]
		}
	}
	return width, count
}

// SameName reports whether two column names differ at most in case and surrounding spaces.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// SameHeader reports whether two rows have the same names in the same order.
func SameHeader(a, b []string) bool { return slices.EqualFunc(a, b, SameName) }

// HasNames reports whether each of the names is among the cells.
func HasNames(cells []string, names ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(cells, func(cell string) bool { return SameName(cell, name) }) {
			return false
		}
	}
	return true
}
