package clustertests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const familyPairs = "grandchild\tgrandparent\nRichard\tLihua\nLily\tWell\nLily\tMillshell\nHavid\tLiT\n" +
	"Tom\tLilei\nTom\tSuSan\nTom\tLili\nTom\tDavid\n"

// table returns n rows, in which %[1]d is the row's number.
func table(n int, row string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, row+"\n", i)
	}
	return text.String()
}

// threeTables have keys in every combination of sources, repeated keys, and empty ones.
func (u *user) threeTables() (urls []string) {
	for source, name := range []string{"a", "b", "c"} {
		text := "k,v\n," + name + "\n"
		for key := range 64 {
			for i := range key >> (2 * source) & 3 {
				text += fmt.Sprintf("%d,%s%d\n", key, name, i)
			}
		}
		urls = append(urls, u.put(name+".csv", text))
	}
	return urls
}

// rows cuts text at the line ends outside quotes, and keeps every byte.
func rows(text string) (all []string) {
	quoted, start := false, 0
	for i := range len(text) {
		if quoted = quoted != (text[i] == '"'); text[i] == '\n' && !quoted || i == len(text)-1 {
			all, start = append(all, text[start:i+1]), i+1
		}
	}
	return all
}

// sameRows shows only the first difference, since results can be large.
func sameRows(t *testing.T, wantText, gotText string) {
	t.Helper()
	want, got := slices.Sorted(slices.Values(rows(wantText))), slices.Sorted(slices.Values(rows(gotText)))
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	assert.Equal(t, want[same:min(same+3, len(want))], got[same:min(same+3, len(got))], "want %d rows, got %d", len(want), len(got))
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func utf16(t *testing.T, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}
