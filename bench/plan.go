package main

import (
	"context"
	"fmt"
	"slices"
)

// A trial is one named piece of the benchmark, which adds rows to a table.
type trial struct {
	name   string
	job    job    // its inputs are generated before run is called
	script string // our command line, for --print
	run    func(ctx context.Context) error
}

// plan lists the trials that the flags ask for.
func (b *bench) plan(base job) ([]trial, error) {
	var trials []trial
	for _, size := range b.sizes {
		for _, s := range shapes {
			j, l := base, b.large
			j.shape = s
			if size == "small" {
				j, l = j.shrunk(), b.small
			}
			trials = append(trials, trial{j.name, j, j.script(j.command), func(ctx context.Context) error { return b.raceJoin(ctx, l, j) }})
			if j.small || (j.name != selfJoin.name && j.name != customersOrders.name) {
				continue
			}
			// One of the budgets depends on the inputs' size.
			if slices.ContainsFunc(b.mainTrials(j), b.wants) {
				if err := j.generate(); err != nil {
					return nil, err
				}
				trials = append(trials, b.mainTrials(j)...)
			}
		}
	}
	return slices.DeleteFunc(trials, func(t trial) bool { return !b.wants(t) }), nil
}

// mainTrials lists the further trials of a main join.
func (b *bench) mainTrials(j job) []trial {
	var trials []trial
	add := func(name string, j job, script string, run func(context.Context) error) {
		trials = append(trials, trial{fmt.Sprintf("%s/%s", j.name, name), j, script, run})
	}
	for _, v := range variants(j, b.tenfold) {
		test := v.grown(j)
		add(v.name, test, test.script(v.test), func(ctx context.Context) error { return b.raceVariant(ctx, j, v) })
	}
	add("pipe", j, j.pipe(wires[0]), func(ctx context.Context) error { return b.racePipes(ctx, j) })
	for _, wire := range wires {
		add("tasks-"+wire, j, j.into(j.mapper(wire)), func(ctx context.Context) error { return b.timeTasks(ctx, j, wire) })
	}
	return trials
}

func (b *bench) wants(t trial) bool { return b.only.MatchString(t.name) }
