package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"streamjoin/bench/internal/digest"
	"streamjoin/bench/internal/measure"
)

// An outcome is a contestant's best run, and the rows that it wrote.
type outcome struct {
	measure.Result
	Sum digest.Sum
}

// best runs each script once and the fastest again until it has had its runs.
// The last run's output stays.
func (b *bench) best(ctx context.Context, j job, timesItself bool, scripts ...string) (outcome, error) {
	runs := b.runs
	if j.small {
		runs *= 5
	}
	var best outcome
	var fastest string
	for i := range len(scripts) + runs - 1 {
		script := fastest
		if i < len(scripts) {
			script = scripts[i]
		}
		// Freeing the old file's pages is no part of the job.
		if err := os.RemoveAll(j.output); err != nil {
			return best, err
		}
		result, err := measure.Run(ctx, script)
		if err == nil && timesItself {
			result.Time, err = time.ParseDuration(result.Stdout + "s")
		}
		if err != nil {
			return best, err
		}
		if i == 0 || result.Time < best.Time {
			best.Result, fastest = result, script
		}
	}
	return best, nil
}

// checked times a script, and fails unless it writes the rows that the peers do.
func (b *bench) checked(ctx context.Context, j job, script string) (outcome, error) {
	want, err := b.expected(ctx, j)
	if err != nil {
		return outcome{}, err
	}
	got, err := b.best(ctx, j, false, script)
	if err != nil {
		return got, err
	}
	if got.Sum, err = digest.File(j.output, j.format()); err != nil {
		return got, fmt.Errorf("%s: %w", script, err)
	}
	if want == nil {
		b.unchecked[j.name] = true
	} else if got.Sum != *want {
		return got, fmt.Errorf("wrong rows: %v, where the peers have %v, from\n%s", got.Sum, *want, script)
	}
	return got, nil
}

// expected returns the rows that a peer once wrote for j. If none has, the first
// peer runs now; without peers the answer is nil.
func (b *bench) expected(ctx context.Context, j job) (*digest.Sum, error) {
	for _, p := range knownPeers("", "") {
		if kept, ok := load(j, p); ok {
			return &kept.Sum, nil
		}
	}
	if len(b.peers) == 0 {
		return nil, nil //nolint:nilnil // knowing no answer is not a failure
	}
	result, err := b.racePeer(ctx, j, b.peers[0])
	return &result.Sum, err
}

// A record is a peer's outcome, kept beside the data.
type record struct {
	outcome
	Version string
}

// racePeer times a peer. From an earlier run of the same version it takes the
// rows' digest, and with --reuse the time too.
func (b *bench) racePeer(ctx context.Context, j job, p peer) (outcome, error) {
	kept, known := load(j, p)
	known = known && kept.Version == p.version
	if known && b.reuse {
		return kept.outcome, nil
	}
	result, err := b.best(ctx, j, p.timesItself && !j.small, p.scripts(p.program, j)...)
	if err != nil {
		return result, err
	}
	if known {
		result.Sum = kept.Sum
	} else if result.Sum, err = digest.File(j.output, j.format()); err != nil {
		return result, err
	}
	return result, save(j, p, record{result, p.version})
}

// recordPath depends on the peer's scripts, so that editing a shape forgets its records.
func recordPath(j job, p peer) string {
	j.output = ""
	hash := xxh3.HashString(strings.Join(p.scripts("", j), "\n"))
	return filepath.Join(j.data.Dir, j.data.Name(), fmt.Sprintf("%s.%s.%016x.json", j.name, p.name, hash))
}

func load(j job, p peer) (kept record, ok bool) {
	text, err := os.ReadFile(recordPath(j, p))
	return kept, err == nil && json.Unmarshal(text, &kept) == nil
}

func save(j job, p peer, kept record) error {
	text, err := json.Marshal(kept)
	return errors.Join(err, os.WriteFile(recordPath(j, p), text, 0o600))
}
