package spill

import (
	"os"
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
