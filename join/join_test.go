package join

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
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
	// Keys may differ in their first word, their second, or past what a block compares.
	for _, start := range []string{"", "8 bytes.", "fifteen bytes..", "more than sixteen bytes", strings.Repeat(".", 31), strings.Repeat(".", 255)} {
		a, b, ab, c := start+"a", start+"b", start+"ab", start+"c"
		for _, rows := range []int64{6, 1 << 20} {
			var table Table
			table.Reset(Spec{Sources: 2}, 0, Size{Rows: rows})
			require.NoError(t, table.Write(colliding(1, a, b, b)))
			require.NoError(t, table.Write(colliding(1, ab, b, a)))
			assert.Equal(t, 3, table.Groups())
			var pairs []string
			prober := Prober{Emitter: emitter(func(m *Matches) error {
				for refs := m.Refs; len(refs) > 0; refs = refs[2:] {
					pairs = append(pairs, string(m.Value(0, refs[0])), string(m.Value(1, refs[1])))
				}
				return nil
			})}
			prober.Reset(&table)
			for _, key := range []string{ab, c, b} {
				require.NoError(t, prober.Write(colliding(0, key)))
			}
			want := []string{ab, ab, b, b, b, b, b, b}
			assert.Equal(t, want, pairs)

			pairs = nil
			require.NoError(t, prober.Write(colliding(0, ab, c, b)))
			assert.Equal(t, want, pairs, "hits and a miss in one batch")
		}
	}
}

func TestASearchPassesOtherHashesAndWrapsRound(t *testing.T) {
	// Every row's home is the last slot, and the last row finds only a free one.
	rows, added := make([]Row, BatchRows), make([]entry, BatchRows)
	for i := range rows {
		rows[i].Hash, added[i] = uint64(i)<<32|math.MaxUint32, entry(i+1)%BatchRows
	}
	s, found := make(slots, BatchRows), make([]entry, BatchRows)
	s.claim(rows, added, found[:BatchRows-1])
	clear(found)
	s.match(rows, found)
	assert.Equal(t, added, found)
}

func TestAKeyHasOneHashWhateverFollowsIt(t *testing.T) {
	const text = "the quick brown fox jumps over the lazy dog"
	b := Batch{Keys: []byte(text)}
	for _, at := range []int{0, 1} {
		for length := range len(text) {
			b.Rows = append(b.Rows, Row{Key: Span{uint32(at), uint32(length)}})
		}
	}
	b.HashKeys()
	keys := map[uint64]string{}
	for i, row := range b.Rows {
		require.Equal(t, Hash(b.Key(i)), row.Hash, "%q", b.Key(i))
		keys[row.Hash] = string(b.Key(i))
	}
	assert.Len(t, keys, len(b.Rows)-1, "only the empty key comes twice")
}

func TestNoWordHidesTheOtherFromTheHash(t *testing.T) {
	const keys = 1000
	hashes := map[uint64]bool{}
	for word := range uint64(keys) {
		hashes[HashWords(lowSalt, word, 16)], hashes[HashWords(word, highSalt, 16)] = true, true
	}
	assert.Len(t, hashes, 2*keys)
}

func TestClassesCountAsTheirKeysWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spec := range []Spec{{Sources: 2}, {Sources: 2, Kind: Full}, {Sources: 2, Kind: Anti}, {Sources: 3, Kind: Left}, {Sources: 9}} {
		const keys, streamed = 3000, 1
		var table Table
		var prober Prober
		var want Stats
		table.Reset(spec, streamed, Size{Rows: keys})
		rows := make([][]int64, keys)
		send := func(sink Sink, source int) {
			for key := range rows {
				b := Batch{Source: source}
				for range rows[key][source] {
					b.Add([]byte(strconv.Itoa(key)), nil, nil)
				}
				require.NoError(t, sink.Write(&b))
			}
		}
		for key := range rows {
			for range spec.Sources {
				rows[key] = append(rows[key], []int64{0, 1, 1, 1, 1, 2, 3, 20}[random.IntN(8)])
			}
			if slices.Max(rows[key]) > 0 {
				want.CountKey(&spec, []byte(strconv.Itoa(key)), rows[key])
			}
		}
		for source := range spec.Sources {
			if source != streamed {
				send(&table, source)
			}
		}
		prober.Reset(&table)
		send(&prober, streamed)
		require.NoError(t, prober.Finish([]*Prober{&prober}, 0, table.Groups()))

		assert.Equal(t, want.Results, prober.Stats.Results, "%+v", spec)
		for source, counts := range want.Sources {
			got := prober.Stats.Sources[source]
			got.Samples, counts.Samples = nil, nil
			assert.Equal(t, counts, got, "%+v, source %d", spec, source)
		}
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
