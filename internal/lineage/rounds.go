package lineage

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"streamjoin/internal/delimited"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/step"
	"streamjoin/join"
)

// roundSlack is how many times the limit on rows a round may write. Its rows
// repeat, so it may pass the limit though the result will not.
const roundSlack = 100

// tabbed is the dialect in which rounds pass on their pairs.
var tabbed = delimited.Dialect{Delimiter: delimited.Tab, Quoting: delimited.RFC}

type rounds struct {
	*Job
	executor step.Executor
	outcome  Outcome
}

// pairs are what a round kept. A dry run on Hadoop keeps no Rows, and ends there.
type pairs struct {
	step.Outcome
	measured bool
}

func (r *rounds) run(ctx context.Context, s *step.Step) (step.Outcome, error) {
	if s.MaxRows = r.MaxRows; !s.Final {
		s.MaxRows = min(r.MaxRows, math.MaxInt64/roundSlack) * roundSlack
	}
	o, err := r.executor.Run(ctx, s)
	if r.outcome.Rounds++; r.outcome.Rounds == 1 {
		r.outcome.Scanned, r.outcome.Strategy = o.Scanned, o.Strategy
	}
	if r.outcome.Spilled += o.Spilled; s.Final {
		r.outcome.Written = o.Written
	}
	return o, err
}

func (r *rounds) edges(use scan.EdgeUse) []step.Input {
	inputs := slices.Clone(r.Edges)
	for i := range inputs {
		edges := *inputs[i].Plan.Edges
		edges.Use, edges.Reread = use, true
		inputs[i].Plan.Edges = &edges
	}
	return inputs
}

// reread returns the input that reads a round's pairs.
func (r *rounds) reread(p pairs, edges scan.Edges) step.Input {
	edges.Child, edges.Parents, edges.Pairs, edges.Measured = 0, []int{1}, true, p.measured
	plan := scan.Plan{Layout: delimited.Layout{Dialect: tabbed, Width: 2}, Out: delimited.Tab, Matching: r.Edges[0].Plan.Matching, Edges: &edges}
	if p.measured {
		plan.Layout.Width++
	}
	return step.Input{Source: p.Rows, Plan: plan}
}

func (r *rounds) discard(all ...pairs) {
	for _, p := range all {
		r.executor.Discard(p.Rows)
	}
}

// chain joins pairs to pairs.
func (r *rounds) chain(ctx context.Context, measured bool, inputs ...step.Input) (pairs, error) {
	plan := result.Values(tabbed, nil, 1, 1)
	if measured {
		plan = result.Values(tabbed, nil, 1, 2)
	}
	o, err := r.run(ctx, &step.Step{Spec: join.Spec{Sources: 2}, Inputs: inputs, Result: plan})
	return pairs{o, measured}, err
}

var least = join.Spec{Sources: 1, Kind: join.Minimum}

// once keeps each pair once, with its least distance.
func (r *rounds) once(ctx context.Context, measured bool, inputs ...step.Input) (pairs, error) {
	o, err := r.run(ctx, &step.Step{Spec: least, Inputs: inputs, Result: result.Pairs(tabbed, nil, measured)})
	return pairs{o, measured}, err
}

// finish writes each of the pairs once, as the job's result.
func (r *rounds) finish(ctx context.Context, p pairs, loops scan.Loops) error {
	in := r.reread(p, scan.Edges{Use: scan.Distinct, Loops: loops})
	_, err := r.run(ctx, &step.Step{Spec: least, Inputs: []step.Input{in}, Result: r.Result(), Final: true})
	return err
}

func (r *rounds) grandparents(ctx context.Context) error {
	if !r.Distinct {
		// Names go straight to the result, so they are quoted for its delimiter.
		inputs := slices.Clone(r.Edges)
		for i := range inputs {
			inputs[i].Plan.Out = r.Dialect.Delimiter
		}
		o, err := r.run(ctx, &step.Step{Spec: join.Spec{Sources: 2}, Inputs: inputs, Result: r.Result(), Final: true})
		r.outcome.Outcome = o
		return err
	}
	all, err := r.chain(ctx, false, r.edges(scan.Both)...)
	if r.outcome.Stats, r.outcome.Uncounted = all.Stats, all.Uncounted; err != nil || all.Rows == nil {
		r.outcome.Written = all.Written
		return err
	}
	return r.finish(ctx, all, scan.KeepLoops)
}

// climb walks up from each person if the distinct edges fit in memory, and
// otherwise leaves them to inRounds.
func (r *rounds) climb(ctx context.Context, measured bool, inRounds func(context.Context, pairs) error) error {
	edges, err := r.once(ctx, measured, r.edges(scan.Distinct)...)
	if err != nil || edges.Rows == nil {
		r.outcome.Written = edges.Written
		return err
	}
	if walked, err := r.walk(ctx, edges); walked {
		return err
	}
	return inRounds(ctx, edges)
}

// depth raises the edges to a power, by squaring.
func (r *rounds) depth(ctx context.Context, edges pairs) error {
	// From the depth's highest bit down, square; for a set bit, go one further.
	var uppers []*pairs
	reach := edges
	for bit := bits.Len(uint(r.Depth)) - 2; bit >= 0; bit-- {
		if uppers = append(uppers, &reach); r.Depth>>bit&1 == 1 {
			uppers = append(uppers, &edges)
		}
	}
	for i, upper := range uppers {
		longer, err := r.chain(ctx, false, r.reread(reach, scan.Edges{Use: scan.Lower}), r.reread(*upper, scan.Edges{Use: scan.Upper}))
		if err != nil {
			return err
		}
		if reach.Rows != edges.Rows {
			r.discard(reach)
		}
		if i == len(uppers)-1 || longer.Written == 0 {
			return r.finish(ctx, longer, scan.KeepLoops)
		}
		if reach, err = r.once(ctx, false, r.reread(longer, scan.Edges{Use: scan.Distinct})); err != nil {
			return err
		}
		r.discard(longer)
	}
	return nil
}

// ancestors doubles the reach of the known pairs until no new one turns up.
// Every shortest route longer than the stride begins with a pair exactly that
// far apart, so only those are extended: squaring all pairs would make each new
// one once for every person on its route.
func (r *rounds) ancestors(ctx context.Context, known pairs) error {
	for stride := 1; ; stride *= 2 {
		longer, err := r.chain(ctx, true, r.reread(known, scan.Edges{Use: scan.Extend, Stride: stride}))
		if err != nil {
			return err
		}
		if longer.Written == 0 {
			break
		}
		distinct := scan.Edges{Use: scan.Distinct, Loops: scan.DropLoops}
		merged, err := r.once(ctx, true, r.reread(known, distinct), r.reread(longer, distinct))
		if err != nil {
			return err
		}
		if merged.Scanned[1].Dropped > 0 && r.outcome.Cycles == nil {
			if err := r.nameCycles(ctx, longer); err != nil {
				return err
			}
		}
		r.discard(known, longer)
		grew := merged.Written > known.Written-merged.Scanned[0].Dropped
		if known = merged; !grew {
			break
		}
	}
	return r.finish(ctx, known, scan.DropLoops)
}

func (r *rounds) nameCycles(ctx context.Context, among pairs) error {
	loops, err := r.once(ctx, false, r.reread(among, scan.Edges{Use: scan.Distinct, Loops: scan.OnlyLoops}))
	if err != nil {
		return err
	}
	defer r.discard(loops)
	head, err := loops.Rows.Head(ctx)
	for _, row := range tabbed.Sample(head.Text, cycleExamples) {
		r.outcome.Cycles = append(r.outcome.Cycles, row.Cells[0])
	}
	return err
}
