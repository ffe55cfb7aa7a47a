package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"streamjoin/internal/delimited"
	"streamjoin/internal/printable"
	"streamjoin/internal/reading"
	"streamjoin/internal/scan"
)

const (
	// fewMatch is the percentage under which a join is suspect, if no source reaches it.
	fewMatch = 50

	sampleRows, sampleKeys = 2000, 3
)

// A side is the opening rows of one source, or one end of the self-join.
type side struct {
	label  string
	source *reading.Source
	number int // of the source
	column int
	rows   [][]string
	keys   []string // known to be unmatched
}

// Diagnose adds sample keys and the likely cause to a report in which few rows match.
func (r *Report) Diagnose(sources []*reading.Source) {
	limit, counted := float64(fewMatch), false
	if r.isSelfJoin() {
		limit = 1 // in a shallow tree most parents have none of their own
	}
	for i := range r.Sources {
		s := &r.Sources[i]
		share, known := s.MatchedShare()
		if known && *s.Matched > 0 {
			// Rows with no key have a count of their own, and say nothing about the keys.
			share = 100 * float64(*s.Matched) / float64(*s.Matched+*s.Unmatched)
		}
		if share >= limit || s.Read == 0 {
			return
		}
		counted = counted || known
	}
	if !counted || r.Join == Custom {
		return
	}
	sides := r.sides(sources)
	var samples []string
	for _, s := range sides[:min(len(sides), 4)] {
		samples = append(samples, fmt.Sprintf("%s has %s", s.label, cmp.Or(printable.QuoteAll(s.examples()), "no keys")))
	}
	note := "few rows match: " + strings.Join(samples, "; ")
	for i := 1; i < len(sides); i++ {
		if cause := r.cause(sides[0], sides[i], len(sources)); cause != "" {
			r.Notes = append(r.Notes, note, "likely cause: "+cause)
			return
		}
	}
	r.Notes = append(r.Notes, note)
}

func (r *Report) sides(sources []*reading.Source) (sides []side) {
	for i, source := range sources {
		s := side{label: source.Arg, source: source, number: i, column: source.Table.Key[0]}
		layout := source.Plan.Layout
		below, _ := layout.HeaderLength(source.Head.Text) // the job has read it already
		for _, row := range layout.Sample(source.Head.Text[below:], sampleRows) {
			s.rows = append(s.rows, row.Cells)
		}
		if s.keys = r.Sources[i].Samples; r.isSelfJoin() {
			children := s
			s.label, s.column, children.label, children.keys = "the parent column", source.Table.Key[1], "the child column", nil
			return []side{s, children}
		}
		sides = append(sides, s)
	}
	return sides
}

func (s side) examples() []string {
	if len(s.keys) > 0 {
		return s.keys
	}
	values := s.values(s.column)
	return values[:min(len(values), sampleKeys)]
}

// values returns a column's distinct values.
func (s side) values(column int) (values []string) {
	seen := map[string]bool{"": true}
	for _, row := range s.rows {
		if column >= len(row) {
			continue
		}
		if value := strings.Trim(row[column], " "); !seen[value] {
			values, seen[value] = append(values, value), true
		}
	}
	return values
}

func shared(a, b []string, change func(string) string) (n int) {
	changed := map[string]bool{}
	for _, value := range a {
		changed[change(value)] = true
	}
	for _, value := range b {
		if changed[change(value)] {
			n++
		}
	}
	return n
}

func same(value string) string { return value }

func asWindows1252(value string) string {
	if utf8.ValidString(value) {
		return value
	}
	decoded, _ := charmap.Windows1252.NewDecoder().String(value) // every byte decodes
	return decoded
}

func withoutZeroFraction(value string) string {
	if at := strings.LastIndexAny(value, ".,"); at > 0 && at < len(value)-1 && strings.Trim(value[at+1:], "0") == "" {
		return value[:at]
	}
	return value
}

func withoutInvisibles(value string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, value)
}

func (r *Report) cause(a, b side, sources int) string {
	left, right := a.values(a.column), b.values(b.column)
	now := shared(left, right, same)
	// A change explains the join if it brings the samples together. Samples of
	// large files seldom meet, so it also does if it alters one side alone.
	mends := func(change func(string) string) bool { return shared(left, right, change) > now }
	onlyOne := func(has func(string) bool) bool {
		return slices.ContainsFunc(left, has) != slices.ContainsFunc(right, has)
	}
	hasLetter := func(is func(rune) bool) func(string) bool {
		return func(value string) bool { return strings.ContainsFunc(value, is) }
	}
	matching, invalid := a.source.Plan.Matching, func(value string) bool { return !utf8.ValidString(value) }
	const (
		letterCase = "the keys differ in letter case; try -i"
		zeros      = "the keys differ in leading zeros; try --ignore-zeros"
	)
	switch {
	case !matching.IgnoreCase && mends(strings.ToLower):
		return letterCase
	case !matching.IgnoreZeros && mends(scan.TrimZeros[string]):
		return zeros
	case mends(asWindows1252) || onlyOne(invalid):
		if slices.ContainsFunc(right, invalid) {
			a = b
		}
		return a.label + " is not UTF-8; try " + perSource("--encoding", sources, "utf-8", map[int]string{a.number: "windows-1252"})
	case mends(withoutZeroFraction):
		return "some keys are whole numbers written with a decimal point; export that column as text or as integers"
	case mends(norm.NFC.String):
		return "the keys spell the same accents with different characters; convert both to Unicode's form NFC"
	case mends(withoutInvisibles):
		return "the keys differ in spaces or invisible characters; remove those"
	case r.isSelfJoin():
		return ""
	}
	if cause := uncut(a, b, sources) + uncut(b, a, sources); cause != "" {
		return cause
	}
	if cause := otherColumns(a, b, now, sources); cause != "" {
		return cause
	}
	switch letters := hasLetter(unicode.IsLetter); {
	case !matching.IgnoreZeros && onlyOne(func(value string) bool { return scan.TrimZeros(value) != value }):
		return zeros
	case !matching.IgnoreCase && !onlyOne(letters) && (onlyOne(hasLetter(unicode.IsUpper)) || onlyOne(hasLetter(unicode.IsLower))):
		return letterCase
	}
	return ""
}

// uncut looks for a delimiter inside a's keys that would leave keys of b.
func uncut(a, b side, sources int) string {
	left, right := a.values(a.column), b.values(b.column)
	for _, delimiter := range []delimited.Delimiter{delimited.Tab, delimited.Comma, delimited.Semicolon, delimited.Pipe, ':', delimited.Spaces} {
		cut := make([]string, len(left))
		for i, value := range left {
			cut[i], _, _ = strings.Cut(value, string(rune(delimiter)))
		}
		if shared(cut, right, same) > shared(left, right, same) {
			return fmt.Sprintf("%s seems to have another delimiter; try %s", a.label,
				perSource("-d", sources, b.source.Plan.Layout.Delimiter.String(), map[int]string{a.number: delimiter.String()}))
		}
	}
	return ""
}

// perSource spells a flag once for each source.
func perSource(flag string, sources int, otherwise string, values map[int]string) string {
	words := make([]string, sources)
	for source := range words {
		value, ok := values[source]
		if !ok {
			value = otherwise
		}
		words[source] = flag + " " + value
	}
	return strings.Join(words, " ")
}
