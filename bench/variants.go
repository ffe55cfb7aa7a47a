package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"streamjoin/bench/internal/measure"
)

// A variant times one of our commands against another of ours on the same job.
type variant struct {
	name       string
	base, test string // command lines
	growth     int    // the test's input, as a multiple of the base's
}

// variants lists those of a main join.
func variants(j job, tenfold bool) []variant {
	with := func(flags string) string { return j.command + " " + flags }
	budget := with("--memory 64MB")
	list := []variant{
		{"64MB", j.command, budget, 1},
		{"tenth", j.command, with(fmt.Sprintf("--memory %dMB", max(1, j.inputBytes()/10e6))), 1},
		{"one-thread", with("--threads 2"), with("--threads 1"), 1},
	}
	if tenfold {
		list = append(list, variant{"tenfold", budget, budget, 10})
	}
	if j.name == customersOrders.name {
		list = append(list, variant{"hooks", j.command, hooksExample, 1})
	}
	return list
}

// grown returns the job on which the variant's test runs.
func (v variant) grown(j job) job {
	j.data = j.data.Scaled(float64(v.growth))
	return j
}

// hooksExample is the program in examples/ that does datajoin's job through Go hooks.
const hooksExample = "classic"

func newVariantTable() *measure.Table {
	return &measure.Table{
		Title:   "Against ourselves",
		Columns: []string{"Case", "Command", "Took", "Base", "Took", "Time per row against the base"},
	}
}

func (b *bench) raceVariant(ctx context.Context, j job, v variant) error {
	if _, err := os.Stat(filepath.Join(j.bin, hooksExample)); err != nil && v.test == hooksExample {
		b.ourselves.Note = "The hooks case was skipped: there is no examples/" + hooksExample + "."
		measure.Progress("  %s", b.ourselves.Note)
		return nil
	}
	base, err := b.checked(ctx, j, j.script(v.base))
	if err != nil {
		return err
	}
	test, err := b.checked(ctx, v.grown(j), v.grown(j).script(v.test))
	if err != nil {
		return err
	}
	if v.growth == 1 && test.Sum != base.Sum {
		return fmt.Errorf("wrong rows: %v, where %q has %v", test.Sum, v.base, base.Sum)
	}
	b.ourselves.Add(j.name+"/"+v.name, "`"+v.test+"`", j.cell(test), "`"+v.base+"`", j.cell(base),
		measure.Ratio(test.Time, base.Time*time.Duration(v.growth)))
	return nil
}
