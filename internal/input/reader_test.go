package input_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
)

var commas = delimited.Layout{Dialect: delimited.Dialect{Delimiter: delimited.Comma, Quoting: delimited.RFC}, Width: 2}

func write(t *testing.T, name, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	return name
}

func find(t *testing.T, name string) *input.Source {
	t.Helper()
	source, err := new(input.Storage).Find(t.Context(), name)
	require.NoError(t, err)
	return source
}

// read takes the threads' turns in order, and so returns one file's rows in theirs.
func read(t *testing.T, source *input.Source, layout delimited.Layout, threads int) (string, error) {
	t.Helper()
	r := source.Reader(layout, threads, nil)
	defer r.Close()
	var text strings.Builder
	for turn := 0; ; turn++ {
		chunk, err := r.Next(t.Context(), turn%threads)
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		text.Write(chunk.Data)
	}
}

func TestRangesGiveEachRowOnce(t *testing.T) {
	layout := commas
	layout.Header = []string{"k", "v"}
	for _, rows := range []string{
		"1,a\n22,bb\n\n3,c\n",
		"1,a\r\n2,\"b,\"\"c\"\r\n3,5\" nail",
		"1,\"a\n2,b\"\n3,c\n4,\"\n\n\"\n5,e\n",
	} {
		text := "k,v\n" + rows
		source := find(t, write(t, filepath.Join(t.TempDir(), "rows.csv"), text))
		whole, refusals := *source.Files[0], 0
		for first := int64(1); first < whole.Size; first++ {
			for second := first + 1; second <= whole.Size; second++ {
				var got string
				var failed error
				for _, bounds := range [][2]int64{{0, first}, {first, second}, {second, 0}} {
					part := whole
					part.Start, part.End, source.Files = bounds[0], bounds[1], []*input.File{&part}
					some, err := read(t, source, layout, 1)
					got, failed = got+some, errors.Join(failed, err)
				}
				if failed != nil {
					require.ErrorIs(t, failed, input.ErrSplitRow)
					refusals++
					continue
				}
				require.Equal(t, strings.TrimSuffix(rows, "\n")+"\n", got, "cut at %d and %d", first, second)
			}
		}
		assert.Equal(t, strings.Contains(rows, "\"a\n"), refusals > 0, "only a quoted line break is cause to refuse")
	}
}

func TestThreadsShareAFile(t *testing.T) {
	var text strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&text, "%d,\"line\n%d,\"\"%s\"\n", i, i, strings.Repeat("x", i%7))
		if i%10_000 == 5 {
			fmt.Fprintf(&text, "long,\"%s\"\n", strings.Repeat("a,b\n", 100_000))
		}
	}
	source := find(t, write(t, filepath.Join(t.TempDir(), "rows.csv"), text.String()))
	for threads := 1; threads <= 3; threads++ {
		r, line, rest := source.Reader(commas, threads, nil), 1, []byte(text.String())
		for turn := 0; len(rest) > 0; turn++ {
			chunk, err := r.Next(t.Context(), turn%threads)
			require.NoError(t, err)
			require.True(t, bytes.HasPrefix(rest, chunk.Data))
			require.Zero(t, bytes.Count(chunk.Data, []byte{'"'})%2, "the chunk ends inside quotes")
			require.EqualValues(t, line, chunk.Line)
			line, rest = line+bytes.Count(chunk.Data, []byte{'\n'}), rest[len(chunk.Data):]
		}
		r.Close()
	}
}

func TestRowLimit(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		text := "1,a\n2," + strings.Repeat("x", delimited.MaxRow-2) + end + "3,c\n"
		got, err := read(t, input.FromReader("rows", strings.NewReader(text)), commas, 1)
		require.NoError(t, err)
		assert.Len(t, got, len(text))
	}
	endless := strings.NewReader("1,a\n2,\"" + strings.Repeat("x\n", delimited.MaxRow))
	_, err := read(t, input.FromReader("rows", endless), commas, 1)
	require.ErrorIs(t, err, input.ErrLongRow)
	require.ErrorContains(t, err, "rows:2:")
	assert.Greater(t, endless.Len(), delimited.MaxRow/2, "it read on past the limit")
}

func TestBrokenInputIsNotItsEnd(t *testing.T) {
	broken := errors.New("broken")
	_, err := read(t, input.FromReader("rows", io.MultiReader(strings.NewReader("1,a\n"), iotest.ErrReader(broken))), commas, 1)
	require.ErrorIs(t, err, broken)

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "1,a\n2,b\n")
	require.NoError(t, w.Close())
	for length := 2; length < packed.Len(); length++ {
		_, err := read(t, input.FromReader("rows", bytes.NewReader(packed.Bytes()[:length])), commas, 1)
		require.Error(t, err, "%d bytes", length)
	}
}

func TestAPipeIsReadAgainAfterItsHead(t *testing.T) {
	text := strings.Repeat("1,a\n", 50_000)
	source := input.FromReader("rows", iotest.HalfReader(strings.NewReader(text)))
	head, err := source.Head(t.Context())
	require.NoError(t, err)
	assert.Less(t, len(head.Text), len(text))
	got, err := read(t, source, commas, 2)
	require.NoError(t, err)
	assert.Equal(t, text, got)
}
