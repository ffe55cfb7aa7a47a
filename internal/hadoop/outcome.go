package hadoop

import (
	"bytes"
	"context"

	"streamjoin/internal/step"
	"streamjoin/internal/streaming"
	"streamjoin/internal/task"
	"streamjoin/join"
)

func (j *job) outcome(counters streaming.Counters) step.Outcome {
	o := step.Outcome{Strategy: j.strategy(), Written: counters[streaming.RowsWritten]}
	if counters == nil {
		o.Written = -1
		j.note("the launcher printed no counters, so no rows were counted")
		return o
	}
	for i := range j.sources {
		counts, isHeld := j.held[i]
		if !isHeld && j.plan.Counted(i) == i {
			if i >= streaming.CountedSources {
				j.note("Hadoop has counters for only the first %d sources", streaming.CountedSources)
				break
			}
			counts = counters.Scanned(i)
		}
		o.Scanned = append(o.Scanned, counts)
	}
	for source := range min(j.step.Spec.Sources, streaming.CountedSources) {
		o.Stats.Sources = append(o.Stats.Sources, counters.Matched(source))
		if _, isHeld := j.held[source]; isHeld && counters[task.Mappers] > 1 {
			o.Uncounted |= join.Only(source)
			j.note("matched rows of a source that was broadcast could not be counted; --strategy repartition counts them")
		}
	}
	return o
}

// addSamples adds the unmatched keys that tasks have left. A report is right without them.
func (j *job) addSamples(ctx context.Context, o *step.Outcome) {
	if j.plan.Samples == "" {
		return
	}
	left, err := j.files.storage.Find(ctx, j.plan.Samples)
	if err != nil {
		return
	}
	for _, f := range left.Files {
		var encoded bytes.Buffer
		if j.files.copyTo(ctx, &encoded, f.Path) != nil || task.ReadSamples(&encoded, &o.Stats) != nil {
			return
		}
	}
}
