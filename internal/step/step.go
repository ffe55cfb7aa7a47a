// Package step describes one join of a whole job, and runs it on this machine.
// Most jobs are one step; ancestors and distinct pairs take several.
package step

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/join"
)

// A Step is a join, fully planned.
type Step struct {
	Spec    join.Spec
	Inputs  []Input
	Result  *result.Plan
	Final   bool  // its rows are the job's result; otherwise they are kept for later steps
	MaxRows int64 // 0 for no limit
}

// An Input is files and how to scan them.
type Input struct {
	Source *input.Source
	Plan   scan.Plan
}

// OfTables reports whether input i is source i, as it is outside the self-join.
func (s *Step) OfTables() bool { return s.Inputs[0].Plan.Edges == nil }

// textSizes estimates the bytes of each input, and of all.
func (s *Step) textSizes() (each []int64, total int64) {
	for _, in := range s.Inputs {
		size := in.Source.TextSize()
		each, total = append(each, size), total+size
	}
	return each, total
}

// A Strategy is a way to bring a key's rows together.
type Strategy string

// The strategies. The default is Auto.
const (
	Auto        Strategy = "auto"
	Repartition Strategy = "repartition" // cut every source into buckets
	Broadcast   Strategy = "broadcast"   // hold all sources but one whole, where they fit
)

// An Outcome is the account of a step.
type Outcome struct {
	Scanned   []scan.Counts // of each input
	Stats     join.Stats
	Uncounted join.SourceSet // sources whose matched rows could not be counted
	Written   int64          // in a dry run, would be; below 0 if that is not known
	Strategy  Strategy
	Spilled   int64
	Rows      *input.Source // the result of a step that is not final
}

// An Executor runs steps: on this machine, or on Hadoop.
type Executor interface {
	Run(context.Context, *Step) (Outcome, error)
	// Discard removes an earlier step's rows.
	Discard(rows *input.Source)
}

// CheckRows returns an error if the outcome has more rows than a limit above 0.
func CheckRows(limit int64, o Outcome) error {
	if limit <= 0 || o.Written <= limit {
		return nil
	}
	var keys []string
	for _, hot := range o.Stats.Hot {
		if hot.Results > 0 {
			keys = append(keys, fmt.Sprintf("%s (%s)", printable.Quote(hot.Key), humanize.Comma(hot.Results)))
		}
	}
	if keys == nil {
		return fmt.Errorf("--max-rows stopped the join: it gives more than %s rows", humanize.Comma(limit))
	}
	return fmt.Errorf("--max-rows stopped the join: it gives %s rows, which is more than %s; the keys that give most are %s",
		humanize.Comma(max(o.Stats.Results, o.Written)), humanize.Comma(limit), strings.Join(keys, ", "))
}
