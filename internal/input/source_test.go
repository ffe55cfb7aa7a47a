package input_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/input"
)

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"t/dt=1/c=a%2Fb/part-0", "t/dt=2/c=__HIVE_DEFAULT_PARTITION__/part-0", "t/_SUCCESS", "t/_temporary/part-0", "t/dt=1/.crc"} {
		write(t, name, "1,a\n")
	}
	for arg, want := range map[string][][]string{
		"t":           {{"dt", "c"}, {"1", "a/b"}, {"2", ""}},
		"t/*":         {{"dt", "c"}, {"1", "a/b"}, {"2", ""}},
		"t/dt=1":      {{"c"}, {"a/b"}},
		"t/dt=1/*/p*": {{"c"}, {"a/b"}},
	} {
		source := find(t, arg)
		got := [][]string{source.Folders}
		for _, f := range source.Files {
			got = append(got, f.Folders)
		}
		assert.Equal(t, want, got, arg)
	}
}

func TestCheckNotParts(t *testing.T) {
	for _, parts := range [][]string{{"t/part-00000", "t/part-r-00001.gz"}, {"c.csv", "t/000000_0", "t/000001_0"}, {"t/dt=1/", "t/dt=2"}} {
		require.ErrorContains(t, input.CheckNotParts(parts), "parts of one table")
	}
	for _, tables := range [][]string{{"a/part-00000", "b/part-00000"}, {"part-0", "part-0"}, {"parts.csv", "part-list.csv"}} {
		require.NoError(t, input.CheckNotParts(tables))
	}
}
