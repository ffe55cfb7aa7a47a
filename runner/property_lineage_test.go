package runner_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamjoin/internal/naive"
	"streamjoin/join"
	"streamjoin/reducer"
	"streamjoin/runner"
)

// noWalk is a budget in which no graph fits, so that a job goes by rounds.
const noWalk = 100

func familyJob(t *testing.T, r *naive.Rand, f *naive.Family) runner.Job {
	t.Helper()
	return runner.Job{
		Program: join.SelfJoin(), Sources: []runner.Source{sourceOf(t, r, f.Table)}, Reading: f.Reading(),
		OutputDelimiter: naive.Pick(r, "\t", ",", ";"),
	}
}

func TestPropertyGrandparents(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 150, func(t *testing.T, r *naive.Rand) {
		f := r.Family()
		job := familyJob(t, r, f)
		job.Limits.Memory = naive.Pick[int64](r, 0, 1000)
		out, report := runTwice(t, job)
		want, counts := f.Grandparents()
		want = slices.Insert(want, 0, []string{"grandchild", "grandparent"})
		rows := naive.Parse(out, job.OutputDelimiter, false)
		if job.Limits.Memory > 0 {
			want, rows = naive.Sorted(want), naive.Sorted(rows)
		}
		require.Equal(t, want, rows)
		require.Equal(t, []naive.Counts{counts}, countsOf(report))
	})
}

func TestPropertyLineage(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 120, func(t *testing.T, r *naive.Rand) {
		f := r.Family()
		job := familyJob(t, r, f)
		var want [][]string
		var onCycles []string
		header := []string{"descendant", "ancestor"}
		switch r.IntN(4) {
		case 0:
			job.Distinct, header, want = true, []string{"grandchild", "grandparent"}, f.Apart(2)
		case 1:
			job.Depth = naive.Pick(r, 3, 4, 5, 6, 7, 11, 65)
			want = f.Apart(job.Depth)
		default:
			job.Ancestors, header = true, append(header, "generations")
			want, onCycles = f.Ancestors()
		}
		for _, job.Limits.Memory = range []int64{0, noWalk, 5000} {
			var out strings.Builder
			job.Stdout = &out
			report, err := runner.Run(t.Context(), job)
			require.NoError(t, err)
			rows := naive.Parse(out.String(), job.OutputDelimiter, false)
			require.Equal(t, header, rows[0])
			for _, row := range rows[1:] {
				row[0], row[1] = f.Name(row[0]), f.Name(row[1])
			}
			require.Equal(t, naive.Sorted(want), naive.Sorted(rows[1:]), "memory %d", job.Limits.Memory)
			require.EqualValues(t, len(want), report.RowsWritten)
			require.Equal(t, len(onCycles) > 0, len(report.Cycles) > 0, "a cycle is named if there is one")
			for _, name := range report.Cycles {
				require.Contains(t, onCycles, f.Name(name))
			}
		}
	})
}

// numberedAncestors runs --ancestors on people who are numbers. Each pair must
// come once, with the distance that generations gives.
func numberedAncestors(t *testing.T, edges string, limits reducer.Limits, generations func(descendant, ancestor int) int) *runner.Report {
	t.Helper()
	var out strings.Builder
	report, err := runner.Run(t.Context(), runner.Job{
		Program: join.SelfJoin(), Sources: []runner.Source{{Reader: strings.NewReader(edges)}}, Ancestors: true, Limits: limits, Stdout: &out,
	})
	require.NoError(t, err)
	const most = 2001
	seen, rows := make([]bool, most*most), 0
	_, body, _ := strings.Cut(out.String(), "\n")
	for line := range strings.Lines(body) {
		var numbers [3]int
		rest := line[:len(line)-1]
		for i := range numbers {
			var field string
			field, rest, _ = strings.Cut(rest, "\t")
			numbers[i], _ = strconv.Atoi(field) // a 0 fails below
		}
		pair := numbers[0]*most + numbers[1]
		if seen[pair] || numbers[2] < 1 || numbers[2] != generations(numbers[0], numbers[1]) {
			require.FailNow(t, "a wrong or repeated row", line)
		}
		seen[pair], rows = true, rows+1
	}
	require.EqualValues(t, rows, report.RowsWritten)
	return report
}

func TestPropertyLongChain(t *testing.T) {
	t.Parallel()
	for people, memory := range map[int]int64{2000: 0, 300: 30_000} {
		var edges strings.Builder
		for p := 1; p < people; p++ {
			fmt.Fprintf(&edges, "%d\t%d\n", p, p+1)
		}
		report := numberedAncestors(t, edges.String(), reducer.Limits{Memory: memory, Threads: 3}, func(d, a int) int { return a - d })
		require.EqualValues(t, people*(people-1)/2, report.RowsWritten)
		require.Equal(t, memory > 0, report.Rounds > 1, "rounds run only where the graph does not fit")
	}
}

func TestPropertyMultiplyingRoutes(t *testing.T) {
	t.Parallel()
	// Everyone is a child of all three people above, so 3^23 routes lead to the top.
	const generations, width = 24, 3
	var edges strings.Builder
	for child := range generations * width {
		for nth := range width {
			fmt.Fprintf(&edges, "%d\t%d\n", child, (child/width+1)*width+nth)
		}
	}
	for _, memory := range []int64{0, 20_000} {
		report := numberedAncestors(t, edges.String(), reducer.Limits{Memory: memory}, func(d, a int) int { return a/width - d/width })
		require.EqualValues(t, width*width*generations*(generations+1)/2, report.RowsWritten)
		require.Equal(t, memory > 0, report.Rounds > 1, "rounds run only where the graph does not fit")
	}
}
