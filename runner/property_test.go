package runner_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streamjoin/internal/naive"
	"streamjoin/join"
	"streamjoin/reducer"
	"streamjoin/runner"
)

// sourceOf gives a table as a file, or as a directory of parts.
func sourceOf(t *testing.T, r *naive.Rand, table naive.Table) runner.Source {
	t.Helper()
	dir, parts := t.TempDir(), []naive.Table{table}
	name := filepath.Join(dir, "table")
	if r.OneIn(4) {
		name, parts = dir, r.Split(table)
	}
	for i, part := range parts {
		file := name
		if name == dir {
			file = filepath.Join(dir, fmt.Sprintf("part-%05d", i))
		}
		require.NoError(t, os.WriteFile(file, []byte(part.Text()), 0o600))
	}
	return runner.Source{Name: name}
}

// runTwice checks that a job repeats byte for byte.
func runTwice(t *testing.T, job runner.Job) (string, *runner.Report) {
	t.Helper()
	var outs [2]strings.Builder
	var reports [2]*runner.Report
	for i := range outs {
		var err error
		job.Stdout = &outs[i]
		reports[i], err = runner.Run(t.Context(), job)
		require.NoError(t, err)
	}
	require.Zero(t, strings.Compare(outs[0].String(), outs[1].String()), "two runs gave different bytes")
	return outs[0].String(), reports[0]
}

func countsOf(report *runner.Report) (counts []naive.Counts) {
	for _, s := range report.Sources {
		counts = append(counts, naive.Counts{Read: s.Read, Matched: *s.Matched, Unmatched: *s.Unmatched, EmptyKey: s.EmptyKey})
	}
	return counts
}

func jobOf(t *testing.T, r *naive.Rand, j *naive.Join) runner.Job {
	t.Helper()
	job := runner.Job{
		Program: join.DataJoin(), Reading: j.Reading(), Strategy: naive.Pick[runner.Strategy](r, "auto", "repartition", "broadcast"),
		Shape: reducer.Shape{Kind: j.Kind, MinSources: j.MinSources, Fill: j.Fill},
	}
	for _, table := range j.Tables {
		job.Sources = append(job.Sources, sourceOf(t, r, table))
	}
	return job
}

// checkJob compares a job's rows and report with the answer, and returns both.
func checkJob(t *testing.T, job runner.Job, j *naive.Join, want naive.Answer) ([][]string, *runner.Report) {
	t.Helper()
	out, report := runTwice(t, job)
	rows := naive.Parse(out, cmp.Or(job.OutputDelimiter, j.Tables[0].Delimiter), job.Shape.Format == "keyed")
	if want.Header != nil {
		require.Equal(t, want.Header, rows[0])
		rows = rows[1:]
	}
	require.Equal(t, naive.Sorted(want.Rows), naive.Sorted(rows))
	require.Equal(t, want.Counts, countsOf(report))
	require.EqualValues(t, len(rows), report.RowsWritten)

	job.DryRun = true
	dry, err := runner.Run(t.Context(), job)
	require.NoError(t, err)
	require.Equal(t, want.Counts, countsOf(dry))
	require.EqualValues(t, len(rows), dry.RowsWritten)
	return rows, report
}

func TestPropertyWholeJob(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 400, func(t *testing.T, r *naive.Rand) {
		j := r.Join()
		job := jobOf(t, r, j)
		job.Limits = reducer.Limits{Memory: naive.Pick[int64](r, 0, 0, 1000, 8000, 60_000), Threads: r.IntN(4)}
		if job.OutputDelimiter = naive.Pick(r, "", "", ",", "\t"); r.OneIn(5) {
			job.Shape.Format = "keyed"
		}
		for _, i := range r.Perm(12)[:naive.Pick(r, 0, 0, 1, 5)] {
			shown := j.Shown()
			c := naive.Column{Table: i % len(shown), Index: i / len(shown)}
			if c.Index < shown[c.Table].Width {
				j.Select, job.Select = append(j.Select, c), append(job.Select, fmt.Sprintf("%d.%d", c.Table+1, c.Index+1))
			}
		}
		want := j.Answer()
		for source, repeats := range want.Repeats {
			if !repeats && r.OneIn(2) {
				job.Shape.Unique = append(job.Shape.Unique, source+1)
			}
		}
		rows, report := checkJob(t, job, j, want)
		// Buckets set the rows without a key apart.
		if job.Limits.Memory == 0 && want.Ordered > 0 && (report.Strategy == "broadcast" || want.Counts[0].EmptyKey == 0) {
			require.Equal(t, want.Rows[:want.Ordered], rows[:want.Ordered], "the first source's order")
		}

		if source := slices.Index(want.Repeats, true); source >= 0 {
			var out strings.Builder
			job.Shape.Unique, job.Stdout = append(job.Shape.Unique, source+1), &out
			_, err := runner.Run(t.Context(), job)
			var repeat *join.RepeatError
			require.ErrorAs(t, err, &repeat)
			require.Equal(t, source, repeat.Source)
			require.Empty(t, out.String())
		}
	})
}

func TestPropertyThreads(t *testing.T) {
	t.Parallel()
	naive.Seeds(t, 6, func(t *testing.T, r *naive.Rand) {
		j := r.LargeJoin()
		job := jobOf(t, r, j)
		job.Limits = reducer.Limits{Threads: 2 + r.IntN(3), Memory: naive.Pick[int64](r, 0, 16<<20)}
		checkJob(t, job, j, j.Answer())
	})
}
