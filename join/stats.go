package join

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"streamjoin/internal/printable"
)

// sampleKeys is how many keys stand as examples of anything.
const sampleKeys = 3

// Stats is the account of a join. Rows with an empty key are in no source's
// counts here, but are among the results if the join keeps them.
type Stats struct {
	Sources []SourceStats
	Results int64    // tuples, emitted or not; stops at math.MaxInt64
	Hot     []HotKey // the heaviest keys, heaviest first
}

// SourceStats counts one source's rows.
type SourceStats struct {
	Matched, Unmatched int64
	Samples            []string // a few keys of unmatched rows
}

// A HotKey is a key with many rows or results.
type HotKey struct {
	Key     string `json:"key"`
	Rows    int64  `json:"rows"`
	Results int64  `json:"results"`
}

func (h HotKey) weight() int64 { return max(h.Rows, h.Results) }

// CountKey records a key that has the given number of rows in each source.
func (s *Stats) CountKey(spec *Spec, key []byte, rows []int64) {
	s.grow(len(rows))
	if results, notable := s.count(spec, rows, 1); notable {
		s.note(spec, key, rows, results)
	}
}

// count adds up keys that each have these rows. It leaves a key itself, which
// costs a cache miss to read, to note, and reports whether note has a use for it.
func (s *Stats) count(spec *Spec, rows []int64, keys int64) (results int64, notable bool) {
	present, total := presence(rows)
	matched := spec.matches(present)
	for source, n := range rows {
		counts := &s.Sources[source]
		if matched {
			counts.Matched += n * keys
		} else {
			counts.Unmatched += n * keys
			notable = notable || n > 0 && len(counts.Samples) < sampleKeys
		}
	}
	if spec.Keeps(present) {
		results = 1
		shown := spec.Shown()
		for source, n := range rows {
			if n > 1 && shown.Has(source) && spec.Kind != Minimum {
				results = saturatingProduct(results, n)
			}
		}
		s.addResults(saturatingProduct(results, keys))
	}
	return results, notable || s.isHot(max(total, results))
}

func (s *Stats) note(spec *Spec, key []byte, rows []int64, results int64) {
	present, total := presence(rows)
	for source := range rows {
		if present.Has(source) && !spec.matches(present) {
			s.Sources[source].sample(key)
		}
	}
	if s.isHot(max(total, results)) {
		s.addHot(HotKey{string(key), total, results})
	}
}

// Add merges in the statistics of other keys.
func (s *Stats) Add(other Stats) {
	s.grow(len(other.Sources))
	for source, counts := range other.Sources {
		s.Sources[source].Matched += counts.Matched
		s.Sources[source].Unmatched += counts.Unmatched
		for _, key := range counts.Samples {
			s.Sources[source].sample([]byte(key))
		}
	}
	s.addResults(other.Results)
	for _, hot := range other.Hot {
		s.addHot(hot)
	}
}

func (s *Stats) grow(sources int) {
	for len(s.Sources) < sources {
		s.Sources = append(s.Sources, SourceStats{})
	}
}

func (s *Stats) addResults(n int64) { s.Results += min(n, math.MaxInt64-s.Results) }

func (s *Stats) isHot(weight int64) bool {
	return len(s.Hot) < sampleKeys || weight > s.Hot[sampleKeys-1].weight()
}

func (s *Stats) addHot(key HotKey) {
	s.Hot = append(s.Hot, key)
	slices.SortStableFunc(s.Hot, func(a, b HotKey) int { return cmp.Compare(b.weight(), a.weight()) })
	s.Hot = s.Hot[:min(len(s.Hot), sampleKeys)]
}

func (s *SourceStats) sample(key []byte) { s.Samples = withSample(s.Samples, key) }

// withSample adds a key to samples that are few and lack it.
func withSample(samples []string, key []byte) []string {
	if len(samples) == sampleKeys || slices.ContainsFunc(samples, func(known string) bool { return known == string(key) }) {
		return samples
	}
	return append(samples, string(key))
}

func presence(rows []int64) (present SourceSet, total int64) {
	for source, n := range rows {
		present |= SourceSet(min(n, 1)) << (source % MaxSources)
		total += n
	}
	return present, total
}

func saturatingProduct(a, b int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low <= math.MaxInt64 {
		return int64(low)
	}
	return math.MaxInt64
}

// A RepeatError says that a source in [Spec.Unique] repeats a key.
type RepeatError struct {
	Source int
	Keys   []string // examples
}

func (e *RepeatError) Error() string {
	return fmt.Sprintf("--unique %d failed: source %[1]d repeats the key %s", e.Source+1, printable.QuoteAll(e.Keys))
}
