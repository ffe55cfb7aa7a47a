package reading

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/usage"
	"streamjoin/join"
)

// hiveNull is what Hive, whose delimiter is Ctrl-A, writes for a null.
const hiveNull = `\N`

// A Source is a source with all that is known of it before it is read.
type Source struct {
	*input.Source
	Plan  scan.Plan    // lacks Values, which depend on the result
	Table result.Table // in the self-join, Key is the child and then the parents
	Head  input.Head
}

// A Survey looks at the sources of one program.
type Survey struct {
	*Options
	Program join.Program
	// Unless is the header rule where the options have none.
	Unless delimited.HeaderRule
	// MidFile says that the input begins inside a file, below any header.
	MidFile bool
}

// All looks at every source of a job.
func (s Survey) All(ctx context.Context, sources []*input.Source) ([]*Source, error) {
	if err := s.CheckCount(len(sources)); err != nil {
		return nil, err
	}
	var all []*Source
	defer func() {
		for _, source := range all {
			source.shortenHead()
		}
	}()
	var keyNames []string
	for index, source := range sources {
		found, err := s.One(ctx, source, index)
		if err != nil {
			return nil, err
		}
		if all = append(all, found); keyNames == nil {
			keyNames = found.KeyNames()
		}
	}
	if s.Program.Self || keyNames == nil || s.Unless != delimited.HeaderIfEvident {
		return all, nil
	}
	// A first row that names the key as another source's header does is a header too.
	for index, source := range all {
		if source.Table.Header == nil {
			if err := s.detect(source, index, keyNames); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// One looks at the source with this index.
func (s Survey) One(ctx context.Context, from *input.Source, index int) (_ *Source, err error) {
	if index >= s.perSource() && s.perSource() > 1 {
		return nil, s.CheckCount(index + 1)
	}
	source := &Source{Source: from}
	if _, from.Encoding, err = s.settings(index); err != nil {
		return nil, err
	}
	if source.Head, err = from.Head(ctx); err != nil {
		return nil, err
	}
	var known []string
	if s.Program.Self {
		known = []string{"child", "parent"}
	}
	return source, s.detect(source, index, known)
}

func (s Survey) detect(source *Source, index int, known []string) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", source.Label(), err)
		}
	}()
	hints := delimited.Hints{Otherwise: delimited.OneColumn, Header: s.headerRule(index, s.Unless), Known: known}
	if hints.Dialect, _, err = s.settings(index); err != nil {
		return err
	}
	lists := []string{cmp.Or(of(s.Key, index), "1")}
	switch {
	case s.Program.Hooks != nil:
		hints.Delimiter, hints.Quoting = delimited.OneColumn, delimited.NoQuoting
		hints.Header = s.headerRule(index, delimited.HeaderNever)
	case s.Program.Self:
		hints.Otherwise, lists = delimited.Spaces, []string{s.Child, s.Parent}
		if hints.Header == delimited.HeaderNever {
			hints.Header = delimited.HeaderIfKnown
		}
	}
	for _, list := range lists {
		hints.Names = append(hints.Names, delimited.Names(Columns(list))...)
	}
	if hints.EndsAtCR = source.Head.EndsAtCR; s.MidFile {
		hints.Header = delimited.HeaderNever
	}
	layout, rows, err := delimited.Detect(source.Head.Text, hints)
	if err != nil {
		return err
	}
	source.adopt(layout)
	source.Plan = scan.Plan{
		Layout: layout, OnBadRow: s.action(), Matching: s.Matching(), Null: of(s.Null, index),
		Source: index, Lines: s.Program.Hooks != nil, Tag: cmp.Or(source.Name, strconv.Itoa(index+1)),
	}
	if layout.Delimiter == delimited.CtrlA && source.Plan.Null == "" {
		source.Plan.Null = hiveNull
	}
	if s.Program.Self {
		return s.findEdges(source, rows)
	}
	source.Table.Key, err = source.find(lists[0], 0)
	source.Plan.Key = source.Table.Key
	return err
}

// shortenHead keeps only a sample, since a head of long rows would take many
// megabytes for as long as the job runs.
func (s *Source) shortenHead() {
	const sample = 1 << 20
	if text := s.Head.Text; len(text) > sample {
		s.Head.Text = bytes.Clone(text[:bytes.LastIndexByte(text[:sample], s.Plan.Layout.Newline())+1])
	}
}

// adopt describes the source's columns, which end with those of its folders.
func (s *Source) adopt(layout delimited.Layout) {
	s.Table = result.Table{Name: s.Name, Width: layout.Width, Header: layout.Header}
	if layout.Width > 0 {
		s.Table.Width += len(s.Folders)
	}
	if layout.Header != nil {
		s.Table.Header = slices.Concat(layout.Header, s.Folders)
	}
}

// find returns the indexes of a list of columns. In a source without rows, any
// will do, and they count up from first.
func (s *Source) find(list string, first int) (indexes []int, err error) {
	columns := Columns(list)
	if slices.ContainsFunc(s.Table.Header, func(name string) bool { return delimited.SameName(name, list) }) {
		columns = []string{list} // its commas and quotes are part of the name
	}
	if len(columns) == 0 || len(columns) > maxColumns {
		return nil, usage.Errorf("%s must list from 1 to %d columns", printable.Quote(list), maxColumns)
	}
	for i, column := range columns {
		index := first + i
		if s.Table.Width > 0 {
			if index, err = delimited.FindColumn(column, s.Table.Header, s.Table.Width); err != nil {
				return nil, err
			}
		}
		if slices.Contains(indexes, index) {
			return nil, usage.Errorf("%s lists column %d twice", printable.Quote(list), index+1)
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

func (s Survey) findEdges(source *Source, rows []delimited.SampleRow) error {
	child, parent := "1", "2"
	if delimited.HasNames(source.Table.Header, "child", "parent") {
		child, parent = "child", "parent"
	} else if s.Child == "" && s.Parent == "" && source.Plan.Layout.Delimiter == delimited.Spaces && source.Plan.Layout.Width > 2 && len(rows) > 0 {
		return fmt.Errorf("the row %s has %d words, so it is unclear where the child ends; part the names with a tab or a comma, "+
			"or choose columns with --child and --parent", printable.Quote(source.Head.Text[rows[0].Start:rows[0].End-1]), len(rows[0].Cells))
	}
	children, err := source.find(cmp.Or(s.Child, child), 0)
	if err != nil {
		return err
	}
	parents, err := source.find(cmp.Or(s.Parent, parent), 1)
	switch {
	case err != nil:
		return err
	case len(children) != 1:
		return usage.Errorf("--child takes one column")
	case slices.Contains(parents, children[0]):
		return errors.New("child and parent are the same column; give both --child and --parent")
	}
	source.Table.Key = slices.Concat(children, parents)
	source.Plan.Edges, source.Plan.Out = &scan.Edges{Child: children[0], Parents: parents}, delimited.Tab
	return nil
}

// Label returns the source's name for messages.
func (s *Source) Label() string {
	if s.Head.File != nil {
		return s.Head.File.Path
	}
	return s.Arg
}

// KeyNames returns the names of the key columns, or nil if there is no header.
func (s *Source) KeyNames() (names []string) {
	for _, index := range s.Table.Key {
		if s.Table.Header != nil {
			names = append(names, s.Table.Header[index])
		}
	}
	return names
}
