package hadoop

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"streamjoin/internal/task"
)

func anywhere(at int64) (int64, error) { return at, nil }

func TestDealer(t *testing.T) {
	type ranges = [][]task.Range
	for name, c := range map[string]struct {
		lengths []int64
		cut     cutFunc
		want    ranges
	}{
		"no files still get a mapper": {nil, nil, ranges{nil}},
		"small files share a split":   {[]int64{40, 0, 40, 40}, nil, ranges{{{}, {File: 1}, {File: 2}}, {{File: 3}}}},
		"a scrap stays with its file": {[]int64{210}, anywhere, ranges{{{End: 100}}, {{Start: 100}}}},
		"a range fills what is left":  {[]int64{30, 150}, anywhere, ranges{{{}, {File: 1, End: 70}}, {{File: 1, Start: 70}}}},
		"a large whole file is alone": {[]int64{10, 500, 10}, nil, ranges{{{}}, {{File: 1}}, {{File: 2}}}},
		"a cut past the end is none":  {[]int64{500}, func(int64) (int64, error) { return 500, nil }, ranges{{{}}}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDealer(100)
			for file, length := range c.lengths {
				require.NoError(t, d.deal(task.Range{File: file}, length, c.cut))
			}
			assert.Equal(t, c.want, d.splits)
		})
	}
}

func TestDealerPassesOnAFailedCut(t *testing.T) {
	err := newDealer(1).deal(task.Range{}, 9, func(int64) (int64, error) { return 0, io.ErrClosedPipe })
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestDealerGivesOutEveryByteOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, drift := rapid.Int64Range(1, 200).Draw(t, "size"), rapid.Int64Range(0, 50).Draw(t, "drift")
		lengths := rapid.SliceOfN(rapid.Int64Range(0, 1000), 1, 10).Draw(t, "lengths")
		d, total := newDealer(size), int64(0)
		for file, length := range lengths {
			total += length
			require.NoError(t, d.deal(task.Range{File: file}, length, func(at int64) (int64, error) { return at + drift, nil }))
		}
		assert.LessOrEqual(t, int64(len(d.splits)), total/size+1)
		var next task.Range
		for _, split := range d.splits {
			require.NotEmpty(t, split)
			var bytes int64
			for _, r := range split {
				require.Equal(t, next.File, r.File)
				require.Equal(t, next.Start, r.Start)
				if next.Start = r.End; r.End == 0 {
					next.File, r.End = r.File+1, lengths[r.File]
				} else {
					require.Greater(t, r.End, r.Start)
					require.Less(t, r.End, lengths[r.File])
				}
				bytes += r.End - r.Start
			}
			assert.LessOrEqual(t, bytes, size+max(size/8, drift))
		}
		assert.Equal(t, task.Range{File: len(lengths)}, next)
	})
}
