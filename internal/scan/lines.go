package scan

import (
	"bytes"
	"fmt"

	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/join"
)

// A LineMapper makes a custom join's record and key from a line of the source
// with this tag. A nil record drops the line. Both results need only last
// until its next call.
type LineMapper func(tag string, line []byte) (key, record []byte, err error)

// lineRows gives each line of a chunk to the job's own code.
func (t *thread) lineRows(chunk *input.Chunk, sink join.Sink) error {
	b := &t.built
	b.Reset()
	b.Source = t.plan.Source
	newline := t.parser.Newline()
	for at := 0; at < len(chunk.Data); {
		start, end := at, at+bytes.IndexByte(chunk.Data[at:], newline)
		at = end + 1
		line := chunk.Data[start:end:end]
		if len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[: len(line)-1 : len(line)-1]
		}
		if len(line) > 0 && line[0] == 0xEF {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		if len(line) == 0 {
			continue
		}
		t.counts.Read++
		key, record, err := t.scan.options.MapLine(t.plan.Tag, line)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w, on the row %s", t.place(start), err, printable.Quote(line))
		case record == nil:
			t.counts.Rejected++
			continue
		case len(key) == 0:
			t.counts.Keyless++
		}
		if b.Add(key, nil, record); len(b.Rows) == join.BatchRows {
			if err := sink.Write(b); err != nil {
				return err
			}
			b.Reset()
		}
	}
	return sink.Write(b)
}
