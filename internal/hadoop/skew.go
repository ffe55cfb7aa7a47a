package hadoop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/internal/scan"
	"streamjoin/internal/task"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

const (
	// A source is sampled in this many windows, spread evenly over its bytes.
	windows    = 32
	windowSize = 64 << 10

	// leastSeen is how often the sample must hold a key for it to count.
	leastSeen = 16
	maxHot    = 32
)

// A tally estimates the rows of each key from a sample.
type tally struct {
	sources int
	weight  float64 // rows that a sampled row stands for
	keys    map[string]*estimate
}

type estimate struct {
	key  string
	seen int
	rows []float64 // by source
	work float64
}

func (t *tally) Write(b *join.Batch) error {
	for i := range b.Rows {
		e := t.keys[string(b.Key(i))]
		if e == nil {
			e = &estimate{key: string(b.Key(i)), rows: make([]float64, t.sources)}
			t.keys[e.key] = e
		}
		e.seen++
		e.rows[b.Source] += t.weight
	}
	return nil
}

// hotKeys finds the keys that would give one reducer far more than its share.
// A poor sample costs time, but never a row.
func (j *job) hotKeys(ctx context.Context) (hot []task.HotKey) {
	spec, reducers := &j.step.Spec, j.plan.Reducers
	if reducers < 2 || spec.Kind == join.Minimum || j.DryRun != nil {
		return nil
	}
	t := &tally{sources: spec.Sources, keys: map[string]*estimate{}}
	for i := range j.sources {
		j.sample(ctx, i, t)
	}
	var total float64
	var frequent []*estimate
	var names []string
	for _, e := range t.keys {
		results := 1.0
		for source, rows := range e.rows {
			if e.work += rows; spec.Shown().Has(source) {
				results *= max(rows, 1)
			}
		}
		if e.seen >= leastSeen && e.key != "" {
			e.work, frequent = e.work+results, append(frequent, e)
		}
		total += e.work
	}
	slices.SortFunc(frequent, func(a, b *estimate) int { return cmp.Or(cmp.Compare(b.work, a.work), strings.Compare(a.key, b.key)) })
	for _, e := range frequent {
		if e.work < total/float64(4*reducers) || len(hot) == maxHot || j.plan.Buckets+(len(hot)+1)*reducers > wire.MaxBuckets {
			break
		}
		if spread := slices.Index(e.rows, slices.Max(e.rows)); spec.Shown().Has(spread) && !spec.NeedsAll().Has(spread) {
			hot = append(hot, task.HotKey{Key: e.key, Spread: spread})
			names = append(names, printable.Quote(e.key))
		}
	}
	if hot != nil {
		j.note("hot keys were spread over all reducers: %s", strings.Join(names[:min(len(names), 3)], ", "))
	}
	return hot
}

func (j *job) sample(ctx context.Context, i int, t *tally) {
	in, total := &j.plan.Inputs[i], j.sources[i].Size()
	plan := in.Plan
	plan.OnBadRow = delimited.Skip
	stride := max(total/windows, windowSize)
	t.weight = float64(stride) / windowSize
	next := int64(0) // where the next window begins, from the start of this file
	for n, f := range in.Files {
		for ; next < f.Size; next += stride {
			window := task.Range{File: n, Start: next, End: next + windowSize}
			if client, _ := j.files.client(f.Path); client == nil || input.IsCompressed(f.Path) || in.Encoding != "" {
				if window.Start = 0; next >= stride {
					continue // only its opening can be read at little cost
				}
				window.End = windows * windowSize
			}
			// A window may begin or end inside quotes; the job itself will name real faults.
			_, _ = scan.All(ctx, in.Source(j.files.storage, window), &plan, scan.Options{Hooks: j.Program.Hooks}, t)
		}
		next -= f.Size
	}
}
