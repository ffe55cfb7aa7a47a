package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"streamjoin/internal/delimited"
)

const (
	sampleColumns = 200

	// leastFit is the fit under which two columns more likely meet by chance.
	leastFit = 0.45
)

// A tally is how often each value stands in one column of a sample.
type tally struct {
	counts map[string]int
	rows   int // that are not empty
}

func (s side) tallies() []tally {
	tallies := make([]tally, min(s.source.Table.Width, sampleColumns))
	for i := range tallies {
		t := &tallies[i]
		t.counts = map[string]int{}
		for _, row := range s.rows {
			if i < len(row) && strings.Trim(row[i], " ") != "" {
				t.counts[strings.Trim(row[i], " ")]++
				t.rows++
			}
		}
	}
	return tallies
}

// fit rates two columns as a join's key, from 0 to 1, and counts the values that
// they share. Those alone would favour any two columns of short codes. A key
// repeats little on one side, and the other side's rows are found there.
func fit(a, b tally) (rating float64, shared int) {
	rowsA, rowsB := 0, 0
	for value, n := range a.counts {
		if m := b.counts[value]; m > 0 {
			shared, rowsA, rowsB = shared+1, rowsA+n, rowsB+m
		}
	}
	if shared == 0 {
		return 0, 0
	}
	share := func(part, whole int) float64 { return float64(part) / float64(whole) }
	rating = max(share(len(a.counts), a.rows)*share(rowsB, b.rows), share(len(b.counts), b.rows)*share(rowsA, a.rows))
	return rating * share(shared, shared+1), shared
}

// otherColumns looks for the two columns that fit best, or else share a name.
// now is how many values the key columns share.
func otherColumns(a, b side, now, sources int) string {
	best, columns := leastFit, [2]int{-1, -1}
	right := b.tallies()
	for i, left := range a.tallies() {
		for j := range right {
			rating, shared := fit(left, right[j])
			if namesA, namesB := a.source.Table.Header, b.source.Table.Header; namesA != nil && namesB != nil && delimited.SameName(namesA[i], namesB[j]) {
				rating = math.Sqrt(rating) // with one name, less evidence will do
			}
			if shared > now && rating > best {
				best, columns = rating, [2]int{i, j}
			}
		}
	}
	for i, name := range a.source.Table.Header {
		j := slices.IndexFunc(b.source.Table.Header, func(other string) bool { return delimited.SameName(name, other) })
		if columns[0] < 0 && j >= 0 && (i == a.column) != (j == b.column) {
			columns = [2]int{i, j}
		}
	}
	if columns[0] < 0 || len(a.source.Table.Key) > 1 {
		return ""
	}
	return "the key is in another column; try " + perSource("-k", sources, "1",
		map[int]string{a.number: a.columnName(columns[0]), b.number: b.columnName(columns[1])})
}

// columnName returns a column's name if a shell takes it as it is, or else its number.
func (s side) columnName(column int) string {
	unsafe := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if header := s.source.Table.Header; header != nil && len(delimited.Names(header[column:column+1])) == 1 &&
		header[column] != "" && !strings.ContainsFunc(header[column], unsafe) {
		return header[column]
	}
	return strconv.Itoa(column + 1)
}
