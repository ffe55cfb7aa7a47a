package task

import (
	"streamjoin/internal/engine"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// A hot key has a bucket in every reducer. Its rows in the spread source take
// turns at them, and its rows in the other sources are copied to all. A mapper
// starts at the first and goes by the order of its rows, so a retry agrees.

func (p *Plan) shareBucket(hot, reducer int) uint32 {
	return uint32(p.Buckets + hot*p.Reducers + reducer)
}

// share is the reverse of shareBucket.
func (p *Plan) share(bucket int) (engine.Share, bool) {
	if bucket -= p.Buckets; bucket < 0 || bucket >= len(p.Hot)*p.Reducers {
		return engine.Share{}, false
	}
	hot := p.Hot[bucket/p.Reducers]
	return engine.Share{Key: []byte(hot.Key), Spread: hot.Spread, First: bucket%p.Reducers == 0}, true
}

type spreader struct {
	*Plan
	encoder *wire.Encoder
	byHash  map[uint64]int
	turns   []int // of each hot key
}

func newSpreader(plan *Plan, encoder *wire.Encoder) join.Sink {
	if len(plan.Hot) == 0 {
		return encoder
	}
	s := &spreader{Plan: plan, encoder: encoder, byHash: map[uint64]int{}, turns: make([]int, len(plan.Hot))}
	for i, hot := range plan.Hot {
		s.byHash[join.Hash([]byte(hot.Key))] = i
	}
	return s
}

func (s *spreader) Write(b *join.Batch) error {
	buckets := s.encoder.Route(b)
	for i := range b.Rows {
		hot, ok := s.byHash[b.Rows[i].Hash]
		if !ok || s.Hot[hot].Key != string(b.Key(i)) {
			continue
		}
		if s.Hot[hot].Spread == b.Source {
			buckets[i], s.turns[hot] = s.shareBucket(hot, s.turns[hot]), (s.turns[hot]+1)%s.Reducers
			continue
		}
		buckets[i] = s.shareBucket(hot, 0)
		row := join.Batch{Source: b.Source, Keys: b.Keys, Values: b.Values, Rows: b.Rows[i : i+1]}
		for reducer := 1; reducer < s.Reducers; reducer++ {
			if err := s.encoder.WriteRouted(&row, []uint32{s.shareBucket(hot, reducer)}); err != nil {
				return err
			}
		}
	}
	return s.encoder.WriteRouted(b, buckets)
}
