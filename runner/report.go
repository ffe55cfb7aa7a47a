package runner

import (
	"fmt"
	"strings"

	"streamjoin/internal/lineage"
	"streamjoin/internal/report"
	"streamjoin/internal/scan"
	"streamjoin/internal/step"
)

func (r *run) report(o lineage.Outcome) *Report {
	account := &Report{
		Join: r.name(), Strategy: string(o.Strategy), DryRun: r.DryRun, RowsWritten: o.Written,
		SpilledBytes: o.Spilled, Rounds: o.Rounds, Cycles: o.Cycles,
	}
	for _, key := range o.Stats.Hot {
		if key.Rows > 1 { // among keys of one row, the choice would be chance
			account.HotKeys = append(account.HotKeys, key)
		}
	}
	if r.Program.Self {
		account.Sources = []report.Source{r.edgeReport(o)}
	} else {
		account.Sources = r.tableReports(o)
	}
	if r.Strategy == step.Broadcast && o.Strategy != step.Broadcast {
		account.Notes = append(account.Notes, "broadcast was not possible: the held sources do not fit in memory, or their rows must be seen all together")
	}
	if r.cluster != nil {
		account.IO, account.Notes = string(r.cluster.IO()), append(account.Notes, r.cluster.Notes()...)
	}
	account.Diagnose(r.sources)
	return account
}

func (r *run) tableReports(o lineage.Outcome) (sources []report.Source) {
	for i, source := range r.sources {
		s := report.Describe(source)
		if i < len(o.Scanned) {
			s.SetScanned(o.Scanned[i])
		}
		if i < len(o.Stats.Sources) && !o.Uncounted.Has(i) {
			s.SetMatched(o.Stats.Sources[i])
		}
		sources = append(sources, s)
	}
	return sources
}

// edgeReport gives one account of all the self-join's files, since they are one table.
func (r *run) edgeReport(o lineage.Outcome) report.Source {
	s := report.Describe(r.sources[0])
	var names []string
	s.Files = 0
	for _, source := range r.sources {
		names, s.Files = append(names, source.Arg), s.Files+len(source.Files)
	}
	if s.Name = strings.Join(names, ", "); len(names) > 3 {
		s.Name = fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	var total scan.Counts
	for _, counts := range o.Scanned {
		total.Add(counts)
	}
	if o.Scanned != nil {
		s.SetScanned(total)
	}
	if len(o.Stats.Sources) > 0 {
		s.SetMatched(o.Stats.Sources[scan.ByParent])
	}
	return s
}
