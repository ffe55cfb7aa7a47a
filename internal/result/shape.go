package result

import (
	"cmp"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/usage"
	"streamjoin/join"
)

// A Format is how a result row is written.
type Format string

// The formats.
const (
	AsKeyed Format = "keyed" // after its key and a separator, as Hadoop Streaming expects
	AsTable Format = "table"
)

// Headers says which of a result's parts open with its header.
type Headers string

// The choices of header. The default is HeaderOnce.
const (
	HeaderOnce Headers = "once"
	HeaderEach Headers = "each"
	HeaderNone Headers = "none"
)

// Opens reports whether the header opens this part, counted from 0.
func (h Headers) Opens(part int) bool { return h == HeaderEach || h != HeaderNone && part == 0 }

// A Shape says which rows a join gives, and how they are written. The zero
// value is an inner join.
type Shape struct {
	Kind       join.Kind
	MinSources int    // for join.AtLeast
	Unique     []int  // sources, from 1, that must not repeat a key
	Fill       string // for a missing source's columns
	Format     Format
	Separator  string // after the key in AsKeyed; a tab if empty
	Headers    Headers
}

// Check returns an error if the shape is impossible for any sources.
func (s *Shape) Check() error {
	switch {
	case s.Kind >= join.Minimum:
		return usage.Errorf("there is no such kind of join")
	case s.Kind == join.AtLeast && s.MinSources < 1:
		return usage.Errorf("--min-sources takes a number from 1")
	case s.Kind != join.AtLeast && s.MinSources != 0:
		return usage.Errorf("MinSources goes with the kind AtLeast")
	case len(s.Unique) > 0 && slices.Min(s.Unique) < 1:
		return usage.Errorf("--unique takes the number of a source, from 1")
	case s.Separator != "" && s.Format == AsTable:
		return usage.Errorf("--separator goes between key and row, so it needs --format keyed")
	case strings.ContainsAny(s.Separator, "\r\n"):
		return usage.Errorf("--separator cannot hold a line break")
	}
	return cmp.Or(usage.OneOf("--format", s.Format, AsKeyed, AsTable),
		usage.OneOf("--output-header", s.Headers, HeaderOnce, HeaderEach, HeaderNone))
}

// Spec returns the join of this many sources.
func (s *Shape) Spec(sources int) (join.Spec, error) {
	spec := join.Spec{Sources: sources, Kind: s.Kind, MinSources: s.MinSources}
	if sources > join.MaxSources {
		return spec, usage.Errorf("a join takes at most %d sources, not %d; a directory beside another argument, or a quoted glob, is one source",
			join.MaxSources, sources)
	}
	if s.Kind == join.AtLeast && s.MinSources > sources {
		return spec, usage.Errorf("--min-sources %d cannot be met: there are %d sources", s.MinSources, sources)
	}
	for _, source := range s.Unique {
		if source > sources {
			return spec, usage.Errorf("--unique %d names no source: there are %d", source, sources)
		}
		spec.Unique |= join.Only(source - 1)
	}
	return spec, nil
}

// Options returns the options for a join whose sources have these dialects.
// The result takes the given delimiter, or else the first source's.
func (s *Shape) Options(spec join.Spec, sources []delimited.Dialect, delimiter delimited.Delimiter) Options {
	out := delimited.Dialect{Delimiter: delimiter, Quoting: delimited.RFC}
	for source, dialect := range sources {
		if spec.Shown().Has(source) {
			out.Delimiter = out.Delimiter.Or(dialect.Delimiter)
		}
	}
	if spec.Shown().Len() > 1 {
		out.Delimiter = out.Delimiter.Or(delimited.Comma)
	}
	// A list of one column needs no quotes around its commas.
	out.Delimiter = out.Delimiter.Or(delimited.Tab)
	if len(sources) > 0 && sources[0].Quoting == delimited.NoQuoting && sources[0].Delimiter.Or(out.Delimiter) == out.Delimiter ||
		out.Delimiter == delimited.CtrlA {
		out.Quoting = delimited.NoQuoting
	}
	return Options{Dialect: out, Shown: spec.Shown(), Fill: s.Fill, Keyed: s.Format == AsKeyed, Separator: cmp.Or(s.Separator, "\t")}
}

// Grandparents lays out the self-join.
func Grandparents(dialect delimited.Dialect) *Plan {
	return Values(dialect, []string{"grandchild", "grandparent"}, 1, 1)
}
