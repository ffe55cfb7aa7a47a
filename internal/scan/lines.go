package scan

import (
	"bytes"
	"errors"
	"fmt"

	"streamjoin/internal/delimited"
	"streamjoin/internal/input"
	"streamjoin/internal/printable"
	"streamjoin/join"
)

const byteOrderMark = "\uFEFF"

var errLongRecord = errors.New("the record and its key are longer than 32 MiB")

// lineRows gives each line of a chunk to a custom join's hooks.
func (t *thread) lineRows(chunk *input.Chunk, sink join.Sink) (err error) {
	var line []byte // set while a hook has it
	var start int
	defer func() {
		if line != nil {
			err = fmt.Errorf("%s: %w, on the row %s of the source %s",
				t.place(start), join.HookFailure(err, recover()), printable.Quote(line), printable.Quote(t.plan.Tag))
		}
	}()
	b := &t.built
	b.Reset()
	b.Source = t.plan.Source
	newline := t.parser.Newline()
	for at := 0; at < len(chunk.Data); {
		start = at
		end := at + bytes.IndexByte(chunk.Data[at:], newline)
		at = end + 1
		if end > start && chunk.Data[end-1] == '\r' {
			end--
		}
		text := chunk.Data[start:end:end]
		if len(text) > 0 && text[0] == byteOrderMark[0] {
			text = bytes.TrimPrefix(text, []byte(byteOrderMark))
		}
		if len(text) == 0 {
			continue
		}
		t.counts.Read++
		line = text
		key, record, err := t.scan.options.Hooks.Map(t.plan.Tag, line)
		if err != nil {
			return err
		}
		switch line = nil; {
		case record == nil:
			t.counts.Dropped++
			continue
		case len(key) == 0:
			t.counts.Keyless++
			continue
		case len(key)+len(record) > 2*delimited.MaxRow:
			line = text
			return errLongRecord
		}
		if b.Add(key, nil, record); len(b.Rows) == join.BatchRows || len(b.Values) > delimited.MaxRow {
			if err := sink.Write(b); err != nil {
				return err
			}
			b.Reset()
		}
	}
	return sink.Write(b)
}
