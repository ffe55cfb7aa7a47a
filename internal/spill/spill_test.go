package spill

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/join"
)

type collector []string

func (c *collector) Write(b *join.Batch) error {
	for i := range b.Rows {
		*c = append(*c, string(b.Key(i))+"|"+string(b.Written(i))+"|"+string(b.Value(i)))
	}
	return nil
}

// The lengths cross the limits of a short record, of a page and of staging.
func TestRowsComeBackInOrderWhateverSpills(t *testing.T) {
	const pageSize, everything = 512, 1 << 30
	for _, budget := range []int64{0, 20 * pageSize, everything} {
		dir := t.TempDir()
		pool := NewPool(pageSize, budget, dir)
		buckets := New(pool, Cut{Buckets: 1}, 2)
		var want, got collector
		for length := range 2 * pageSize {
			var b join.Batch
			text := []byte(strings.Repeat("\xff", length))
			if length == 100 {
				text = make([]byte, stagingSize)
			}
			b.Add([]byte("k"), nil, text)
			b.Add(append(text, 'k'), text[:length%3], nil)
			require.NoError(t, want.Write(&b))
			require.NoError(t, buckets.Lane(length/pageSize).Write(&b))
		}
		require.NoError(t, buckets.Lane(1).Flush())
		require.NoError(t, buckets.Lane(0).Flush())

		var scanner Scanner
		rows := buckets.Rows(0, 0)
		bounds := rows.Blocks(3 * pageSize)
		for i := range bounds[1:] {
			require.NoError(t, scanner.Scan(rows, bounds[i], bounds[i+1], 0, &got))
		}
		assert.Equal(t, want, got)
		assert.EqualValues(t, len(want), rows.Size().Rows)
		assert.Equal(t, budget < everything, buckets.Spilled() > 0)

		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, files, "spill files have no name")
		buckets.Close()
		assert.Zero(t, pool.lent)
	}
}

// numbered fills buckets with the keys from 0 up to n.
func numbered(t *testing.T, pool *Pool, cut Cut, n int) *Buckets {
	buckets := New(pool, cut, 1)
	t.Cleanup(buckets.Close)
	for key := range n {
		var b join.Batch
		b.Add([]byte(strconv.Itoa(key)), nil, nil)
		require.NoError(t, buckets.Lane(0).Write(&b))
	}
	require.NoError(t, buckets.Lane(0).Flush())
	return buckets
}

func readAll(t *testing.T, rows Rows) (got collector) {
	require.NoError(t, new(Scanner).Scan(rows, 0, rows.Pages(), 0, &got))
	return got
}

func TestPagesAreSpilledInRuns(t *testing.T) {
	const pageSize = 512
	rows := numbered(t, NewPool(pageSize, 64*pageSize, t.TempDir()), Cut{Buckets: 8}, 100_000).Rows(0, 0)
	assert.Greater(t, rows.Pages(), 100)
	assert.Less(t, len(rows[0].spilled), rows.Pages()/8)
}

func TestLongRowsAfterShortOnesKeepToTheBudget(t *testing.T) {
	const pageSize, budget = 512, 1 << 18
	pool := NewPool(pageSize, budget, t.TempDir())
	buckets := numbered(t, pool, Cut{Buckets: 8}, 100_000)
	for key := range 1000 {
		var b join.Batch
		b.Add([]byte(strconv.Itoa(key)), nil, make([]byte, 2*pageSize))
		require.NoError(t, buckets.Lane(0).Write(&b))
		idle := int64(len(pool.free) * pageSize)
		require.LessOrEqual(t, pool.lent+idle, int64(budget+budget/4))
	}
}

func TestMakeRoomKeepsTheRows(t *testing.T) {
	const budget = 1 << 20
	pool := NewPool(512, budget, t.TempDir())
	buckets := numbered(t, pool, Cut{Buckets: 8}, 100_000)
	before := readAll(t, buckets.Rows(0, 0))
	require.Zero(t, buckets.Spilled())

	require.NoError(t, buckets.MakeRoom(budget*3/4))
	assert.Less(t, pool.lent, int64(budget/4))
	assert.Positive(t, pool.lent, "no more is spilled than was asked for")
	assert.Equal(t, before, readAll(t, buckets.Rows(0, 0)))
}

func TestAFileGoesWithItsLastBucket(t *testing.T) {
	cut := Cut{Buckets: 2*maxFiles - 2} // two to a file
	buckets := numbered(t, NewPool(512, 0, t.TempDir()), cut, 100_000)
	files := buckets.Lane(0).files
	buckets.Rows(0, 0).Release()
	assert.NotEmpty(t, readAll(t, buckets.Rows(0, 1)))
	buckets.Rows(0, 1).Release()
	assert.Nil(t, files[0].f)
	assert.NotEmpty(t, readAll(t, buckets.Rows(0, 2)))
}

func TestABucketCutAgainTakesOneFile(t *testing.T) {
	buckets := numbered(t, NewPool(512, 0, t.TempDir()), Cut{Buckets: maxFiles, Level: 2}, 10_000)
	assert.Positive(t, buckets.Spilled())
	assert.Len(t, buckets.Lane(0).files, 1)
}
