package streaming

import (
	"fmt"

	"streamjoin/internal/scan"
	"streamjoin/join"
)

// CountedSources have counters of their own. Hadoop fails a job that has over
// 120 counters, and uses about half of them itself.
const CountedSources = 8

// RowsWritten is the counter of results.
const RowsWritten = "rows written"

// Counters are a finished job's, by name.
type Counters map[string]int64

// sourceCounter returns the name of a source's counter. A source below 0 is any.
func sourceCounter(source int, name string) string {
	switch {
	case source < 0:
		return name
	case source >= CountedSources:
		return "later sources " + name
	}
	return fmt.Sprintf("source %d %s", source+1, name)
}

func scanCounters(c *scan.Counts) map[string]*int64 {
	return map[string]*int64{
		"rows read": &c.Read, "rows with an empty key": &c.Keyless, "rows rejected": &c.Rejected,
		"rows padded": &c.Padded, "rows dropped": &c.Dropped,
	}
}

func joinCounters(s *join.SourceStats) map[string]*int64 {
	return map[string]*int64{"rows matched": &s.Matched, "rows unmatched": &s.Unmatched}
}

// Scanned reports what a mapper read of a source.
func (r *Reporter) Scanned(source int, counts scan.Counts) { r.countAll(source, scanCounters(&counts)) }

// Matched reports what a task joined of a source.
func (r *Reporter) Matched(source int, stats join.SourceStats) {
	r.countAll(source, joinCounters(&stats))
}

func (r *Reporter) countAll(source int, counters map[string]*int64) {
	for name, n := range counters {
		r.Count(sourceCounter(source, name), *n)
	}
}

// Scanned returns what all mappers read of a source.
func (c Counters) Scanned(source int) (counts scan.Counts) {
	c.load(source, scanCounters(&counts))
	return counts
}

// Matched returns what all tasks joined of a source.
func (c Counters) Matched(source int) (stats join.SourceStats) {
	c.load(source, joinCounters(&stats))
	return stats
}

func (c Counters) load(source int, counters map[string]*int64) {
	for name, n := range counters {
		*n = c[sourceCounter(source, name)]
	}
}
