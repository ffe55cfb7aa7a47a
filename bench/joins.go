package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"streamjoin/bench/internal/measure"
)

// A league is the table of all shapes at one size.
type league struct {
	measure.Table
	ratios []ratio
}

// A ratio is the faster peer's time over ours.
type ratio struct {
	shape string
	value float64
}

func newLeague(title string, peers []peer) *league {
	l := &league{Table: measure.Table{Title: title, Columns: []string{"Shape", "Input", "Rows out", "streamjoin"}}}
	for _, p := range peers {
		l.Columns = append(l.Columns, p.name)
	}
	l.Columns = append(l.Columns, "Floor", "Against the faster peer")
	return l
}

// raceJoin times the peers, us and the floor on one job.
func (b *bench) raceJoin(ctx context.Context, l *league, j job) error {
	var peers []outcome
	for _, p := range b.peers {
		result, err := b.racePeer(ctx, j, p)
		if err != nil {
			return err
		}
		if len(peers) > 0 && result.Sum != peers[0].Sum {
			return fmt.Errorf("the peers disagree: %s has %v, and %s %v", b.peers[0].name, peers[0].Sum, p.name, result.Sum)
		}
		peers = append(peers, result)
	}
	ours, err := b.checked(ctx, j, j.script(j.command))
	if err != nil {
		return err
	}
	kept := j.output + ".kept"
	if err := os.Rename(j.output, kept); err != nil {
		return err
	}
	defer os.Remove(kept)
	floor, err := b.best(ctx, j, false, j.floor(kept))
	if err != nil {
		return err
	}

	rows := ours.Sum.Rows
	if j.header {
		rows--
	}
	cells := []string{j.name, measure.Megabytes(j.inputBytes()), humanize.Comma(rows), j.cell(ours)}
	var times []time.Duration
	for _, result := range peers {
		cells, times = append(cells, j.cell(result)), append(times, result.Time)
	}
	against := ""
	if len(times) > 0 {
		against = measure.Ratio(slices.Min(times), ours.Time)
		l.ratios = append(l.ratios, ratio{j.name, slices.Min(times).Seconds() / ours.Time.Seconds()})
		l.Note = fmt.Sprintf("Geometric mean against the faster peer: **%.2f×**.", geometricMean(l.ratios))
	}
	l.Add(append(cells, measure.Seconds(floor.Time), against)...)
	return nil
}

// cell shows an outcome. A small job's memory is below what we can measure.
func (j job) cell(o outcome) string {
	if j.small {
		return measure.Seconds(o.Time)
	}
	return measure.Seconds(o.Time) + ", " + measure.Megabytes(o.Memory)
}

func geometricMean(ratios []ratio) float64 {
	var logs float64
	for _, r := range ratios {
		logs += math.Log(r.value)
	}
	return math.Exp(logs / float64(len(ratios)))
}
