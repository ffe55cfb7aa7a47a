package delimited

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"streamjoin/internal/printable"
)

// findHeader returns the index of the header among the opening rows, or -1.
func (h Hints) findHeader(rows []SampleRow) (int, error) {
	if h.Header == HeaderNever || rows[0].Bad {
		return -1, nil
	}
	below := titleLines(rows)
	for _, names := range [][]string{h.Names, h.Known} {
		if len(names) == 0 {
			continue
		}
		if HasNames(rows[below].Cells, names...) {
			return below, nil // even if a title line has the name too
		}
		if at := belowTitle(rows, func(cells []string) bool { return HasNames(cells, names...) }); at >= 0 {
			return at, nil
		}
	}
	if width, _ := commonWidth(rows, 1); width == 1 || rows[below].filled() == 1 {
		below = 0 // in a list, every line has a single cell
	}
	evident := looksLikeNames(rows[below]) && hasNumberColumn(rows[below+1:], len(rows[below].Cells))
	padded := below > 0 && len(rows[0].Cells) == len(rows[below].Cells)
	switch said := h.Header == HeaderAlways || len(h.Names) > 0; {
	case said && padded && (rows[0].Cells[0] == "" || !looksLikeNames(rows[below])):
		return 0, nil // a header with unnamed columns
	case said && padded && !evident && len(h.Names) == 0:
		return 0, fmt.Errorf("cannot tell whether %s is a title or a header with unnamed columns; give the key column by its name",
			QuoteRow(rows[0].Cells))
	case said || h.Header == HeaderIfEvident && evident:
		return below, nil
	}
	return -1, nil
}

// titleLines returns how many opening rows have a single filled cell, short of the last row.
func titleLines(rows []SampleRow) (n int) {
	for n < min(len(rows)-1, maxTitle) && rows[n].filled() == 1 {
		n++
	}
	return n
}

// belowTitle returns the first row that is known for the header by its names,
// or -1. Such a row can have more above it than lines of a single cell: group
// names or an export's details, so long as each line has fewer cells filled.
func belowTitle(rows []SampleRow, isHeader func(cells []string) bool) int {
	fullest := 0
	for at, row := range rows[:min(len(rows), maxTitle+1)] {
		if isHeader(row.Cells) && (fullest <= 1 || fullest < row.filled() && looksLikeNames(row)) {
			return at
		}
		fullest = max(fullest, row.filled())
	}
	return -1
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
		return text != "" && strings.TrimFunc(text, unicode.IsDigit) == "" // the digits of another script
	}
	_, err := strconv.ParseFloat(numberMarks.Replace(text), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

var numberMarks = strings.NewReplacer(",", "", ".", "")

// HeaderLength returns how many of a file's opening bytes are its sep= line, title
// and header. Any file may repeat the source's header; none may have another.
func (l Layout) HeaderLength(head []byte) (int, error) {
	_, declaration := l.declaration(head)
	length, err := l.headerLength(head[declaration:])
	return declaration + length, err
}

func (l Layout) headerLength(head []byte) (int, error) {
	if l.Header == nil {
		return 0, nil
	}
	rows := l.Sample(head, 1)
	if len(rows) > 0 && (rows[0].filled() == 1 || l.Title > 0) {
		rows = l.Sample(head, maxTitle+1)
	}
	if len(rows) == 0 {
		return 0, nil
	}
	below := titleLines(rows)
	if l.Width == 1 {
		below = min(below, l.Title)
	}
	candidates := rows[:min(max(below, l.Title)+1, len(rows))]
	if at := belowTitle(candidates, func(cells []string) bool { return SameHeader(cells, l.Header) }); at >= 0 {
		return rows[at].End, nil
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
