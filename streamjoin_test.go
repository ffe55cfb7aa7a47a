package streamjoin_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin"
	"streamjoin/join"
)

var errBroken = errors.New("broken on purpose")

func text(name, rows string) streamjoin.Source {
	return streamjoin.Source{Name: name, Reader: strings.NewReader(rows)}
}

func shop() []streamjoin.Source {
	return []streamjoin.Source{text("people.csv", "1,Ann\n2,Bo\n"), text("orders.csv", "1,lamp\n3,desk\n")}
}

func describe(row []byte, tuple *streamjoin.Tuple) ([]byte, error) {
	return fmt.Appendf(row, "%s %s %s", tuple.Key, tuple.Tags, tuple.Records), nil
}

func TestJoinTakesFilesBesideReaders(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.tsv")
	require.NoError(t, os.WriteFile(file, []byte("id\tname\n1\tlamp\n"), 0o600))
	var out strings.Builder
	options := streamjoin.Options{Select: []string{"orders.name", "people.name"}}
	_, err := streamjoin.Join(t.Context(), &out, options, text("people.csv", "id,name\n1,Ann\n"), streamjoin.Source{Name: file})
	require.NoError(t, err)
	assert.Equal(t, "orders.name,people.name\nlamp,Ann\n", out.String())
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errBroken }

func TestJoinErrors(t *testing.T) {
	run := func(out io.Writer, shape streamjoin.Shape, sources ...streamjoin.Source) error {
		_, err := streamjoin.Join(t.Context(), out, streamjoin.Options{Shape: shape}, sources...)
		return err
	}
	inner := streamjoin.Shape{}
	require.ErrorIs(t, run(failingWriter{}, inner, shop()...), errBroken)
	require.ErrorIs(t, run(io.Discard, inner, shop()[0], streamjoin.Source{Reader: iotest.ErrReader(errBroken)}), errBroken)
	require.ErrorIs(t, run(io.Discard, inner, shop()[0], streamjoin.Source{Name: filepath.Join(t.TempDir(), "none")}), os.ErrNotExist)
	require.ErrorContains(t, run(io.Discard, inner, shop()[0]), "two sources")
	require.ErrorContains(t, run(io.Discard, streamjoin.Shape{MinSources: 2}, shop()...), "AtLeast")
	require.ErrorContains(t, run(io.Discard, inner, shop()[0], text("", "1,a\n2,b\n3,c,d\n")), "source 2:3")
	require.ErrorAs(t, run(io.Discard, streamjoin.Shape{Unique: []int{2}}, shop()[0], text("", "1,a\n1,b\n")), new(*join.RepeatError))
}

func TestHooks(t *testing.T) {
	var record, key, row []byte
	for name, c := range map[string]struct {
		hooks streamjoin.Hooks
		want  string
	}{
		"none": {want: "1,Ann\t1,lamp\n"},
		"Tag orders the sources": {
			streamjoin.Hooks{Tag: strings.ToUpper}, "1,lamp\t1,Ann\n",
		},
		"Tag merges sources": {
			streamjoin.Hooks{Tag: filepath.Ext, Combine: describe}, "1 [.csv] [1,Ann]\n2 [.csv] [2,Bo]\n1 [.csv] [1,lamp]\n3 [.csv] [3,desk]\n",
		},
		"Record alone": {
			streamjoin.Hooks{Record: func(_ string, line []byte) ([]byte, error) { return bytes.ToUpper(line), nil }}, "1,ANN\t1,LAMP\n",
		},
		"Key alone": {
			streamjoin.Hooks{Key: func(_ string, record []byte) ([]byte, error) { return bytes.Trim(record[:1], "1"), nil }}, "",
		},
		"Combine gets outer tuples": {
			streamjoin.Hooks{Combine: describe}, "1 [people orders] [1,Ann 1,lamp]\n2 [people] [2,Bo]\n3 [orders] [3,desk]\n",
		},
		"buffers of their own, reused": {streamjoin.Hooks{
			Record: func(_ string, line []byte) ([]byte, error) { record = append(record[:0], line...); return record, nil },
			Key:    func(_ string, record []byte) ([]byte, error) { key = append(key[:0], record[0]); return key, nil },
			Combine: func(_ []byte, tuple *streamjoin.Tuple) ([]byte, error) {
				row = append(row[:0], bytes.Join(tuple.Records, []byte("+"))...)
				return row, nil
			},
		}, "1,Ann+1,lamp\n2,Bo\n3,desk\n"},
		"appending to what they get": {streamjoin.Hooks{
			Record: func(_ string, line []byte) ([]byte, error) { return append(line, "!!"...), nil },
			Combine: func(_ []byte, tuple *streamjoin.Tuple) ([]byte, error) {
				return slices.Concat(append(tuple.Key, "=="...), append(tuple.Records[0], "??"...)), nil
			},
		}, "1==1,Ann!!??\n2==2,Bo!!??\n3==3,desk!!??\n"},
		"a part of the row": {streamjoin.Hooks{
			Combine: func(row []byte, tuple *streamjoin.Tuple) ([]byte, error) {
				return append(row, tuple.Records[0]...)[2:], nil
			},
		}, "Ann\nBo\ndesk\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			report, err := streamjoin.Run(t.Context(), &out, streamjoin.Options{}, c.hooks, shop()...)
			require.NoError(t, err)
			assert.Equal(t, c.want, out.String())
			assert.EqualValues(t, strings.Count(c.want, "\n"), report.RowsWritten)
		})
	}
}

func TestHooksAreCounted(t *testing.T) {
	hooks := streamjoin.Hooks{Record: func(_ string, line []byte) ([]byte, error) {
		if line[0] == '#' {
			return nil, nil
		}
		return line, nil
	}}
	options := streamjoin.Options{Reading: streamjoin.Reading{HeaderIn: []int{1}}}
	report, err := streamjoin.Run(t.Context(), io.Discard, options, hooks, text("a", "id,name\r\n#\r\n\r\n1,a\r\n,b\r\n2,c"), shop()[1])
	require.NoError(t, err)
	s := report.Sources[0]
	assert.Equal(t, []int64{4, 1, 1, 1, 1}, []int64{s.Read, s.Dropped, s.EmptyKey, *s.Matched, *s.Unmatched})
}

func TestFailingHookNamesSourceAndRow(t *testing.T) {
	for how, fail := range map[string]func() error{"error": func() error { return errBroken }, "panic": func() error { panic(errBroken) }} {
		onDesk := func(_ string, row []byte) ([]byte, error) {
			if string(row) == "3,desk" {
				return nil, fail()
			}
			return row, nil
		}
		for name, hooks := range map[string]streamjoin.Hooks{
			"Record":  {Record: onDesk},
			"Key":     {Key: onDesk},
			"Combine": {Combine: func(_ []byte, tuple *streamjoin.Tuple) ([]byte, error) { return onDesk("", tuple.Records[0]) }},
		} {
			t.Run(how+" in "+name, func(t *testing.T) {
				_, err := streamjoin.Run(t.Context(), io.Discard, streamjoin.Options{}, hooks, shop()...)
				require.ErrorContains(t, err, errBroken.Error())
				require.ErrorContains(t, err, `the row "3,desk" of the source "orders"`)
				assert.Equal(t, how == "error", errors.Is(err, errBroken))
			})
		}
	}
	_, err := streamjoin.Run(t.Context(), io.Discard, streamjoin.Options{}, streamjoin.Hooks{Tag: func(string) string { panic("no tag") }}, shop()...)
	require.EqualError(t, err, "people.csv: a hook panicked: no tag")
}

// Each product here is far too large to finish.
func TestCancellation(t *testing.T) {
	hot := func() []streamjoin.Source {
		rows := strings.Repeat("k,v\n", 5000)
		return []streamjoin.Source{text("a", rows), text("b", rows), text("c", rows)}
	}
	t.Run("while writing", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := streamjoin.Join(ctx, cancelling(cancel), streamjoin.Options{}, hot()...)
		require.ErrorIs(t, err, context.Canceled)
	})
	t.Run("while a hook drops every tuple", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		hooks := streamjoin.Hooks{Combine: func([]byte, *streamjoin.Tuple) ([]byte, error) { cancel(); return nil, nil }}
		_, err := streamjoin.Run(ctx, io.Discard, streamjoin.Options{}, hooks, hot()...)
		require.ErrorIs(t, err, context.Canceled)
	})
	t.Run("while a reader waits", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r, w := io.Pipe()
		defer w.Close()
		go func() {
			_, _ = w.Write([]byte("Tom Lucy\n")) // returns once it is read
			cancel()
		}()
		_, err := streamjoin.SelfJoin(ctx, io.Discard, streamjoin.Options{}, streamjoin.Source{Reader: r})
		require.ErrorIs(t, err, context.Canceled)
	})
}

type cancelling context.CancelFunc

func (c cancelling) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}
