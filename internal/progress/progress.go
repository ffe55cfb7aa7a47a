// Package progress draws one progress bar, for runs that are long enough to
// need it and only where a person is watching.
package progress

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"streamjoin/internal/printable"
)

const (
	quietPeriod    = time.Second
	redrawInterval = 100 * time.Millisecond
)

// A Bar counts bytes. Its methods are safe for concurrent use, and do nothing
// on a nil Bar.
type Bar struct {
	done    atomic.Int64
	stop    func()
	drawing sync.WaitGroup
}

// Start returns a bar that appears on w after a second, or nil if w is not a
// terminal. A total of zero or less means that the size is unknown.
func Start(w io.Writer, label string, total int64) *Bar {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return start(w, label, total)
}

func start(w io.Writer, label string, total int64) *Bar {
	stopped := make(chan struct{})
	b := &Bar{stop: sync.OnceFunc(func() { close(stopped) })}
	b.drawing.Go(func() { b.draw(w, label, total, stopped) })
	return b
}

// Add counts n more bytes. It is one atomic addition, so hot loops may call it.
func (b *Bar) Add(n int64) {
	if b != nil {
		b.done.Add(n)
	}
}

// Close erases the bar. Nothing is written once it has returned.
func (b *Bar) Close() {
	if b != nil {
		b.stop()
		b.drawing.Wait()
	}
}

// draw ignores write errors: a lost terminal is no reason to stop the work.
func (b *Bar) draw(w io.Writer, label string, total int64, stopped <-chan struct{}) {
	if total <= 0 {
		total = -1
	}
	view := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(printable.Line(label)),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetSpinnerChangeInterval(0), // or it draws from a goroutine of its own
	)
	view.StartWithoutRender()
	defer func() { _ = view.Clear() }()
	for wait := quietPeriod; ; wait = redrawInterval {
		select {
		case <-stopped:
			return
		case <-time.After(wait):
		}
		done := b.done.Load()
		if total > 0 {
			done = min(done, total-1) // a full bar stops redrawing and cannot be erased
		}
		_ = view.Set64(done)
	}
}
