package digest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sum(t *testing.T, text string, keyed bool) Sum {
	t.Helper()
	s, err := Read(strings.NewReader(text), Format{Delimiter: ',', Keyed: keyed})
	require.NoError(t, err)
	return s
}

func TestSameRows(t *testing.T) {
	for name, pair := range map[string][2]string{
		"order":            {"1,a\n2,b\n", "2,b\n1,a\n"},
		"needless quotes":  {"1,a,\n", "\"1\",\"a\",\"\"\n"},
		"quote in a value": {"1,5\" nail\n", "1,\"5\"\" nail\"\n"},
		"line break":       {"1,\"a\nb\"\n2,c\n", "2,c\n1,\"a\nb\"\n"},
	} {
		assert.Equal(t, sum(t, pair[0], false), sum(t, pair[1], false), name)
	}
	assert.Equal(t, sum(t, "1,\"a\n\tb\"\n", false), sum(t, "1\t1,\"a\n\tb\"\n", true))
}

func TestDifferentRows(t *testing.T) {
	for name, pair := range map[string][2]string{
		"changed":          {"1,a\n2,b\n", "1,a\n2,c\n"},
		"missing":          {"1,a\n2,b\n", "1,a\n"},
		"duplicated":       {"1,a\n", "1,a\n1,a\n"},
		"other duplicates": {"1,a\n1,a\n", "2,b\n2,b\n"},
		"swapped values":   {"1,a\n2,b\n", "1,b\n2,a\n"},
		"lost quotes":      {"1,\"a,b\"\n", "1,a,b\n"},
		"swapped lines":    {"1,\"a\nb\"\n2,\"c\nd\"\n", "1,\"a\nd\"\n2,\"c\nb\"\n"},
	} {
		assert.NotEqual(t, sum(t, pair[0], false).Hash, sum(t, pair[1], false).Hash, name)
	}
}

func TestTruncatedText(t *testing.T) {
	for _, text := range []string{"1,a", "1,\"a\n"} {
		_, err := Read(strings.NewReader(text), Format{Delimiter: ','})
		assert.ErrorContains(t, err, "row 1 is cut short")
	}
}
