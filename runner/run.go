package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"streamjoin/internal/hadoop"
	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/internal/progress"
	"streamjoin/internal/reading"
	"streamjoin/internal/scan"
	"streamjoin/internal/step"
)

// Run runs a job and returns its report. No output file appears unless the job
// succeeds. A job that ran but failed --min-match returns its report too.
func Run(ctx context.Context, job Job) (*Report, error) {
	r := &run{Job: job.withDefaults(), storage: &input.Storage{Stdin: job.Stdin}}
	if err := r.check(); err != nil {
		return nil, err
	}
	defer r.storage.Close()
	if r.Hadoop != nil {
		var err error
		if r.cluster, err = hadoop.Open(ctx, r.hadoopJob(), r.storage, r.paths()); err != nil {
			return nil, err
		}
		defer r.cluster.Close()
	}
	if err := r.survey(ctx); err != nil {
		return nil, err
	}
	work, err := r.plan()
	if err != nil {
		return nil, err
	}
	out, err := r.openOutputs(ctx)
	if err != nil {
		return nil, err
	}
	defer out.abort()
	report, err := r.execute(ctx, work, out)
	if err != nil {
		return nil, err
	}
	// A run stops itself at too many rows; a dry run has only counted them.
	tooMany := step.CheckRows(r.MaxRows, step.Outcome{Written: report.RowsWritten})
	if failed := cmp.Or(tooMany, r.checkMatches(report)); failed != nil {
		return report, errors.Join(failed, out.commitReport(report))
	}
	return report, out.commit(ctx, report)
}

type run struct {
	*Job
	storage *input.Storage
	cluster *hadoop.Cluster // nil in a local run
	sources []*reading.Source
}

func (r *run) hadoopJob() hadoop.Job {
	job := hadoop.Job{
		Options: *r.Hadoop, Program: r.Program, Strategy: r.Strategy, Limits: r.Limits, Headers: r.Shape.Headers,
		NeedsFirstCounts: r.MinMatch > 0, Progress: r.Progress,
	}
	if r.DryRun {
		job.DryRun = r.Stdout
	}
	return job
}

func (r *run) paths() []string {
	paths := []string{r.Output}
	for _, source := range r.Sources {
		paths = append(paths, source.Name)
	}
	return paths
}

func (r *run) execute(ctx context.Context, work work, out *outputs) (*Report, error) {
	if r.cluster != nil {
		outcome, err := work(ctx, r.cluster)
		if err != nil {
			return nil, err
		}
		return r.report(outcome), nil
	}
	var total int64
	for _, source := range r.sources {
		if total += source.Size(); source.Size() == input.UnknownSize {
			total = math.MinInt64 / 2
		}
	}
	bar := progress.Start(r.Progress, "reading", total)
	defer bar.Close()
	local := &step.Local{
		Limits: r.Limits, Strategy: r.Strategy, Headers: r.Shape.Headers, Out: out.writer(),
		Scan: scan.Options{Hooks: r.Program.Hooks, Progress: bar.Add, Reject: out.rejecter()},
	}
	defer local.Close()
	outcome, err := work(ctx, local)
	if err != nil {
		return nil, err
	}
	return r.report(outcome), nil
}

func (r *run) checkMatches(report *Report) error {
	if r.MinMatch == 0 || report.DryRun && r.cluster != nil {
		return nil
	}
	first := &report.Sources[0]
	share, known := first.MatchedShare()
	if !known {
		return errors.New("--min-match failed: Hadoop's launcher printed no counters; let it log at the INFO level")
	}
	if share >= r.MinMatch {
		return nil
	} else if first.Read == 0 {
		return fmt.Errorf("--min-match failed: %s has no rows", first.Name)
	}
	examples := "only empty ones"
	if len(first.Samples) > 0 {
		examples = printable.QuoteAll(first.Samples)
	} else if *first.Unmatched > 0 {
		examples = "some that Hadoop's tasks could not report"
	}
	return fmt.Errorf("--min-match failed: %d of the %d rows of %s matched, which is %.4g%% and under %g%%; unmatched keys include %s",
		*first.Matched, first.Read, first.Name, math.Floor(share*100)/100, r.MinMatch, examples)
}
