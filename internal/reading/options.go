// Package reading works out how each source is to be read, from what the user
// said and from its opening rows. Mappers and whole jobs both use it.
package reading

import (
	"encoding/csv"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/scan"
	"streamjoin/internal/usage"
	"streamjoin/join"
)

// A BadRows is what to do with a row that has the wrong fields.
type BadRows string

// The treatments of bad rows. The default is Stop.
const (
	Stop BadRows = "stop"
	Skip BadRows = "skip"
	Pad  BadRows = "pad" // fills short rows, and skips other bad ones
)

// Options say how sources are read and keyed. The zero value detects what it
// can. A column is a name, or a number from 1; several are parted by commas.
type Options struct {
	// Each of these holds nothing, one value for all sources, or one for each.
	Delimiter []string // a character, or tab, comma, semicolon, pipe, space, ctrl-a or none
	Quote     []string // rfc, backslash or none
	Encoding  []string
	Null      []string // text that counts as an empty key
	Key       []string // columns; the first by default

	Header   bool  // every file opens with a header
	HeaderIn []int // so does every file of these sources, from 1, and of no other
	NoHeader bool

	IgnoreCase  bool
	IgnoreZeros bool // at the start of a number
	MatchEmpty  bool // empty and null keys match each other
	OnBadRow    BadRows

	Child, Parent string // the self-join's columns; there may be several parents
}

// Check returns an error if the options cannot apply to any sources.
func (o *Options) Check() error {
	if o.NoHeader && (o.Header || o.HeaderIn != nil) {
		return usage.Errorf("--header and --no-header contradict each other")
	}
	if len(o.HeaderIn) > 0 && slices.Min(o.HeaderIn) < 1 {
		return usage.Errorf("--header takes numbers of sources, from 1")
	}
	if slices.Contains(o.Key, "") {
		return usage.Errorf("--key is empty; give a column's name or number")
	}
	for source := range o.perSource() {
		if _, _, err := o.settings(source); err != nil {
			return err
		}
	}
	return usage.OneOf("--on-bad-row", o.OnBadRow, Stop, Skip, Pad)
}

// CheckCount returns an error if an option is not for this many sources.
func (o *Options) CheckCount(sources int) error {
	for _, list := range o.lists() {
		if n := len(list.values); n > 1 && n != sources {
			return usage.Errorf("%s is given %d times for %d sources; give it once for all, or once for each in order", list.flag, n, sources)
		}
	}
	if len(o.HeaderIn) > 0 && slices.Max(o.HeaderIn) > sources {
		return usage.Errorf("--header names source %d, but there are %d", slices.Max(o.HeaderIn), sources)
	}
	return nil
}

// DiffersBySource reports whether any option depends on a source's number.
func (o *Options) DiffersBySource() bool { return o.perSource() > 1 || o.HeaderIn != nil }

// NamesColumns reports whether any column is given by name.
func (o *Options) NamesColumns() bool {
	return slices.ContainsFunc(append([]string{o.Child, o.Parent}, o.Key...), func(list string) bool {
		return len(delimited.Names(Columns(list))) > 0
	})
}

// Matching returns the rules by which different texts are one key.
func (o *Options) Matching() scan.Matching {
	return scan.Matching{IgnoreCase: o.IgnoreCase, IgnoreZeros: o.IgnoreZeros, MatchEmpty: o.MatchEmpty}
}

type flagList struct {
	flag   string
	values []string
}

func (o *Options) lists() []flagList {
	return []flagList{{"--delimiter", o.Delimiter}, {"--quote", o.Quote}, {"--encoding", o.Encoding}, {"--null", o.Null}, {"--key", o.Key}}
}

func (o *Options) perSource() (most int) {
	for _, list := range o.lists() {
		most = max(most, len(list.values))
	}
	return most
}

// of returns a list's value for one source.
func of(list []string, source int) string {
	if len(list) == 0 {
		return ""
	}
	return list[min(source, len(list)-1)]
}

func (o *Options) settings(source int) (dialect delimited.Dialect, encoding string, err error) {
	fail := func(flag, value string) error { return usage.Errorf("%s %q: %w", flag, value, err) }
	if text := of(o.Delimiter, source); text != "" {
		if dialect.Delimiter, err = delimited.ParseDelimiter(text); err != nil {
			return dialect, "", fail("--delimiter", text)
		}
	}
	if text := of(o.Quote, source); text != "" {
		if dialect.Quoting, err = delimited.ParseQuoting(text); err != nil {
			return dialect, "", fail("--quote", text)
		}
	}
	if text := of(o.Encoding, source); text != "" {
		if encoding, err = input.ParseEncoding(text); err != nil {
			return dialect, "", fail("--encoding", text)
		}
	}
	return dialect, encoding, nil
}

func (o *Options) headerRule(source int, otherwise delimited.HeaderRule) delimited.HeaderRule {
	switch {
	case o.Header || slices.Contains(o.HeaderIn, source+1):
		return delimited.HeaderAlways
	case o.NoHeader || o.HeaderIn != nil:
		return delimited.HeaderNever
	}
	return otherwise
}

func (o *Options) action() delimited.Action {
	return map[BadRows]delimited.Action{Skip: delimited.Skip, Pad: delimited.Pad}[o.OnBadRow]
}

// Columns cuts a list of columns at its commas. A name that holds one is quoted, as in CSV.
func Columns(list string) []string {
	r := csv.NewReader(strings.NewReader(list))
	r.LazyQuotes = true
	columns, _ := r.Read() // with lazy quotes only an empty list fails
	return columns
}

// maxColumns bounds a key's parts, and a row's parents.
const maxColumns = join.BatchRows
