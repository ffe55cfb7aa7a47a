// Package combiner is the combine task of a join: tagged records in, fewer out.
//
// It merges neighbouring plain records of one key into one line. Packed lines
// are combined already, and pass through. Running it any number of times
// changes no result.
package combiner

import (
	"context"

	"streamjoin/internal/streaming"
	"streamjoin/internal/wire"
)

// Streams are a task's standard streams and environment.
type Streams = streaming.Streams

// Run combines all of its input.
func Run(ctx context.Context, streams Streams) error {
	_, reporter, err := streams.Open()
	if err != nil {
		return err
	}
	lines, merger := wire.NewLines(streams.Stdin), wire.NewMerger(streams.Stdout)
	var read int64
	for ; lines.Next(); read++ {
		if err := merger.Add(lines); err != nil {
			return err
		}
		if read%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if err := merger.Flush(); err != nil {
		return err
	}
	reporter.Count("combiner lines in", read)
	reporter.Count("combiner lines out", merger.Lines)
	return nil
}
