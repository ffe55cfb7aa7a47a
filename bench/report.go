package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"streamjoin/bench/internal/measure"
)

// results holds what the trials have found.
type results struct {
	large, small            *league
	ourselves, pipes, tasks *measure.Table
	unchecked               map[string]bool // shapes for which no peer's rows were known
}

func newResults(peers []peer) results {
	return results{
		large:     newLeague("Large inputs", peers),
		small:     newLeague(fmt.Sprintf("Small inputs (%d rows)", smallRows), peers),
		ourselves: newVariantTable(),
		pipes:     newPipeTable(),
		tasks:     newTaskTable(),
		unchecked: map[string]bool{},
	}
}

// report prints the tables, and draws the chart.
func (b *bench) report(ctx context.Context, out io.Writer) error {
	var text strings.Builder
	text.WriteString(measure.Setup(ctx))
	for _, p := range b.peers {
		fmt.Fprintf(&text, ", %s %s", p.name, p.version)
	}
	fmt.Fprintf(&text, ".\nData set %s; best of %d runs; wall time and peak resident memory.\n", b.data.Name(), b.runs)
	if b.reuse {
		text.WriteString("The peers' times may be from an earlier run.\n")
	}
	if len(b.unchecked) > 0 {
		fmt.Fprintf(&text, "Rows not checked, since no peer has run: %s.\n", strings.Join(slices.Sorted(maps.Keys(b.unchecked)), ", "))
	}
	for _, table := range []fmt.Stringer{b.large, b.small, b.ourselves, b.pipes, b.tasks} {
		text.WriteString(table.String())
	}
	if _, err := io.WriteString(out, text.String()); err != nil || b.chart == "" {
		return err
	}
	if len(b.large.ratios) == 0 {
		return errors.New("no chart: it needs a large shape and a peer")
	}
	return os.WriteFile(b.chart, []byte(chart(b.large.ratios)), 0o644) //nolint:gosec // the chart is for publishing
}
