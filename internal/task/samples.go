package task

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"slices"

	"streamjoin/join"
)

// samplers is how many tasks leave samples, since the job reads every file.
const samplers = 16

// leaveSamples leaves some unmatched keys, which no counter can carry, if the
// job's report is likely to show them.
func (t *task) leaveSamples(ctx context.Context, stats join.Stats) {
	if t.Samples == "" || t.env.Partition() >= samplers || len(stats.Sources) == 0 {
		return
	}
	mostlyUnmatched := func(s join.SourceStats) bool { return s.Unmatched > s.Matched }
	if t.Examples && stats.Sources[0].Unmatched > 0 || slices.ContainsFunc(stats.Sources, mostlyUnmatched) {
		var encoded bytes.Buffer
		_ = gob.NewEncoder(&encoded).Encode(stats.Sources) // plain data into memory
		t.leave(ctx, t.Samples, &encoded)
	}
}

// ReadSamples adds the keys in a file of [Plan.Samples] to stats.
func ReadSamples(r io.Reader, stats *join.Stats) error {
	var sources []join.SourceStats
	if err := gob.NewDecoder(r).Decode(&sources); err != nil {
		return err
	}
	sources = sources[:min(len(sources), len(stats.Sources))]
	for i, source := range sources {
		sources[i] = join.SourceStats{Samples: source.Samples} // the counters have the counts
	}
	stats.Add(join.Stats{Sources: sources})
	return nil
}
