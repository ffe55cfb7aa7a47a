package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"streamjoin/bench/internal/measure"
)

var wires = []string{"plain", "packed"}

// sortLines is sort at its fastest: comparing bytes, with room for all its input.
const sortLines = "LC_ALL=C sort -S 2G"

// task returns the command line of j's map, combine or reduce task.
func (j job) task(name string) string {
	family, _, _ := strings.Cut(j.command, " ")
	command := j.executable(family + "-" + name)
	if family == "datajoin" && name == "reduce" {
		command += " --format table"
	}
	return command
}

func (j job) mapper(wire string) string {
	return fmt.Sprintf("%s --wire %s %s", j.task("map"), wire, j.arguments())
}

func (j job) pipe(wire string) string {
	return j.into(j.mapper(wire) + " | " + sortLines + " | " + j.task("reduce"))
}

// sortAndJoin returns the same job for GNU sort and join.
func (j job) sortAndJoin() string {
	delimiter := shellescape.Quote(string(j.format().Delimiter))
	sorted := func(input, column int) string {
		return fmt.Sprintf("<(%s -t %s -k %d,%[3]d %s)", sortLines, delimiter, column, j.path(input))
	}
	join := "LC_ALL=C join -t " + delimiter
	if j.name == selfJoin.name {
		return fmt.Sprintf(`{ printf 'grandchild\tgrandparent\n'; %s -1 2 -2 1 -o 1.1,2.2 %s %s; }`, join, sorted(0, 2), sorted(0, 1))
	}
	return fmt.Sprintf("%s %s %s", join, sorted(0, 1), sorted(1, 1))
}

func newPipeTable() *measure.Table {
	return &measure.Table{
		Title:   "`map | sort | reduce`",
		Columns: []string{"Shape", "Wire", "Took", "GNU `sort` and `join`", "Against them"},
	}
}

func (b *bench) racePipes(ctx context.Context, j job) error {
	gnu, err := b.checked(ctx, j, j.into(j.sortAndJoin()))
	if err != nil {
		return err
	}
	for _, wire := range wires {
		ours, err := b.checked(ctx, j, j.pipe(wire))
		if err != nil {
			return err
		}
		b.pipes.Add(j.name, wire, measure.Seconds(ours.Time), measure.Seconds(gnu.Time), measure.Ratio(gnu.Time, ours.Time))
	}
	return nil
}

func newTaskTable() *measure.Table {
	return &measure.Table{
		Title:   "Each task alone",
		Columns: []string{"Shape", "Wire", "Task", "In", "Out", "Out as a share of in", "Took", "MB/s in"},
		Note: "Combiner and reducer read the mapper's sorted output. So a combiner's In and Out are the bytes " +
			"shuffled without it and with it, when one mapper sees all rows.",
	}
}

// timeTasks times the tasks of one wire, each from a file to a file.
func (b *bench) timeTasks(ctx context.Context, j job, wire string) error {
	add := func(task string, in int64, result outcome) {
		out := measure.Size(j.output)
		b.tasks.Add(j.name, wire, task, measure.Megabytes(in), measure.Megabytes(out), fmt.Sprintf("%.0f%%", 100*float64(out)/float64(in)),
			j.cell(result), fmt.Sprintf("%.0f", float64(in)/1e6/result.Time.Seconds()))
	}
	mapped, err := b.best(ctx, j, false, j.into(j.mapper(wire)))
	if err != nil {
		return err
	}
	add("map", j.inputBytes(), mapped)

	sorted := j.output + ".sorted"
	defer os.Remove(sorted)
	if _, err := measure.Run(ctx, sortLines+" "+shellescape.QuoteCommand([]string{"-o", sorted, j.output})); err != nil {
		return err
	}
	onSorted := func(task string) string { return j.into(j.task(task) + " < " + shellescape.Quote(sorted)) }
	combined, err := b.best(ctx, j, false, onSorted("combine"))
	if err != nil {
		return err
	}
	add("combine", measure.Size(sorted), combined)
	reduced, err := b.checked(ctx, j, onSorted("reduce"))
	if err != nil {
		return err
	}
	add("reduce", measure.Size(sorted), reduced)
	return nil
}
