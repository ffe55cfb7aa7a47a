// Package ordered merges the output of several goroutines in an order that
// does not depend on timing.
//
// Each goroutine fills a lane and cuts it into parts. A round writes one part
// from each lane in turn, until all have left it. Letting lanes write whenever
// they are ready would be simpler, but no two runs would give the same bytes.
// A lane that runs too far ahead waits, which bounds memory.
package ordered

import (
	"context"
	"io"
	"sync"
)

// BufferSize is how much a lane gathers for one write.
const BufferSize = 256 << 10

// bufferRoom lets a last row of ordinary length end past BufferSize.
const bufferRoom = BufferSize + 16<<10

type ending uint8

const (
	partGoesOn ending = iota
	partEnds
	laneLeaves
)

type piece struct {
	data   []byte
	ending ending
}

// A Writer merges its lanes into one stream.
type Writer struct {
	// Independent says that no lane's goroutine waits for another's. Then a part
	// also ends before it outgrows what the others may queue, which would leave
	// them idle. It may change only between rounds.
	Independent bool

	out   io.Writer
	lanes []*Lane
	ahead int // bytes that a lane may queue

	mu      sync.Mutex
	changed sync.Cond
	turn    int
	writing bool
	free    [][]byte
	err     error
}

// A Lane is one goroutine's share of a [Writer].
type Lane struct {
	// Buffer takes whole rows. Call Spill once it reaches BufferSize.
	Buffer []byte

	writer *Writer
	queue  []piece
	queued int
	part   int // bytes so far
	left   bool
	_      [64]byte // keeps another lane's Buffer off this cache line
}

// New returns a writer whose lanes queue about memory bytes in all.
func New(out io.Writer, lanes int, memory int64) *Writer {
	w := &Writer{out: out, ahead: int(memory) / lanes}
	w.changed.L = &w.mu
	for range lanes {
		w.lanes = append(w.lanes, &Lane{writer: w, Buffer: make([]byte, 0, bufferRoom)})
	}
	return w
}

// Lane returns lane i.
func (w *Writer) Lane(i int) *Lane { return w.lanes[i] }

// Abort makes every lane fail with err, waiting or not.
func (w *Writer) Abort(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
	w.changed.Broadcast()
}

// AbortWith aborts the writer when ctx ends, unless stop is called first.
func (w *Writer) AbortWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { w.Abort(ctx.Err()) })
}

// Spill passes on the buffer, as it has grown, and returns the next. The part
// goes on, unless [Writer.Independent] ends it.
func (l *Lane) Spill(buffer []byte) ([]byte, error) {
	l.Buffer, l.part = buffer, l.part+len(buffer)
	ending := partGoesOn
	if l.writer.Independent && l.part >= l.writer.ahead/2 {
		ending = partEnds
	}
	err := l.push(ending)
	return l.Buffer, err
}

// Err returns the error that the next Spill would, if the writer has failed.
func (l *Lane) Err() error {
	l.writer.mu.Lock()
	defer l.writer.mu.Unlock()
	return l.writer.err
}

// EndPart passes on the buffer, and then the turn.
func (l *Lane) EndPart() error { return l.push(partEnds) }

// Leave waits until the lane's bytes are written, and takes it out of the
// round. When the last lane has left, a new round begins.
func (l *Lane) Leave() error { return l.push(laneLeaves) }

func (l *Lane) push(ending ending) error {
	w := l.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	next := piece{ending: ending}
	if ending != partGoesOn {
		l.part = 0
	}
	if len(l.Buffer) > 0 {
		next.data, l.Buffer = l.Buffer, nil
	}
	l.queue, l.queued = append(l.queue, next), l.queued+cap(next.data)
	for w.err == nil {
		mustWait := l.queued > w.ahead || ending == laneLeaves && len(l.queue) > 0
		head := w.lanes[w.turn]
		// A lane writes its own bytes, while they are in its core's cache.
		// It writes another's only when it has nothing else to do.
		if !w.writing && len(head.queue) > 0 && (head == l || mustWait) {
			w.writeHead()
			continue
		}
		if !mustWait {
			break
		}
		w.changed.Wait()
	}
	w.changed.Broadcast()
	if l.Buffer == nil {
		l.Buffer = w.buffer()
	}
	return w.err
}

// writeHead writes the next piece, releasing the lock meanwhile.
func (w *Writer) writeHead() {
	lane := w.lanes[w.turn]
	head := lane.queue[0]
	if head.data != nil {
		w.writing = true
		w.mu.Unlock()
		_, err := w.out.Write(head.data)
		w.mu.Lock()
		w.writing = false
		if w.err == nil {
			w.err = err
		}
		if cap(head.data) == bufferRoom {
			w.free = append(w.free, head.data[:0])
		}
	}
	lane.queue, lane.queued = lane.queue[1:], lane.queued-cap(head.data)
	if head.ending != partGoesOn {
		lane.left = head.ending == laneLeaves
		w.passTurn()
	}
	w.changed.Broadcast()
}

func (w *Writer) passTurn() {
	for range w.lanes {
		if w.turn = (w.turn + 1) % len(w.lanes); !w.lanes[w.turn].left {
			return
		}
	}
	w.turn = 0
	for _, lane := range w.lanes {
		lane.left = false
	}
}

func (w *Writer) buffer() []byte {
	last := len(w.free) - 1
	if last < 0 {
		return make([]byte, 0, bufferRoom)
	}
	buffer := w.free[last]
	w.free = w.free[:last]
	return buffer
}
