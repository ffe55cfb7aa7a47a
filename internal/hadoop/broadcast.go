package hadoop

import (
	"context"
	"errors"
	"io"

	"streamjoin/internal/scan"
	"streamjoin/internal/step"
	"streamjoin/internal/task"
	"streamjoin/join"
)

var errNoRoom = errors.New("the held sources do not fit a task's memory")

// chooseBroadcast makes the job a map-side join, if that is allowed and all
// sources but one fit a task's table.
func (j *job) chooseBroadcast(ctx context.Context) error {
	j.held = nil
	// Someone who asks for reducers expects that many parts.
	wantsParts := j.givenReducers() > 0
	if !j.step.OfTables() || j.Strategy == step.Repartition || j.Strategy != step.Broadcast && wantsParts {
		return nil
	}
	streamed, total := join.NoSource, int64(0)
	for i, source := range j.sources {
		total += source.TextSize()
		eligible := j.step.Spec.Follows(i) && (i == 0 || !j.NeedsFirstCounts)
		if eligible && (streamed == join.NoSource || source.TextSize() > j.sources[streamed].TextSize()) {
			streamed = i
		}
	}
	room := j.memory(broadcaster).limits.TableRoom()
	if streamed == join.NoSource || total-j.sources[streamed].TextSize() > room {
		return nil
	}
	if j.heldURL = j.dir + "/" + task.HeldFile; j.DryRun != nil {
		j.plan.Streamed = streamed
		return nil
	}
	held := map[int]scan.Counts{}
	_, err := j.files.write(j.heldURL, func(w io.Writer) error {
		encoder := j.plan.NewEncoder(w, 1, 1)
		sink := &measured{Sink: encoder, room: room, held: len(j.sources) - 1}
		for i, source := range j.sources {
			if i == streamed {
				continue
			}
			var err error
			if held[i], err = scan.All(ctx, source, &j.plan.Inputs[i].Plan, scan.Options{Hooks: j.Program.Hooks}, sink); err != nil {
				return j.relabel(err)
			}
		}
		return encoder.Flush()
	})
	if err == nil {
		j.plan.Streamed, j.held = streamed, held
	} else if errors.Is(err, errNoRoom) {
		return nil
	}
	return err
}

// measured passes on rows until they would overfill a table.
type measured struct {
	join.Sink
	room int64
	held int
	size join.Size
}

func (m *measured) Write(b *join.Batch) error {
	for _, row := range b.Rows {
		m.size = m.size.Plus(join.Size{Rows: 1, Bytes: int64(row.Key.Len + row.Written + row.Value.Len)})
	}
	if m.size.InTable(m.held, 1) > m.room {
		return errNoRoom
	}
	return m.Sink.Write(b)
}
