package join

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type emitter func(*Matches) error

func (e emitter) Emit(m *Matches) error { return e(m) }

// colliding returns a batch of keys, as their own values, that all have one hash.
func colliding(source int, keys ...string) *Batch {
	b := &Batch{Source: source}
	for i, key := range keys {
		b.Add([]byte(key), nil, []byte(key))
		b.Rows[i].Hash = math.MaxUint64 // its slot is the last, so the search wraps round
	}
	return b
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	for _, rows := range []int64{3, 1 << 20} {
		var table Table
		table.Reset(Spec{Sources: 2}, 0, Size{Rows: rows})
		require.NoError(t, table.Write(colliding(1, "a", "b", "ab")))
		var pairs []string
		prober := Prober{Emitter: emitter(func(m *Matches) error {
			for refs := m.Refs; len(refs) > 0; refs = refs[2:] {
				pairs = append(pairs, string(m.Value(0, refs[0]))+"="+string(m.Value(1, refs[1])))
			}
			return nil
		})}
		prober.Reset(&table)
		require.NoError(t, prober.Write(colliding(0, "ab", "c", "b")))
		assert.Equal(t, []string{"ab=ab", "b=b"}, pairs)
	}
}

func TestCountingGoesOnAfterEnough(t *testing.T) {
	var table Table
	table.Reset(Spec{Sources: 2}, 0, Size{Rows: 2})
	require.NoError(t, table.Write(colliding(1, "a", "a")))
	calls := 0
	prober := Prober{Emitter: emitter(func(*Matches) error { calls++; return ErrEnough })}
	prober.Reset(&table)
	for range 3 {
		require.NoError(t, prober.Write(colliding(0, "a")))
	}
	require.NoError(t, prober.Finish([]*Prober{&prober}, 0, table.Groups()))
	assert.Equal(t, 1, calls)
	assert.Equal(t, []HotKey{{Key: "a", Rows: 5, Results: 6}}, prober.Stats.Hot)
}

func TestResultsSaturate(t *testing.T) {
	var stats Stats
	for _, key := range []string{"a", "b"} {
		stats.CountKey(&Spec{Sources: 3}, []byte(key), []int64{1 << 30, 1 << 30, 1 << 30})
	}
	assert.EqualValues(t, math.MaxInt64, stats.Results)
}

func TestTheMostSources(t *testing.T) {
	inner, right := Spec{Sources: MaxSources}, Spec{Sources: MaxSources, Kind: Right}
	assert.True(t, inner.Keeps(math.MaxUint64))
	assert.False(t, inner.Keeps(math.MaxUint64>>1))
	assert.True(t, right.Keeps(Only(MaxSources-1)))
}
