package runner

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"streamjoin/internal/hadoop"
	"streamjoin/internal/input"
	"streamjoin/internal/scan"
	"streamjoin/internal/spill"
)

// outputs are the files that a job writes. Each is nil if it is not wanted.
type outputs struct {
	cluster                 *hadoop.Cluster
	result, report, rejects destination
	rejected                *csv.Writer
}

// openOutputs starts every output, so that a wrong path fails before the work.
func (r *run) openOutputs(ctx context.Context) (_ *outputs, err error) {
	o := &outputs{}
	defer func() {
		if err != nil {
			o.abort()
		}
	}()
	if err := r.checkOutputs(ctx); err != nil {
		return nil, err
	}
	if r.Limits.TempDir != "" && r.cluster == nil {
		file, err := spill.TempFile(r.Limits.TempDir)
		if err != nil {
			return nil, err
		}
		_ = file.Close() // it only showed that the job could spill
	}
	if r.ReportFile != "" {
		if o.report, err = r.create(ctx, r.ReportFile); err != nil {
			return nil, err
		}
	}
	if r.RejectsFile != "" && !r.DryRun {
		if o.rejects, err = r.create(ctx, r.RejectsFile); err != nil {
			return nil, err
		}
		o.rejected = csv.NewWriter(o.rejects)
		if err := o.rejected.Write([]string{"file", "line", "reason", "row"}); err != nil {
			return nil, err
		}
	}
	if r.cluster != nil && input.IsURL(r.Output) {
		err = r.cluster.WriteTo(ctx, r.cluster.Qualify(r.Output))
	} else if !r.DryRun {
		o.result, err = r.createResult(ctx)
	}
	if !r.DryRun {
		o.cluster = r.cluster
	}
	return o, err
}

func (o *outputs) writer() io.Writer {
	if o.result == nil {
		return nil
	}
	return o.result
}

func (o *outputs) rejecter() func(scan.Reject) error {
	if o.rejected == nil {
		return nil
	}
	return func(row scan.Reject) error {
		return o.rejected.Write([]string{row.File, strconv.FormatInt(row.Line, 10), row.Reason.Error(), string(row.Text)})
	}
}

// commit gives the result its name last, so that it is there only if all went well.
func (o *outputs) commit(ctx context.Context, report *Report) error {
	if o.cluster != nil && o.result != nil {
		if err := o.cluster.Fetch(ctx, o.result); err != nil {
			return err
		}
	}
	if err := o.commitReport(report); err != nil {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case o.result != nil:
		return o.result.Commit()
	case o.cluster != nil:
		return o.cluster.Commit(ctx)
	}
	return nil
}

// commitReport writes what explains a job that ran to its end, even if too few rows matched.
func (o *outputs) commitReport(report *Report) error {
	if o.rejected != nil {
		o.rejected.Flush()
		if err := o.rejected.Error(); err != nil {
			return err
		}
		if err := o.rejects.Commit(); err != nil {
			return err
		}
	}
	if o.report == nil {
		return nil
	}
	encoder := json.NewEncoder(o.report)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return o.report.Commit()
}

func (o *outputs) abort() {
	for _, d := range []destination{o.result, o.report, o.rejects} {
		if d != nil {
			d.Abort()
		}
	}
}
