// Package naive gives tests random joins, and their answers by nested loops.
// It shares no logic with the engine.
package naive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"streamjoin/join"
)

// Rules say which texts are one key.
type Rules struct{ IgnoreCase, IgnoreZeros, MatchEmpty bool }

var leadingZeros = regexp.MustCompile(`^0+([0-9])`)

// Fold returns what all spellings of a text have in common.
func (r Rules) Fold(text string) string {
	if r.IgnoreZeros {
		text = leadingZeros.ReplaceAllString(text, "$1")
	}
	if r.IgnoreCase {
		text = strings.ToLower(text)
	}
	return text
}

// key returns what cells match by, or nothing if they match nothing.
func (r Rules) key(null string, cells ...Cell) string {
	var parts []string
	for _, cell := range cells {
		text := cell.Text
		if !cell.Quoted {
			text = strings.Trim(text, " ")
		}
		if text == null {
			text = ""
		}
		if text == "" && !r.MatchEmpty {
			return ""
		}
		parts = append(parts, r.Fold(text))
	}
	return fmt.Sprintf("%q", parts)
}

// A Column is one column of one table, both from 0.
type Column struct{ Table, Index int }

// A Join is a multi-source join.
type Join struct {
	Rules
	Tables     []Table
	Kind       join.Kind
	MinSources int
	Fill       string
	Select     []Column
}

// Counts is what became of a table's rows.
type Counts struct{ Read, Matched, Unmatched, EmptyKey int64 }

// An Answer is what a join must give.
type Answer struct {
	Header  []string
	Rows    [][]string
	Ordered int // the first so many rows hold a row of the first table, and are in its order
	Counts  []Counts
	Repeats []bool // whether each table repeats a key
}

// Answer runs the join.
func (j *Join) Answer() Answer {
	a := Answer{Counts: make([]Counts, len(j.Tables)), Repeats: make([]bool, len(j.Tables))}
	columns, keys := j.Columns(), make([][]string, len(j.Tables))
	for _, c := range columns {
		if header := j.Tables[c.Table].Header; header != nil {
			a.Header = append(a.Header, header[c.Index])
		}
	}
	for source, t := range j.Tables {
		for _, row := range t.Rows {
			keys[source] = append(keys[source], j.key(t.Null, t.keyCells(row)...))
		}
	}
	for source, t := range j.Tables {
		for i, key := range keys[source] {
			partners := j.partners(keys, key)
			a.Repeats[source] = a.Repeats[source] || len(partners[source]) > 1
			partners[source] = [][]Cell{t.Rows[i]}
			kept, matched := j.judge(partners)
			a.Counts[source].add(key == "", matched)
			// A tuple is made once, from the first table that has its key.
			if !kept || len(slices.Concat(partners[:source]...)) > 0 {
				continue
			}
			if j.Kind == join.Semi {
				clear(partners[1:])
			}
			for _, tuple := range cross(partners) {
				a.Rows = append(a.Rows, j.row(columns, tuple, t.keyCells(t.Rows[i])))
			}
		}
		if source == 0 {
			a.Ordered = len(a.Rows)
		}
	}
	return a
}

func (c *Counts) add(keyless, matched bool) {
	switch c.Read++; {
	case keyless:
		c.EmptyKey++
	case matched:
		c.Matched++
	default:
		c.Unmatched++
	}
}

func (j *Join) partners(keys [][]string, key string) [][][]Cell {
	partners := make([][][]Cell, len(keys))
	for source := range keys {
		for i, other := range keys[source] {
			if key != "" && other == key {
				partners[source] = append(partners[source], j.Tables[source].Rows[i])
			}
		}
	}
	return partners
}

func (j *Join) judge(partners [][][]Cell) (kept, matched bool) {
	present := 0
	for _, rows := range partners {
		present += min(len(rows), 1)
	}
	first, last := len(partners[0]) > 0, len(partners[len(partners)-1]) > 0
	switch j.Kind {
	case join.Left:
		kept = first
	case join.Right:
		kept = last
	case join.Full:
		kept = true
	case join.Anti:
		return first && present == 1, first && present > 1
	case join.AtLeast:
		kept = present >= j.MinSources
	default:
		kept = present == len(partners)
	}
	return kept, kept && present > 1
}

// cross gives a table without rows a nil row in each tuple.
func cross(partners [][][]Cell) (tuples [][][]Cell) {
	if len(partners) == 0 {
		return [][][]Cell{nil}
	}
	rows, rests := partners[0], cross(partners[1:])
	if len(rows) == 0 {
		rows = [][]Cell{nil}
	}
	for _, row := range rows {
		for _, rest := range rests {
			tuples = append(tuples, append([][]Cell{row}, rest...))
		}
	}
	return tuples
}

func (j *Join) row(columns []Column, tuple [][]Cell, key []Cell) (row []string) {
	for _, c := range columns {
		text := j.Fill
		if tuple[c.Table] != nil {
			text = tuple[c.Table][c.Index].Text
		} else if part := slices.Index(j.Tables[c.Table].Key, c.Index); part >= 0 {
			text = key[part].Text
		}
		row = append(row, text)
	}
	return row
}

// Columns returns the result's columns.
func (j *Join) Columns() (columns []Column) {
	if j.Select != nil {
		return j.Select
	}
	for source, t := range j.Shown() {
		for index := range t.Width {
			if source == 0 || !slices.Contains(t.Key, index) {
				columns = append(columns, Column{source, index})
			}
		}
	}
	return columns
}

// Shown returns the tables whose columns may be in the result.
func (j *Join) Shown() []Table {
	if j.Kind == join.Semi || j.Kind == join.Anti {
		return j.Tables[:1]
	}
	return j.Tables
}
