// Package lineage answers what one self-join cannot: distinct pairs, pairs a
// given number of generations apart, and all ancestors.
//
// Each is a loop over steps, which runs alike on this machine and on Hadoop.
// A step is dear on Hadoop, so the loops double their reach in each round.
// Where the edges fit this machine's memory, it is quicker to walk up from each
// person a generation at a time.
package lineage

import (
	"context"

	"streamjoin/internal/delimited"
	"streamjoin/internal/result"
	"streamjoin/internal/step"
)

// cycleExamples is how many people on cycles are named.
const cycleExamples = 3

// A Job is a question about a table of children and parents.
type Job struct {
	Edges     []step.Input
	Distinct  bool
	Depth     int // 0 means 2
	Ancestors bool
	Dialect   delimited.Dialect // of the result
	MaxRows   int64
}

// An Outcome is the account of a job.
type Outcome struct {
	step.Outcome // Scanned is of the edges. Stats is empty unless the job is about grandparents.
	Rounds       int
	Cycles       []string // some people who would be their own ancestors
}

// Run runs the job's steps.
func (j *Job) Run(ctx context.Context, executor step.Executor) (Outcome, error) {
	r := rounds{Job: j, executor: executor}
	var err error
	switch {
	case j.Ancestors:
		err = r.climb(ctx, true, r.ancestors)
	case j.Depth > 2:
		err = r.climb(ctx, false, r.depth)
	default:
		err = r.grandparents(ctx)
	}
	return r.outcome, err
}

// Result lays out the job's result.
func (j *Job) Result() *result.Plan {
	switch {
	case j.Ancestors:
		return result.Pairs(j.Dialect, []string{"descendant", "ancestor", "generations"}, true)
	case j.Depth > 2:
		return result.Pairs(j.Dialect, []string{"descendant", "ancestor"}, false)
	case j.Distinct:
		return result.Pairs(j.Dialect, result.Grandparents(j.Dialect).Names, false)
	}
	return result.Grandparents(j.Dialect)
}
