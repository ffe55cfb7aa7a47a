package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/join"
)

// Options are the parts of a scan that belong to one process.
type Options struct {
	Threads  int
	Progress func(bytes int64)  // may be nil
	Reject   func(Reject) error // takes skipped rows, one call at a time; may be nil
	Hooks    *join.Hooks        // for Plan.Lines

	// Offset is where the input begins in its file, when Hadoop cut it from
	// one. Line numbers are not known then.
	Offset int64
}

// A Reject is a row that was skipped.
type Reject struct {
	File   string
	Line   int64
	Reason error
	Text   []byte // valid during the call
}

// A Scan reads one source on several threads. It is a feed for the engine.
type Scan struct {
	options Options
	reader  *input.Reader
	threads []*thread

	mu      sync.Mutex
	failure *RowError
}

// A RowError is the bad row that stopped a scan.
type RowError struct {
	file   *input.File
	offset int64
	err    error
}

func (e *RowError) Error() string { return e.err.Error() }
func (e *RowError) Unwrap() error { return e.err }

type thread struct {
	scan   *Scan
	plan   *Plan
	parser delimited.Parser
	chunk  *input.Chunk
	line   int64 // of chunk.Data[lineAt]
	lineAt int
	counts Counts

	batchRows int // of the input, to a batch
	runs      []run
	keyers    [2]keyer
	cells     [2][]join.Span
	batches   [2]join.Batch
	built     join.Batch // owns its slabs
	distances [join.BatchRows]join.Span
	values    []byte
}

// New starts a scan, which the caller must close.
func New(source *input.Source, plan *Plan, options Options) *Scan {
	s := &Scan{options: options}
	if plan.Layout.Width == 0 {
		source = &input.Source{} // it has nothing but blank rows
	}
	s.reader = source.Reader(plan.Layout, options.Threads, options.Progress)
	for range options.Threads {
		t := &thread{scan: s, plan: plan, batchRows: join.BatchRows, runs: runsOf(plan.Values)}
		t.parser = delimited.Parser{
			Dialect: plan.Layout.Dialect, Width: plan.Layout.Width, Out: plan.Out, OneLine: plan.OneLine, OnBadRow: t.badRow,
		}
		if plan.Edges != nil {
			t.batchRows /= len(plan.Edges.Parents)
			t.parser.Reread, t.parser.KeepMarks = plan.Edges.Reread, plan.Edges.Pairs
		}
		for i := range t.batches {
			t.keyers[i] = newKeyer(plan)
			t.cells[i] = make([]join.Span, join.BatchRows*max(len(plan.Key), 1))
			t.batches[i].Rows = make([]join.Row, join.BatchRows)
		}
		s.threads = append(s.threads, t)
	}
	return s
}

// Next writes the rows of a thread's next chunk to sink, or returns io.EOF.
func (s *Scan) Next(ctx context.Context, thread int, sink join.Sink) error {
	t := s.threads[thread]
	chunk, err := s.reader.Next(ctx, thread)
	if err != nil {
		return err
	}
	t.chunk, t.line, t.lineAt = chunk, chunk.Line, 0
	t.parser.EndsAtCR, t.parser.Extra = chunk.EndsAtCR, chunk.File.Folders
	if t.plan.Lines {
		return t.lineRows(chunk, sink)
	}
	rows, err := t.parser.Parse(chunk.Data)
	if err != nil {
		return err
	}
	hasTabs := t.plan.Out != delimited.Tab && bytes.IndexByte(rows.Text, '\t') >= 0
	for i := range t.keyers {
		t.keyers[i].hasTabs, t.keyers[i].requoted = hasTabs, rows.Requoted
	}
	write := t.tableRows
	if t.plan.Edges != nil {
		write = t.edgeRows
	}
	for first, total := 0, rows.Len(); first < total; first += t.batchRows {
		if err := write(&rows, first, min(first+t.batchRows, total), sink); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the scan and returns its counts.
func (s *Scan) Close() (counts Counts) {
	s.reader.Close()
	for _, t := range s.threads {
		counts.Add(t.counts)
	}
	return counts
}

// lineOf returns the line of an offset in the chunk. Offsets must not decrease.
func (t *thread) lineOf(at int) int64 {
	t.line += int64(bytes.Count(t.chunk.Data[t.lineAt:at], []byte{t.parser.Newline()}))
	t.lineAt = at
	return t.line
}

// place names an offset in the chunk for a message.
func (t *thread) place(at int) string {
	file, offset := t.chunk.File, t.chunk.Offset+int64(at)
	switch split := t.scan.options.Offset; {
	case split > 0:
		return fmt.Sprintf("%s, byte %d of the split that starts at byte %d", file.Path, offset, split)
	case file.Start > 0:
		return fmt.Sprintf("%s, byte %d", file.Path, offset)
	}
	return fmt.Sprintf("%s:%d", file.Path, t.lineOf(at))
}

func (t *thread) badRow(bad delimited.BadRow) (delimited.Action, error) {
	action, perRow := t.plan.OnBadRow, int64(1)
	if t.plan.Edges != nil {
		perRow = int64(len(t.plan.Edges.Parents))
	}
	switch {
	case bad.Fatal || action == delimited.Stop:
		err := fmt.Errorf("%s: %w, in the row %s; %s", t.place(bad.At), bad.Err, printable.Quote(bad.Text), t.remedy(bad.Err))
		return action, t.scan.fail(&RowError{t.chunk.File, t.chunk.Offset + int64(bad.At), err})
	case action == delimited.Pad && bad.Short:
		t.counts.Padded += perRow
		return action, nil
	}
	t.counts.Read += perRow
	t.counts.Rejected += perRow
	if t.scan.options.Reject == nil {
		return action, nil
	}
	t.scan.mu.Lock()
	defer t.scan.mu.Unlock()
	return action, t.scan.options.Reject(Reject{t.chunk.File.Path, t.lineOf(bad.At), bad.Err, bad.Text})
}

func (t *thread) remedy(cause error) string {
	const wholeJob = "Hadoop's line reader cuts rows there, so run the whole job with --hadoop and direct I/O, or locally"
	switch {
	case errors.Is(cause, delimited.ErrLineBreak):
		return wholeJob
	case errors.Is(cause, delimited.ErrFieldCount):
		return fmt.Sprintf("mend it, check the delimiter (%s) with -d, or pass --on-bad-row skip or pad", t.plan.Layout.Delimiter)
	case errors.Is(cause, delimited.ErrUnclosedQuote) && t.plan.OneLine:
		return "mend it, or pass --quote none; if the field holds a line break, " + wholeJob
	}
	return "mend it, or name the file's quoting with --quote backslash or --quote none"
}

// fail returns the scan's one error, which ends up naming the earliest bad row
// of its file, whichever thread is first to return it.
func (s *Scan) fail(err *RowError) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		s.failure = err
	} else if err.file == s.failure.file && err.offset < s.failure.offset {
		*s.failure = *err
	}
	return s.failure
}

// All writes a whole source to sink on one thread.
func All(ctx context.Context, source *input.Source, plan *Plan, options Options, sink join.Sink) (Counts, error) {
	options.Threads = 1
	s := New(source, plan, options)
	var err error
	for err == nil {
		if err = s.Next(ctx, 0, sink); err == nil {
			err = ctx.Err()
		}
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken connection
		err = nil
	}
	return s.Close(), err
}

// IsBadText reports whether an error says that rows could not be parsed.
func IsBadText(err error) bool {
	return errors.As(err, new(*RowError)) || errors.Is(err, input.ErrLongRow)
}
