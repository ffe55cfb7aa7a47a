package reducer_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamjoin/combiner"
	"streamjoin/internal/naive"
	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
)

// A simulation runs a job's tasks as Hadoop would, or as a shell pipe.
type simulation struct {
	*naive.Rand
	t        *testing.T
	program  join.Program
	reading  mapper.Reading
	shape    reducer.Shape
	reducers int
	job      map[string]string // nil in a pipe
}

func newSimulation(t *testing.T, r *naive.Rand, program join.Program) *simulation {
	s := &simulation{Rand: r, t: t, program: program, reducers: 1}
	if r.OneLine = !r.OneIn(3); r.OneLine {
		s.reducers = naive.Pick(r, 1, 2, 3, 7)
		s.job = map[string]string{
			"mapreduce_job_reduces":          strconv.Itoa(s.reducers),
			"stream_reduce_streamprocessor":  "%2Fopt%2F" + program.Name + "-reduce+-q",
			"stream_combine_streamprocessor": program.Name + "-combine",
		}
	}
	return s
}

func (s *simulation) streams(in string, out *strings.Builder, task map[string]string) mapper.Streams {
	streams := mapper.Streams{Stdin: strings.NewReader(in), Stdout: out}
	if s.job != nil {
		maps.Copy(task, s.job)
		streams.Getenv = func(name string) string { return task[name] }
	}
	return streams
}

// run returns what each reducer wrote.
func (s *simulation) run(tables []naive.Table) (parts []string) {
	var inputs []string
	for source := range tables {
		inputs = append(inputs, fmt.Sprintf("hdfs://namenode/in/table%d", source+1))
	}
	if s.job != nil {
		s.job["mapreduce_input_fileinputformat_inputdir"] = strings.Join(inputs, ",")
	}
	wire, shuffled := naive.Pick(s.Rand, mapper.Auto, mapper.Plain, mapper.Packed), make([][]string, s.reducers)
	for source, table := range tables {
		for i, split := range s.Split(table) {
			if s.job == nil {
				wire = naive.Pick(s.Rand, wire, mapper.Plain, mapper.Packed) // a pipe may mix them
			}
			mapped := make([][]string, s.reducers)
			for line := range strings.Lines(s.mapSplit(wire, source, inputs[source], i, split)) {
				to := hashPartition(keyOf(line), s.reducers)
				mapped[to] = append(mapped[to], line)
			}
			for to, lines := range mapped {
				shuffled[to] = append(shuffled[to], s.combine(lines, s.reducers)...)
			}
		}
	}
	limits := reducer.Limits{Memory: naive.Pick[int64](s.Rand, 0, 1000, 30_000)}
	for number, lines := range shuffled {
		var out strings.Builder
		if len(lines) > 0 || s.job == nil { // Hadoop discards what a reducer without input writes
			streams := s.streams(s.order(s.combine(lines, 1)), &out, map[string]string{"mapreduce_task_partition": strconv.Itoa(number)})
			require.NoError(s.t, reducer.Run(s.t.Context(), reducer.Config{Streams: streams, Program: s.program, Shape: s.shape, Limits: limits}))
		}
		parts = append(parts, out.String())
	}
	return parts
}

// mapSplit takes a split for a file of its own, or for a later piece of one.
func (s *simulation) mapSplit(wire mapper.Wire, source int, dir string, nth int, split naive.Table) string {
	var out strings.Builder
	task := map[string]string{naive.Pick(s.Rand, "mapreduce_map_input_file", "map_input_file"): dir + "/part-00000"}
	config := mapper.Config{Program: s.program, Reading: s.reading, Wire: wire}
	if s.job != nil && nth > 0 && s.OneIn(2) {
		task["mapreduce_map_input_start"], split.Header = "4096", nil
	} else if s.job == nil && !s.program.Self {
		config.Source = source + 1
	}
	config.Streams = s.streams(split.Text(), &out, task)
	require.NoError(s.t, mapper.Run(s.t.Context(), config))
	require.NotContains(s.t, out.String(), "\r", "Hadoop would end a record there")
	return out.String()
}

func (s *simulation) combine(lines []string, rarity int) []string {
	for s.OneIn(1 + rarity) {
		var out strings.Builder
		require.NoError(s.t, combiner.Run(s.t.Context(), s.streams(s.order(lines), &out, map[string]string{"mapreduce_task_partition": "0"})))
		combined := slices.Collect(strings.Lines(out.String()))
		require.LessOrEqual(s.t, len(combined), len(lines))
		require.True(s.t, s.job == nil || slices.IsSortedFunc(combined, byKey), "Hadoop does not sort a combiner's lines again")
		lines = combined
	}
	return lines
}

// order sorts by key alone, or in a pipe perhaps not at all.
func (s *simulation) order(lines []string) string {
	s.Shuffle(len(lines), func(a, b int) { lines[a], lines[b] = lines[b], lines[a] })
	if s.job != nil || s.OneIn(2) {
		slices.SortStableFunc(lines, byKey)
	}
	return strings.Join(lines, "")
}

func keyOf(line string) string { return line[:strings.IndexByte(line, '\t')] }

func byKey(a, b string) int { return strings.Compare(keyOf(a), keyOf(b)) }

func hashPartition(key string, reducers int) int {
	hash := int32(1)
	for _, c := range []byte(key) {
		hash = 31*hash + int32(int8(c))
	}
	return int(hash&0x7fffffff) % reducers
}

func checkParts(t *testing.T, parts []string, delimiter string, keyed bool, header []string, want [][]string) {
	t.Helper()
	rows := naive.Parse(strings.Join(parts, ""), delimiter, keyed)
	if header != nil {
		require.NotEmpty(t, parts[0])
		require.Equal(t, header, rows[0])
		rows = rows[1:]
	}
	require.Equal(t, naive.Sorted(want), naive.Sorted(rows))
}

func TestDataJoinTasksAgreeWithNestedLoops(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 300, func(t *testing.T, r *naive.Rand) {
		s := newSimulation(t, r, join.DataJoin())
		j := r.Join()
		s.reading, s.shape = j.Reading(), reducer.Shape{Kind: j.Kind, MinSources: j.MinSources, Fill: j.Fill}
		if s.job == nil && r.OneIn(2) {
			s.shape.Format = "table"
		}
		want := j.Answer()
		checkParts(t, s.run(j.Tables), j.Tables[0].Delimiter, s.shape.Format == "", want.Header, want.Rows)
	})
}

func TestSelfJoinTasksAgreeWithNestedLoops(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 150, func(t *testing.T, r *naive.Rand) {
		s := newSimulation(t, r, join.SelfJoin())
		f := r.Family()
		s.reading = f.Reading()
		want, _ := f.Grandparents()
		checkParts(t, s.run([]naive.Table{f.Table}), "\t", false, []string{"grandchild", "grandparent"}, want)
	})
}
