package reducer

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/shuffle"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// prefaces gathers what the mappers said they read, and sees that they agree.
type prefaces struct {
	program  join.Program
	first    *wire.Preface
	bySource map[int]*wire.Preface // in the self-join, by input
}

// Preface implements [shuffle.Join].
func (ps *prefaces) Preface(source int, p *wire.Preface) error {
	if ps.first == nil {
		ps.first, ps.bySource = p, map[int]*wire.Preface{}
	}
	switch {
	case p.Join != ps.program.Name && ps.program.Hooks == nil:
		return fmt.Errorf("these lines come from the mapper of %s; use its reducer", p.Join)
	case p.Matching != ps.first.Matching:
		return disagreement(ps.first, p, "matching rules", cmp.Or(ps.first.Matching, "none"), cmp.Or(p.Matching, "none"), "give every mapper the same flags")
	case ps.program.Self:
		source = p.Input
	case len(p.Key) != len(ps.first.Key):
		return disagreement(ps.first, p, "number of key columns", len(ps.first.Key), len(p.Key), "give every source as many with --key")
	}
	known := ps.bySource[source]
	if known == nil || known.Width == 0 {
		ps.bySource[source] = p
		return nil
	}
	switch {
	case p.Width == 0:
		return nil
	case p.Delimiter != known.Delimiter:
		return disagreement(known, p, "delimiter", known.Delimiter, p.Delimiter, "name it with -d")
	case p.Width != known.Width:
		return disagreement(known, p, "number of columns", known.Width, p.Width, "mend the rows, or run the whole job, which reads all parts alike")
	case !slices.Equal(p.Key, known.Key):
		return disagreement(known, p, "key columns", known.Key[0]+1, p.Key[0]+1, "give every mapper the same flags")
	case known.Header == nil:
		known.Header = p.Header
	case p.Header != nil && !delimited.SameHeader(p.Header, known.Header):
		return disagreement(known, p, "header", delimited.QuoteRow(known.Header), delimited.QuoteRow(p.Header),
			"give a source's files the same columns in the same order")
	}
	return nil
}

func disagreement(a, b *wire.Preface, what string, ofA, ofB any, remedy string) error {
	return fmt.Errorf("two mappers disagree on the %s: %v in %s, but %v in %s; %s", what, ofA, a.File, ofB, b.File, remedy)
}

// sources describes every source of the job, in order. If that is not the order
// of the tags, it also returns each source's index among them.
func (ps *prefaces) sources(tags []string, first []shuffle.Record, inputs []string) (sources []*wire.Preface, order []int, err error) {
	if len(tags) == 0 {
		return nil, nil, nil
	}
	count := len(tags)
	if _, named := wire.TagName(tags[0]); named {
		if order, err = ps.byName(tags); err != nil {
			return nil, nil, err
		}
	} else {
		// A source with no files has no mapper to speak for it.
		count = max(count, len(inputs))
		for _, p := range ps.bySource {
			count = max(count, p.Sources)
		}
		if ps.first == nil {
			count = max(count, 2)
		}
	}
	first = append(first, make([]shuffle.Record, max(min(count, join.MaxSources+1)-len(first), 0))...)
	for source := range min(count, join.MaxSources+1) {
		index, tag := source, wire.NumberTag(source)
		if order != nil {
			index, tag = order[source], tags[order[source]]
		}
		p := ps.bySource[index]
		if p == nil {
			if ps.first != nil && len(inputs) == 0 && first[index].Key == nil {
				return nil, nil, fmt.Errorf("no mapper read source %d; feed the reducer every source, empty ones too", source+1)
			}
			p = ps.guess(tag, first[index], sources)
		}
		sources = append(sources, p)
	}
	return sources, order, nil
}

func (ps *prefaces) byName(tags []string) (order []int, err error) {
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i], _ = wire.TagName(tag)
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(names[a], names[b]) })
	if ps.program.Hooks != nil && ps.program.Hooks.Tag != nil {
		return order, nil
	}
	return order, input.CheckNotParts(names)
}

// guess describes a source that no preface did: one without files, or one whose
// mapper was not told that this is its reducer. It goes by the first record.
func (ps *prefaces) guess(tag string, first shuffle.Record, before []*wire.Preface) *wire.Preface {
	p := &wire.Preface{Tag: tag, File: "source " + tag, Table: result.Table{Key: []int{0}}}
	if p.Name, _ = wire.TagName(tag); ps.first != nil {
		for part := 1; part < len(ps.first.Key); part++ {
			p.Key = append(p.Key, part)
		}
	}
	if first.Key == nil {
		return p
	}
	hints := delimited.Hints{Otherwise: delimited.OneColumn, Header: delimited.HeaderNever}
	if len(before) > 0 && bytes.IndexByte(first.Value, byte(before[0].Delimiter)) >= 0 {
		hints.Delimiter = before[0].Delimiter
	}
	layout, rows, err := delimited.Detect(append(first.Value, '\n'), hints)
	if err != nil {
		layout = delimited.Layout{Dialect: delimited.Dialect{Delimiter: delimited.Comma}, Width: 1}
	}
	if p.Delimiter, p.Width = layout.Delimiter, layout.Width; len(before) > 0 {
		p.Delimiter = p.Delimiter.Or(before[0].Delimiter)
	}
	if !wire.HoldsWholeRows(tag) {
		p.Width += len(p.Key)
	} else if len(rows) > 0 && len(p.Key) == 1 {
		p.Key[0] = max(slices.Index(rows[0].Cells, string(first.Key)), 0)
	}
	return p
}
