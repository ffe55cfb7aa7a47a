package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamjoin/internal/delimited"
	"streamjoin/internal/naive"
	"streamjoin/internal/ordered"
	"streamjoin/internal/result"
	"streamjoin/internal/spill"
	"streamjoin/join"
)

// A feed deals rows of a key and a value to threads, a few at a time.
type feed struct {
	source int
	rows   [][]naive.Cell
	taken  []int // by each thread
}

func (f *feed) Next(_ context.Context, thread int, sink join.Sink) error {
	const portion = 7
	first := (f.taken[thread]*len(f.taken) + thread) * portion
	if f.taken[thread]++; first >= len(f.rows) {
		return io.EOF
	}
	b := join.Batch{Source: f.source}
	for _, row := range f.rows[first:min(first+portion, len(f.rows))] {
		b.Add([]byte(row[0].Text), nil, []byte(row[1].Text))
	}
	return sink.Write(&b)
}

// A trial is one engine's run of a join.
type trial struct {
	*Engine
	t       *testing.T
	j       *naive.Join
	out     strings.Builder
	buckets *spill.Buckets
}

// newTrial gives several threads a budget that New would leave to one.
func newTrial(t *testing.T, j *naive.Join, threads int, memory int64) *trial {
	tr := &trial{t: t, j: j}
	tr.Engine = New(Limits{Threads: threads}, &tr.out)
	tr.budget = newBudget(Limits{Memory: memory})
	tr.pool = spill.NewPool(256, tr.budget.pages, "")
	tr.Engine.out = ordered.New(&tr.out, threads, tr.budget.output)
	for i, w := range tr.workers {
		w.lane = tr.Engine.out.Lane(i)
	}
	plan := result.Values(delimited.Dialect{Delimiter: delimited.Comma}, nil, slices.Repeat([]int{1}, len(j.Shown()))...)
	plan.Fill = j.Fill
	tr.Define(join.Spec{Sources: len(j.Tables), Kind: j.Kind, MinSources: j.MinSources}, plan.Emitters(new(result.Count), nil))
	tr.buckets = tr.Buckets(1 << 20)
	t.Cleanup(tr.buckets.Close)
	return tr
}

func (tr *trial) feed(source int, rows [][]naive.Cell) Feed {
	if !tr.spec.Keeps(join.Only(source)) {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row []naive.Cell) bool { return row[0].Text == "" })
	}
	return &feed{source, rows, make([]int, tr.Threads())}
}

func (tr *trial) collect(source int, rows [][]naive.Cell) {
	require.NoError(tr.t, tr.Collect(tr.t.Context(), tr.feed(source, rows), tr.buckets))
}

func (tr *trial) run(streamed int) {
	for source, table := range tr.j.Tables {
		if source != streamed {
			tr.collect(source, table.Rows)
		}
	}
	if streamed == join.NoSource {
		require.NoError(tr.t, tr.Repartition(tr.t.Context(), tr.buckets))
	} else {
		require.NoError(tr.t, tr.Broadcast(tr.t.Context(), tr.buckets, streamed, tr.feed(streamed, tr.j.Tables[streamed].Rows)))
	}
}

// randomJoin returns tables of a key and a value, whose result is the values.
func randomJoin(r *naive.Rand, rows func(source, sources int) int, key func() string) *naive.Join {
	j, sources := &naive.Join{Fill: "-"}, 2+r.IntN(3)
	j.Kind, j.MinSources = r.Kind(sources)
	for source := range sources {
		t := naive.Table{Width: 2, Key: []int{0}}
		for i := range rows(source, sources) {
			value := fmt.Sprintf("%d.%d%s", source, i, strings.Repeat("v", naive.Pick(r, 0, 0, 40, 300)))
			t.Rows = append(t.Rows, []naive.Cell{{Text: key()}, {Text: value}})
		}
		j.Tables = append(j.Tables, t)
	}
	for source := range j.Shown() {
		j.Select = append(j.Select, naive.Column{Table: source, Index: 1})
	}
	return j
}

func check(t *testing.T, j *naive.Join, out string, stats join.Stats) {
	t.Helper()
	want := j.Answer()
	require.Equal(t, naive.Sorted(want.Rows), naive.Sorted(naive.Parse(out, ",", false)))
	require.EqualValues(t, len(want.Rows), stats.Results)
	for source, counts := range want.Counts {
		got := stats.Sources[source]
		require.Equal(t, []int64{counts.Matched, counts.Unmatched}, []int64{got.Matched, got.Unmatched}, "source %d", source)
	}
}

func TestThreadsAgreeWithNestedLoops(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 150, func(t *testing.T, r *naive.Rand) {
		var hot int
		j := randomJoin(r, func(_, sources int) int { hot = []int{2: 4, 3: 16, 4: 40}[sources]; return r.IntN(250) }, func() string {
			if r.OneIn(hot) {
				return naive.Pick(r, "hot", "hot", "warm", "")
			}
			return strconv.Itoa(r.IntN(200))
		})
		threads, memory, streamed := 1+r.IntN(4), naive.Pick[int64](r, 10_000, 100_000, 1<<30), max(r.IntN(2*len(j.Tables))-len(j.Tables), join.NoSource)
		first, second := newTrial(t, j, threads, memory), newTrial(t, j, threads, memory)
		first.run(streamed)
		second.run(streamed)
		check(t, j, first.out.String(), first.Stats())
		require.Zero(t, strings.Compare(first.out.String(), second.out.String()), "two runs gave different bytes")
	})
}

func TestThreadsShareAHotBucket(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 14, func(t *testing.T, r *naive.Rand) {
		large := r.IntN(2)
		j := randomJoin(r, func(source, _ int) int {
			if source == large {
				return 600
			}
			return r.IntN(4)
		}, func() string { return naive.Pick(r, "hot", "hot", "hot", strconv.Itoa(r.IntN(50))) })
		for _, row := range j.Tables[large].Rows {
			row[1].Text += strings.Repeat("v", 2*sharedBytes/600)
		}
		tr := newTrial(t, j, 3, naive.Pick[int64](r, 4000, 1<<30))
		tr.buckets = spill.New(tr.pool, spill.Cut{Buckets: 16, Level: 1}, tr.Threads())
		defer tr.buckets.Close()
		tr.run(join.NoSource)
		check(t, j, tr.out.String(), tr.Stats())
	})
}

// Each mapper deals the spread source's rows to the reducers from the first,
// and copies the other sources' rows to all.
func TestSharesOfAHotKeyAddUp(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 300, func(t *testing.T, r *naive.Rand) {
		j := randomJoin(r, func(_, sources int) int { return naive.Pick(r, 0, 1, 2, 5, 48/sources/sources) }, func() string { return "hot" })
		spread, reducers := r.IntN(len(j.Shown())), 1+r.IntN(5)
		dealt := make([][][]naive.Cell, reducers)
		for _, split := range r.Split(j.Tables[spread]) {
			for i, row := range split.Rows {
				dealt[i%reducers] = append(dealt[i%reducers], row)
			}
		}
		var out strings.Builder
		var stats join.Stats
		for reducer, share := range dealt {
			tr := newTrial(t, j, 1, naive.Pick[int64](r, 1000, 1<<30))
			for source, table := range j.Tables {
				if source == spread {
					table.Rows = share
				}
				tr.collect(source, table.Rows)
			}
			require.NoError(t, tr.JoinShare(t.Context(), tr.buckets, Share{Key: []byte("hot"), Spread: spread, First: reducer == 0}))
			out.WriteString(tr.out.String())
			stats.Add(tr.Stats())
		}
		check(t, j, out.String(), stats)
	})
}

func TestSpillingToAMissingDirectory(t *testing.T) {
	e := New(Limits{Memory: 1000, TempDir: filepath.Join(t.TempDir(), "none")}, io.Discard)
	buckets := e.Buckets(0)
	defer buckets.Close()
	err := e.Collect(t.Context(), &feed{rows: [][]naive.Cell{{{Text: "key"}, {Text: "value"}}}, taken: []int{0}}, buckets)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.ErrorContains(t, err, "--temp-dir")
}

// Holding the larger of two close sources could cost a broadcast.
func TestTheLargestSourceIsStreamed(t *testing.T) {
	e := New(Limits{}, io.Discard)
	e.Define(join.Spec{Sources: 2}, nil)
	require.Equal(t, 0, e.Streamed([]int64{1001, 1000}))
	require.Equal(t, 1, e.Streamed([]int64{1000, 1001}))
}
