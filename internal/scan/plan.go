// Package scan turns a source's rows into batches: it parses them, deals with
// the bad ones, and gives each its key and value.
package scan

import (
	"strings"

	"streamjoin/internal/delimited"
)

// Matching is the rules by which different texts are the same key.
type Matching struct {
	IgnoreCase  bool
	IgnoreZeros bool // at the start of a number
	MatchEmpty  bool // empty and null parts match each other
}

func (m Matching) String() string {
	var flags []string
	for flag, set := range []bool{m.IgnoreCase, m.IgnoreZeros, m.MatchEmpty} {
		if set {
			flags = append(flags, []string{"--ignore-case", "--ignore-zeros", "--match-empty"}[flag])
		}
	}
	return strings.Join(flags, " ")
}

// A Plan says how one source is scanned. It holds only data, so that a whole
// job can send it to its tasks.
type Plan struct {
	Layout   delimited.Layout
	Out      delimited.Delimiter // between the fields of a value
	OnBadRow delimited.Action
	OneLine  bool // refuse quoted line breaks
	Matching Matching
	Null     string // text that counts as empty in a key

	// A table's rows get the tag Source.
	Source      int
	Key, Values []int // columns
	KeepKeyless bool  // rows that match nothing for want of a key
	KeepWritten bool  // keys as written

	Edges *Edges // if set, the rows are a self-join's instead
	Lines bool   // if set, the rows are lines for Options.Hooks instead
	Tag   string // what a custom join calls the source
}

// Counts is the account of a scan. A self-join counts each parent column of a row.
type Counts struct {
	Read     int64 // all below the header, but for blank ones
	Keyless  int64
	Rejected int64
	Padded   int64
	Dropped  int64 // by a hook, or as Edges.Loops says
}

// Add adds other's counts.
func (c *Counts) Add(other Counts) {
	c.Read += other.Read
	c.Keyless += other.Keyless
	c.Rejected += other.Rejected
	c.Padded += other.Padded
	c.Dropped += other.Dropped
}
