// Package result lays out a join's columns, and writes its matches as text.
package result

import (
	"slices"
	"strconv"

	"streamjoin/internal/delimited"
	"streamjoin/join"
)

// A Table is what is known of a source's columns.
type Table struct {
	Name   string   // may be empty
	Width  int      // 0 if it has no rows
	Header []string // nil if it has none
	Key    []int
}

// Options shape the result.
type Options struct {
	Dialect   delimited.Dialect
	Shown     join.SourceSet
	Select    []string
	Fill      string // for a missing source's columns
	Keyed     bool   // rows open with their key and Separator
	Separator string
}

// A Plan says how a tuple becomes a line.
type Plan struct {
	Options
	Names   []string // the header, if there is one
	KeyName []string
	Columns [][]int // of each source that its values must hold, in order
	Pieces  []Piece
	Arrives []delimited.Delimiter // what parts each source's values
	Tags    []string              // of each source, if a hook makes the lines instead
}

// A Piece is neighbouring result columns from one source.
type Piece struct {
	Source   int
	Fields   []int // places in the source's value
	KeyParts []int // for each field, which part of the key it is, or -1
	Whole    bool  // the value is the piece, byte for byte
	IsKey    bool  // it is made from the key instead
}

// A column is one column of one source.
type column struct{ source, index int }

// New lays out the join of tables: the first whole, then the others without
// their keys, unless options select columns.
func New(tables []Table, options Options) (*Plan, error) {
	tables = slices.Clone(tables)
	var columns []column
	for source := range tables {
		t := &tables[source]
		if t.Width == 0 {
			t.Width = slices.Max(t.Key) + 1 // an outer join still fills in its key
		}
		for _, index := range UsualColumns(*t, source == 0) {
			if options.Shown.Has(source) {
				columns = append(columns, column{source, index})
			}
		}
	}
	names := newNaming(tables, columns)
	if options.Select != nil {
		var err error
		if columns, err = names.choose(options.Select, options.Shown); err != nil {
			return nil, err
		}
	}
	p := &Plan{Options: options, Columns: make([][]int, len(tables))}
	for _, c := range columns {
		p.add(c, slices.Index(tables[c.source].Key, c.index))
	}
	if slices.ContainsFunc(columns, func(c column) bool { return tables[c.source].Header != nil }) {
		for _, c := range columns {
			p.Names = append(p.Names, names.unique(c))
		}
		for _, index := range tables[0].Key {
			p.KeyName = append(p.KeyName, names.unique(column{0, index}))
		}
	}
	for source := range tables {
		p.Arrives = append(p.Arrives, options.Dialect.Delimiter)
		p.markWhole(source, len(p.Columns[source]))
	}
	return p, nil
}

// Values lays out a result that is the sources' values side by side, each of
// the given width.
func Values(dialect delimited.Dialect, names []string, widths ...int) *Plan {
	p := &Plan{Options: Options{Dialect: dialect}, Names: names, Columns: make([][]int, len(widths))}
	for source, width := range widths {
		for index := range width {
			p.add(column{source, index}, -1)
		}
		p.Arrives = append(p.Arrives, dialect.Delimiter)
		p.markWhole(source, width)
	}
	return p
}

// Pairs lays out a result whose keys are pairs. If measured, the value follows.
func Pairs(dialect delimited.Dialect, names []string, measured bool) *Plan {
	p := Values(dialect, names, 1)
	key := Piece{IsKey: true, Fields: []int{0, 1}, KeyParts: []int{0, 1}}
	if p.Pieces = append([]Piece{key}, p.Pieces...); !measured {
		p.Pieces = p.Pieces[:1]
	}
	return p
}

func (p *Plan) add(c column, keyPart int) {
	if len(p.Pieces) == 0 || p.Pieces[len(p.Pieces)-1].Source != c.source {
		p.Pieces = append(p.Pieces, Piece{Source: c.source})
	}
	piece := &p.Pieces[len(p.Pieces)-1]
	piece.Fields, piece.KeyParts = append(piece.Fields, len(p.Columns[c.source])), append(piece.KeyParts, keyPart)
	p.Columns[c.source] = append(p.Columns[c.source], c.index)
}

func (p *Plan) markWhole(source, fields int) {
	for i := range p.Pieces {
		if piece := &p.Pieces[i]; piece.Source == source {
			piece.Whole = len(piece.Fields) == fields && slices.IsSorted(piece.Fields) && p.Arrives[source] == p.Dialect.Delimiter
		}
	}
}

// Receive adapts the plan to values that were made without it: a source's
// values hold the given columns, parted by delimiter.
func (p *Plan) Receive(source int, columns []int, delimiter delimited.Delimiter) {
	for _, piece := range p.Pieces {
		for i, field := range piece.Fields {
			if piece.Source == source {
				piece.Fields[i] = slices.Index(columns, p.Columns[source][field])
			}
		}
	}
	p.Columns[source], p.Arrives[source] = columns, delimiter
	p.markWhole(source, len(columns))
}

// UsualColumns returns the columns that a source adds to a join when nothing is selected.
func UsualColumns(t Table, first bool) (columns []int) {
	for index := range t.Width {
		if first || !slices.Contains(t.Key, index) {
			columns = append(columns, index)
		}
	}
	return columns
}

// Header returns the header line, or nothing if the result has none.
func (p *Plan) Header() []byte {
	if p.Names == nil {
		return nil
	}
	var line []byte
	if p.Keyed {
		line = append(p.appendKey(line, joinFields(p.KeyName, delimited.Tab)), p.Separator...)
	}
	return append(append(line, joinFields(p.Names, p.Dialect.Delimiter)...), '\n')
}

func joinFields(fields []string, delimiter delimited.Delimiter) (text []byte) {
	for i, field := range fields {
		if i > 0 {
			text = append(text, byte(delimiter))
		}
		text = delimited.AppendField(text, []byte(field), delimiter)
	}
	return text
}

func number(index int) string { return strconv.Itoa(index + 1) }
