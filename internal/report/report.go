// Package report is the account of a whole job: how each source was read, and
// what became of its rows.
package report

import (
	"streamjoin/internal/reading"
	"streamjoin/internal/scan"
	"streamjoin/join"
)

// A Report is the account of a whole job.
type Report struct {
	Join     string   `json:"join"` // the kind, or "grandparents", "distinct", "depth" or "ancestors"
	Strategy string   `json:"strategy"`
	IO       string   `json:"io,omitempty"` // on Hadoop, "direct" or "pipes"
	DryRun   bool     `json:"dry_run,omitempty"`
	Sources  []Source `json:"sources"`

	// RowsWritten leaves out the header. A dry run gives what would be written, or -1 on Hadoop.
	RowsWritten  int64         `json:"rows_written"`
	HotKeys      []join.HotKey `json:"hot_keys,omitempty"` // in a local run
	SpilledBytes int64         `json:"spilled_bytes,omitempty"`
	Rounds       int           `json:"rounds,omitempty"`
	Cycles       []string      `json:"cycles,omitempty"` // some people who would be their own ancestors
	Notes        []string      `json:"notes,omitempty"`
}

// A Source is the account of one source. Read is the sum of Matched, Unmatched,
// EmptyKey, Rejected and Dropped. The self-join has one, and counts each parent of a row.
type Source struct {
	Name      string   `json:"name"`
	Files     int      `json:"files"`
	Delimiter string   `json:"delimiter"`
	Quote     string   `json:"quote"`
	Encoding  string   `json:"encoding,omitempty"`
	Columns   int      `json:"columns"`
	Header    bool     `json:"header"`
	Title     int      `json:"title_lines,omitempty"`
	Key       []int    `json:"key"` // from 1; in the self-join, the child and then the parents
	KeyNames  []string `json:"key_names,omitempty"`

	Read      int64  `json:"read"`      // -1 if it could not be counted
	Matched   *int64 `json:"matched"`   // nil if it could not be counted
	Unmatched *int64 `json:"unmatched"` // likewise
	EmptyKey  int64  `json:"empty_key"`
	Rejected  int64  `json:"rejected"`
	Dropped   int64  `json:"dropped,omitempty"` // by a custom join's hook
	Padded    int64  `json:"padded,omitempty"`

	Samples []string `json:"unmatched_samples,omitempty"`
}

// Describe returns the account of a source, before any count.
func Describe(s *reading.Source) Source {
	layout := s.Plan.Layout
	described := Source{
		Name: s.Arg, Files: len(s.Files), Delimiter: layout.Delimiter.String(), Quote: layout.Quoting.String(), Encoding: s.Encoding,
		Columns: s.Table.Width, Header: layout.Header != nil, Title: layout.Title, KeyNames: s.KeyNames(), Read: -1,
	}
	for _, index := range s.Table.Key {
		described.Key = append(described.Key, index+1)
	}
	return described
}

// SetScanned records what was read.
func (s *Source) SetScanned(c scan.Counts) {
	s.Read, s.EmptyKey, s.Rejected, s.Dropped, s.Padded = c.Read, c.Keyless, c.Rejected, c.Dropped, c.Padded
}

// SetMatched records what was joined.
func (s *Source) SetMatched(stats join.SourceStats) {
	s.Matched, s.Unmatched, s.Samples = &stats.Matched, &stats.Unmatched, stats.Samples
}

// MatchedShare returns the percentage of the rows read that matched, if it is known.
func (s *Source) MatchedShare() (percent float64, known bool) {
	if s.Matched == nil || s.Read <= 0 {
		return 0, s.Matched != nil && s.Read == 0
	}
	return 100 * float64(*s.Matched) / float64(s.Read), true
}
