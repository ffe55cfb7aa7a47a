package gen

import (
	stdcsv "encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func generate(t *testing.T, c Config, table Table) string {
	t.Helper()
	c.Dir, c.Scale = t.TempDir(), 1e-4
	path, err := c.File(table)
	require.NoError(t, err)
	files := []string{path}
	if table.Parts > 0 {
		files, err = filepath.Glob(filepath.Join(path, "*"))
		require.NoError(t, err)
		require.Len(t, files, table.Parts)
	}
	var text strings.Builder
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		text.Write(data)
	}
	return text.String()
}

func TestOnlyTheConfigDecidesTheRows(t *testing.T) {
	base := Config{Seed: 1, Keys: Natural}
	want := generate(t, base, Orders)
	assert.Equal(t, want, generate(t, base, Orders))
	assert.Equal(t, want, generate(t, base, Orders.Split(7)))
	for _, other := range []Config{{Seed: 2, Keys: Natural}, {Seed: 1, Keys: UUID}, {Seed: 1, Keys: Natural, Pad: 9}} {
		assert.NotEqual(t, base.Name(), other.Name())
		assert.NotEqual(t, want, generate(t, other, Orders), other.Name())
	}
}

func TestRowsFitTheirColumns(t *testing.T) {
	for _, table := range []Table{People, Taxonomy, Orders, Survey, QuotedCustomers, Reviews, Sales, Visits, Logins} {
		reader := stdcsv.NewReader(strings.NewReader(generate(t, Config{Keys: Email, Pad: 20}, table)))
		reader.Comma, reader.FieldsPerRecord = rune(table.Delimiter), len(table.Columns)
		_, err := reader.ReadAll()
		assert.NoError(t, err, table.Name)
	}
}

func TestShuffleIsAPermutation(t *testing.T) {
	for _, n := range []uint64{1, 2, 255, 256, 1000} {
		order, seen := newShuffle(n, mix(n)), make([]bool, n)
		for i := range n {
			seen[order.at(i)] = true
		}
		assert.NotContains(t, seen, false, "n = %d", n)
	}
}
