package reducer_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/combiner"
	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
)

func mapped(t testing.TB, config mapper.Config, rows string) string {
	t.Helper()
	var out strings.Builder
	config.Streams = mapper.Streams{Stdin: strings.NewReader(rows), Stdout: &out}
	require.NoError(t, mapper.Run(t.Context(), config))
	return out.String()
}

func source(t testing.TB, number int, wire mapper.Wire, rows string) string {
	t.Helper()
	return mapped(t, mapper.Config{Program: join.DataJoin(), Source: number, Wire: wire}, rows)
}

func reduce(ctx context.Context, config reducer.Config, lines string, onHadoop bool) (string, error) {
	var out strings.Builder
	if config.Streams = (reducer.Streams{Stdin: strings.NewReader(lines), Stdout: &out}); onHadoop {
		config.Getenv = func(name string) string { return map[string]string{"mapreduce_task_partition": "0"}[name] }
	}
	err := reducer.Run(ctx, config)
	return out.String(), err
}

func TestRefusals(t *testing.T) {
	first, second := source(t, 1, mapper.Plain, "1,Ann\n"), source(t, 2, mapper.Plain, "1,lamp\n")
	folded := mapper.Config{Program: join.DataJoin(), Source: 2, Reading: mapper.Reading{IgnoreCase: true}}
	for want, lines := range map[string]string{
		"number of columns":   first + second + source(t, 2, mapper.Plain, "1,lamp,red\n"),
		"on the delimiter":    first + second + source(t, 2, mapper.Plain, "1;lamp\n"),
		"matching rules":      first + mapped(t, folded, "1,lamp\n"),
		"no mapper read":      first + source(t, 3, mapper.Plain, "1,lamp\n"),
		"of one source":       first,
		"mapper of stjoin":    mapped(t, mapper.Config{Program: join.SelfJoin(), Wire: mapper.Packed}, "Tom Lucy\n"),
		"line 5":              first + second + "1,Ann\n",
		"none of this join's": "",
	} {
		config := reducer.Config{Program: join.DataJoin()}
		if lines == "" {
			config.Program, lines = join.SelfJoin(), "Tom\t3+Lucy\n"
		}
		_, err := reduce(t.Context(), config, lines, false)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzReducer checks that no input makes a task panic, and that the combiner changes no result.
func FuzzReducer(f *testing.F) {
	for _, wire := range []mapper.Wire{mapper.Plain, mapper.Packed} {
		f.Add(source(f, 1, wire, "1,Ann\n\" 2\",Bo\n,Cy\n")+source(f, 2, wire, "1\tlamp\n3\tdesk\n"), uint8(join.Full))
		f.Add(mapped(f, mapper.Config{Program: join.SelfJoin(), Wire: wire}, "Tom Lucy\nLucy David\n"), uint8(8))
	}
	f.Add("k\t/a+k,1\t=K\t/b+k,2\t+k,3\n", uint8(16))
	f.Fuzz(func(t *testing.T, lines string, choice uint8) {
		if strings.Count(lines, "+") > 24 || len(lines) > 2000 {
			t.Skip("the product could be huge")
		}
		config := reducer.Config{Program: join.DataJoin(), Shape: reducer.Shape{Kind: join.Kind(choice & 7 % 6)}}
		if choice&8 != 0 {
			config.Program = join.SelfJoin()
		} else if choice&16 != 0 {
			config.Program = join.Program{Hooks: &join.Hooks{}}
		}
		want, err := reduce(t.Context(), config, lines, choice&32 != 0)
		var combined strings.Builder
		notCombined := combiner.Run(t.Context(), combiner.Streams{Stdin: strings.NewReader(lines), Stdout: &combined})
		if err != nil || strings.Contains(lines, "\r") {
			return
		}
		require.NoError(t, notCombined)
		got, err := reduce(t.Context(), config, combined.String(), choice&32 != 0)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
