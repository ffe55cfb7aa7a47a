package delimited

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// sampleRows is how many opening rows decide a layout.
const sampleRows = 200

// maxTitle is the most lines that can stand above a header.
const maxTitle = 20

// Excel takes the delimiter from a first line such as "sep=;".
var declarationPattern = regexp.MustCompile(`^\x{FEFF}?"?(?i:sep)=([\t\x01 !#-/:-@\[-\x60{-~])"?(?:\r\n|\n|\r)`)

// declaration returns the delimiter that a file's first line declares, and that
// line's length, or 0 if there is none. Where rows are not cut it is a row.
func (d Dialect) declaration(head []byte) (Delimiter, int) {
	match := declarationPattern.FindSubmatch(head[:min(len(head), 16)])
	if match == nil || d.Delimiter == OneColumn {
		return Unknown, 0
	}
	return Delimiter(match[1][0]), len(match[0])
}

// detectDelimiter returns the delimiter that cuts the opening rows most
// evenly, or Unknown if none cuts them.
func detectDelimiter(head []byte, dialect Dialect) (Delimiter, error) {
	var best []Delimiter
	var bestScore []int
	for _, delimiter := range []Delimiter{Tab, CtrlA, Comma, Semicolon, Pipe} {
		score := scoreOf(head, dialect.With(delimiter))
		switch order := slices.Compare(score, bestScore); {
		case score == nil:
		case order > 0:
			best, bestScore = []Delimiter{delimiter}, score
		case order == 0:
			best = append(best, delimiter)
		}
	}
	switch len(best) {
	case 0:
		return Unknown, nil
	case 1:
		return best[0], nil
	}
	return Unknown, fmt.Errorf("%s and %s both cut the opening rows evenly; say which with -d %[1]s or -d %[2]s", best[0], best[1])
}

// scoreOf rates a delimiter by evenness, and then by what settles ties.
// It returns nil if the delimiter does not fit.
func scoreOf(head []byte, d Dialect) []int {
	if bytes.IndexByte(head, byte(d.Delimiter)) < 0 {
		return nil
	}
	rows := d.Sample(head, sampleRows)
	if !slices.ContainsFunc(rows, func(row SampleRow) bool { return !row.Bad }) {
		// Broken quotes are an error of their own, and must not pass as one column of text.
		d.Quoting, head = NoQuoting, outsideQuotes(head)
		rows = d.Sample(head, 1)
	}
	even := evenness(rows)
	if even == 0 {
		return nil
	}
	neverInText, quotesLeft, decimal := 0, 0, 0
	if d.Delimiter == Tab || d.Delimiter == CtrlA {
		neverInText = 1
	}
	for _, row := range rows {
		for _, cell := range row.Cells {
			quotesLeft += strings.Count(cell, `"`)
		}
	}
	if d.Delimiter == Comma && commasAreDecimal(head[:rows[len(rows)-1].End]) {
		decimal = 1
	}
	return []int{even, neverInText, -quotesLeft, -decimal}
}

// outsideQuotes returns the first line of head, with a mark for each quoted text.
func outsideQuotes(head []byte) []byte {
	newline := head[len(head)-1:]
	line, _, _ := bytes.Cut(bytes.TrimLeft(head, "\r\n"), newline)
	pieces := bytes.Split(line, []byte{'"'})
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = []byte{'_'}
	}
	return slices.Concat(append(pieces, newline)...)
}

// evenness returns how many rows share the commonest width above 1, or 0 if
// most rows are not cut at all. Lines that may be a title are not held against it.
func evenness(rows []SampleRow) int {
	isCut := func(row SampleRow) bool { return len(row.Cells) > 1 && !row.Bad }
	if title := slices.IndexFunc(rows, isCut); title > 0 && title <= maxTitle && len(rows)-title >= 2 {
		rows = rows[title:]
	}
	cut := 0
	for _, row := range rows {
		if len(row.Cells) > 1 {
			cut++
		}
	}
	if 2*cut < len(rows) {
		return 0
	}
	_, count := commonWidth(rows, 2)
	return count
}

func commasAreDecimal(text []byte) bool {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	for i, c := range text {
		if c == ',' && (!isDigit(i-1) || !isDigit(i+1)) {
			return false
		}
	}
	return true
}
