package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"streamjoin/internal/printable"
)

// hotRows is the least that a key must have or give to be worth a line.
const hotRows = 100

// String returns the report as a few lines, safe to show in a terminal.
func (r *Report) String() string {
	var lines []string
	for i := range r.Sources {
		s := &r.Sources[i]
		lines = append(lines, fmt.Sprintf("%s: %s(%s)", s.Name, s.counts(r.isSelfJoin()), s.reading(r)))
	}
	lines = append(lines, r.summary())
	var hot []string
	for _, key := range r.HotKeys {
		if max(key.Rows, key.Results) >= hotRows || r.DryRun && key.Results > 1 {
			hot = append(hot, fmt.Sprintf("%s (%s in, %s out)", printable.Quote(key.Key), count(key.Rows, "row"), humanize.Comma(key.Results)))
		}
	}
	if hot != nil {
		lines = append(lines, "hottest keys: "+strings.Join(hot, ", "))
	}
	if r.Cycles != nil {
		lines = append(lines, "the rows hold a cycle, through "+printable.QuoteAll(r.Cycles)+"; nobody is listed as their own ancestor")
	}
	var text strings.Builder
	for _, line := range append(lines, r.Notes...) {
		// A path must not pass for a line to Hadoop's reporter.
		if line = printable.Line(line); strings.HasPrefix(line, "reporter:") {
			line = "./" + line
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// The names of the joins that are not a kind.
const (
	Grandparents = "grandparents"
	Distinct     = "distinct"
	Depth        = "depth"
	Ancestors    = "ancestors"
	Custom       = "custom"
)

func (r *Report) isSelfJoin() bool {
	return r.Join == Grandparents || r.Join == Distinct || r.Join == Depth || r.Join == Ancestors
}

func (r *Report) summary() string {
	how := []string{r.Join, r.Strategy}
	if !r.isSelfJoin() {
		how[0] += " join"
	}
	if r.IO != "" {
		how = append(how, map[string]string{"direct": "on Hadoop with direct I/O", "pipes": "on Hadoop over pipes"}[r.IO])
	}
	if r.Rounds > 1 {
		how = append(how, count(int64(r.Rounds), "round"))
	}
	if r.SpilledBytes > 0 {
		how = append(how, humanize.Bytes(uint64(r.SpilledBytes))+" spilled")
	}
	what := count(r.RowsWritten, "row") + " written"
	switch {
	case r.DryRun && r.RowsWritten < 0:
		what = "nothing was run"
	case r.DryRun:
		what = count(r.RowsWritten, "row") + " would be written"
	case r.RowsWritten < 0:
		what = "the rows were written"
	}
	return fmt.Sprintf("%s (%s)", what, strings.Join(how, ", "))
}

func (s *Source) counts(edges bool) string {
	if s.Read < 0 {
		return ""
	}
	parts, empty := []string{count(s.Read, "row")}, "with an empty key"
	if edges {
		parts, empty = []string{count(s.Read, "edge")}, "with an empty end"
	}
	if s.Matched != nil {
		parts = append(parts, humanize.Comma(*s.Matched)+" matched", humanize.Comma(*s.Unmatched)+" unmatched")
	}
	for i, n := range []int64{s.EmptyKey, s.Rejected, s.Dropped, s.Padded} {
		if n > 0 {
			parts = append(parts, humanize.Comma(n)+" "+[]string{empty, "rejected", "dropped", "padded"}[i])
		}
	}
	return strings.Join(parts, ", ") + " "
}

func (s *Source) reading(r *Report) string {
	var parts []string
	add := func(when bool, part string) {
		if when {
			parts = append(parts, part)
		}
	}
	add(s.Files != 1, count(int64(s.Files), "file"))
	add(s.Encoding != "", s.Encoding)
	if s.Columns == 0 {
		return strings.Join(append(parts, "empty"), ", ")
	}
	add(s.Delimiter != "none", s.Delimiter)
	add(s.Quote != "rfc" && r.Join != Custom, "quote "+s.Quote)
	add(r.Join != Custom, count(int64(s.Columns), "column"))
	add(s.Title > 0, count(int64(s.Title), "title line"))
	add(s.Header, "header")
	add(!s.Header, "no header")
	key := make([]string, len(s.Key))
	for i, column := range s.Key {
		if key[i] = strconv.Itoa(column); s.KeyNames != nil {
			key[i] = printable.Quote(s.KeyNames[i])
		}
	}
	if r.isSelfJoin() {
		parts = append(parts, "child "+key[0], "parent "+strings.Join(key[1:], "+"))
	} else {
		add(r.Join != Custom, "key "+strings.Join(key, "+"))
	}
	return strings.Join(parts, ", ")
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
