package runner

import (
	"context"

	"streamjoin/internal/delimited"
	"streamjoin/internal/lineage"
	"streamjoin/internal/result"
	"streamjoin/internal/step"
	"streamjoin/internal/usage"
	"streamjoin/join"
)

// work is a planned job, which runs its steps on any executor.
type work func(context.Context, step.Executor) (lineage.Outcome, error)

func (r *run) plan() (work, error) {
	delimiter, err := r.delimiter()
	if err != nil {
		return nil, err
	}
	inputs := make([]step.Input, len(r.sources))
	for i, source := range r.sources {
		inputs[i] = step.Input{Source: source.Source, Plan: source.Plan}
	}
	if r.Program.Self {
		dialect := r.Shape.Options(join.Spec{Sources: 1}, nil, delimiter).Dialect
		job := lineage.Job{Edges: inputs, Distinct: r.Distinct, Depth: r.Depth, Ancestors: r.Ancestors, Dialect: dialect, MaxRows: r.MaxRows}
		return job.Run, nil
	}
	s := &step.Step{Inputs: inputs, Final: true, MaxRows: r.MaxRows}
	if s.Spec, err = r.Shape.Spec(len(inputs)); err != nil {
		return nil, err
	}
	if s.Result, err = r.layOut(s.Spec, delimiter); err != nil {
		return nil, err
	}
	// Only a key that is shown apart from its own row needs its spelling kept.
	keepWritten := s.Result.Keyed || !s.Spec.Follows(0) || r.Select != nil
	for i := range inputs {
		plan := &inputs[i].Plan
		plan.Out, plan.Values = s.Result.Dialect.Delimiter, s.Result.Columns[i]
		plan.KeepKeyless, plan.KeepWritten = s.Spec.Keeps(join.Only(i)), keepWritten && s.Spec.Shown().Has(i)
	}
	return func(ctx context.Context, executor step.Executor) (lineage.Outcome, error) {
		outcome, err := executor.Run(ctx, s)
		return lineage.Outcome{Outcome: outcome}, err
	}, nil
}

func (r *run) layOut(spec join.Spec, delimiter delimited.Delimiter) (*result.Plan, error) {
	if len(r.sources) == 0 {
		return nil, usage.Errorf("the sources hold no files")
	}
	var tables []result.Table
	var dialects []delimited.Dialect
	for _, source := range r.sources {
		if first := r.sources[0]; len(source.Table.Key) != len(first.Table.Key) {
			return nil, usage.Errorf("the key has %d columns in %s, but %d in %s; give every source as many",
				len(first.Table.Key), first.Arg, len(source.Table.Key), source.Arg)
		}
		tables, dialects = append(tables, source.Table), append(dialects, source.Plan.Layout.Dialect)
	}
	options := r.Shape.Options(spec, dialects, delimiter)
	if options.Select = r.Select; r.Program.Hooks != nil {
		return result.Combined(tables, options), nil
	}
	return result.New(tables, options)
}
