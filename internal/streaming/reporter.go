package streaming

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// CounterGroup is the group of all our Hadoop counters.
const CounterGroup = "streamjoin"

const statusInterval = time.Second

// A Reporter sends counters and status to Hadoop. A nil one does nothing.
type Reporter struct {
	mu     sync.Mutex
	out    io.Writer
	prefix string
}

// Reporter returns a reporter that writes to the task's standard error.
func (t *Task) Reporter(stderr io.Writer) *Reporter {
	if t == nil || stderr == nil {
		return nil
	}
	prefix := t.Get("stream.stderr.reporter.prefix")
	if prefix == "" {
		prefix = "reporter:"
	}
	return &Reporter{out: stderr, prefix: prefix}
}

// Count adds to a counter, whose name must not come from data.
func (r *Reporter) Count(name string, n int64) {
	if n != 0 {
		r.printf("counter:%s,%s,%d", CounterGroup, name, n)
	}
}

// Watch writes a status line each second in which progress has advanced, until
// stop is called. Writing one regardless would hide a hung task from Hadoop.
func (r *Reporter) Watch(doing string, progress func() int64) (stop func()) {
	if r == nil {
		return func() {}
	}
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ticker := time.NewTicker(statusInterval)
		defer ticker.Stop()
		for last := int64(0); ; {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if now := progress(); now != last {
				r.printf("status:%s, step %d", doing, now)
				last = now
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}

func (r *Reporter) printf(format string, args ...any) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = fmt.Fprintf(r.out, "%s%s\n", r.prefix, fmt.Sprintf(format, args...)) // a lost line must not fail the task
}
