// Package command is the command lines of the joins: the whole jobs and their tasks.
package command

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"streamjoin/internal/engine"
	"streamjoin/internal/reading"
	"streamjoin/internal/result"
	"streamjoin/join"
)

// A parsed is a flag whose text a function takes in.
type parsed struct {
	name string // of its argument, in the help
	set  func(string) error
}

func (p parsed) Set(text string) error { return p.set(text) }
func (p parsed) String() string        { return "" }
func (p parsed) Type() string          { return p.name }

func textVar[T ~string](flags *pflag.FlagSet, value *T, name, usage string) {
	flags.Var(parsed{"string", func(text string) error { *value = T(text); return nil }}, name, usage)
}

// countVar adds a flag that takes a number from 1.
func countVar[T int | int64](flags *pflag.FlagSet, value *T, name, usage string) {
	flags.Var(parsed{"N", func(text string) error {
		n, err := parseCount(text)
		*value = T(n)
		return err
	}}, name, usage)
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 {
		return 0, errors.New("want a whole number from 1")
	}
	return n, nil
}

func appendCounts(list *[]int, text string) error {
	for part := range strings.SplitSeq(text, ",") {
		n, err := parseCount(part)
		if err != nil {
			return err
		}
		*list = append(*list, n)
	}
	return nil
}

func addReadingFlags(flags *pflag.FlagSet, program join.Program, o *reading.Options) {
	const all = "all"
	flags.Var(parsed{"", func(text string) error {
		if text == all {
			o.Header = true
			return nil
		}
		return appendCounts(&o.HeaderIn, text)
	}}, "header", "every file opens with a header; --header=1,3 says so of those sources only")
	flags.Lookup("header").NoOptDefVal = all
	flags.StringArrayVar(&o.Encoding, "encoding", nil, "the files' `ENCODING`, such as windows-1252, to be turned into UTF-8")
	if program.Hooks != nil {
		return
	}
	if program.Self {
		flags.StringVar(&o.Child, "child", "", "the child's `COL`, by name or by number (default 1)")
		flags.StringVar(&o.Parent, "parent", "", "the parents' `COL[,COL]` (default 2)")
	} else {
		flags.StringArrayVarP(&o.Key, "key", "k", nil, "the key's `COL[,COL]`, by name or by number; once for all sources, or once for each (default 1)")
		flags.BoolVar(&o.MatchEmpty, "match-empty", false, "let empty and null keys match each other")
	}
	flags.StringArrayVarP(&o.Delimiter, "delimiter", "d", nil, "a `CHAR`, or tab, comma, semicolon, pipe, space, ctrl-a or none (default: detected)")
	flags.StringArrayVar(&o.Quote, "quote", nil, "the quoting `STYLE`: rfc, backslash or none (default rfc)")
	flags.StringArrayVar(&o.Null, "null", nil, "`TEXT` that counts as an empty key, such as NA")
	flags.BoolVarP(&o.IgnoreCase, "ignore-case", "i", false, "match keys whatever their letter case")
	flags.BoolVar(&o.IgnoreZeros, "ignore-zeros", false, "match keys whatever their leading zeros")
	textVar(flags, &o.OnBadRow, "on-bad-row", "the `ACTION` for a row with the wrong fields: stop, skip or pad (default stop)")
}

func addShapeFlags(flags *pflag.FlagSet, program join.Program, s *result.Shape, format result.Format) {
	if program.Hooks == nil {
		textVar(flags, &s.Headers, "output-header", "in `WHICH` parts the header is written: once, each or none (default once)")
	}
	if program.Self {
		return
	}
	textVar(flags, &s.Format, "format", fmt.Sprintf("the rows' `FORMAT`: keyed, after their key, or table (default %s)", format))
	flags.StringVar(&s.Separator, "separator", "", "the `TEXT` between key and row in the keyed format (default a tab)")
	flags.Var(parsed{"N", func(text string) error { return appendCounts(&s.Unique, text) }}, "unique", "fail if source N repeats a key")
	if program.Hooks != nil {
		return
	}
	setKind := func(kind join.Kind) error {
		if s.Kind != join.Inner && s.Kind != kind {
			return fmt.Errorf("--%s is given too, and a join has one kind", s.Kind)
		}
		s.Kind = kind
		return nil
	}
	for kind, usage := range map[join.Kind]string{
		join.Left:  "keep the first source's unmatched rows too",
		join.Right: "keep the last source's unmatched rows too",
		join.Full:  "keep every source's unmatched rows too",
		join.Semi:  "give the first source's rows that match in every other",
		join.Anti:  "give the first source's rows that match in no other",
	} {
		flags.BoolFunc(kind.String(), usage, func(text string) error {
			if on, err := strconv.ParseBool(text); !on {
				return err
			}
			return setKind(kind)
		})
	}
	flags.Var(parsed{"N", func(text string) (err error) {
		if s.MinSources, err = parseCount(text); err != nil {
			return err
		}
		return setKind(join.AtLeast)
	}}, "min-sources", "keep the keys that at least N sources have")
	flags.StringVar(&s.Fill, "fill", "", "the `TEXT` for a missing source's columns")
}

// leastMemory is the smallest budget that is not more likely a forgotten unit.
const leastMemory = 1000

func addLimitFlags(flags *pflag.FlagSet, limits *engine.Limits, quiet *bool) {
	flags.Var(parsed{"SIZE", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size < leastMemory || size > math.MaxInt64/8 {
			return errors.New("want a size such as 64MB or 2GiB")
		}
		limits.Memory = int64(size)
		return nil
	}}, "memory", "the memory to use before spilling to disk (default 1GiB, and less in a Hadoop task)")
	flags.StringVar(&limits.TempDir, "temp-dir", "", "the `DIR` to spill to (default $TMPDIR)")
	flags.BoolVarP(quiet, "quiet", "q", false, "print only errors")
}

// acceptLimitFlags lets one set of limits suit every stage of a pipe. A mapper
// or a combiner holds little, never spills and says nothing, so its help leaves them out.
func acceptLimitFlags(flags *pflag.FlagSet) {
	limits := pflag.NewFlagSet("", pflag.ContinueOnError)
	addLimitFlags(limits, new(engine.Limits), new(bool))
	limits.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(limits)
}
