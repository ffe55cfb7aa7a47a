package input

import (
	"context"
	"slices"

	"streamjoin/internal/delimited"
)

// A Reader deals a source's chunks to threads, the same way in every run.
//
// Only the end of one chunk tells where the next one's first row begins, so
// threads pass a cursor round in a ring. Each holds it just long enough to cut
// its chunk: where the file allows, it has read the bytes beforehand. A source
// of many files is instead shared out by the file, so that threads also
// decompress side by side.
type Reader struct {
	seats   []*seat
	cursors []*cursor
}

// A seat is one thread's place in a ring.
type seat struct {
	turn   chan *cursor
	next   *seat
	stride int64 // bytes that the ring reads in one round
	buffer []byte
	ahead  readAhead
}

// Reader returns a reader for the given number of threads. progress, which
// may be nil, is told of the files' bytes as they are read. The caller must
// close the reader when no thread is in Next.
func (s *Source) Reader(layout delimited.Layout, threads int, progress func(int64)) *Reader {
	r := &Reader{}
	for range threads {
		r.seats = append(r.seats, &seat{turn: make(chan *cursor, 1)})
	}
	shares := shareOut(s.Files, threads)
	for i, files := range shares {
		ring := r.seats
		if len(shares) > 1 {
			ring = r.seats[i : i+1]
		}
		for j, seat := range ring {
			seat.next, seat.stride = ring[(j+1)%len(ring)], int64(len(ring))*blockSize
		}
		c := &cursor{source: s, layout: layout, files: files, progress: progress}
		r.cursors = append(r.cursors, c)
		ring[0].turn <- c
	}
	return r
}

// shareOut returns the files of each thread, or one share if they would be uneven.
func shareOut(files []*File, threads int) [][]*File {
	shares, sizes := make([][]*File, threads), make([]int64, threads)
	for _, f := range files {
		least := slices.Index(sizes, slices.Min(sizes))
		shares[least], sizes[least] = append(shares[least], f), sizes[least]+max(f.Size, 1)
	}
	compressed := len(files) > 1 && IsCompressed(files[0].Path)
	if !compressed && slices.Min(sizes)*10 < slices.Max(sizes)*9 {
		return [][]*File{files}
	}
	return shares
}

// Next returns a thread's next chunk, which is valid until its next call, or io.EOF.
func (r *Reader) Next(ctx context.Context, thread int) (*Chunk, error) {
	seat := r.seats[thread]
	seat.readAhead(ctx)
	select {
	case c := <-seat.turn:
		defer func() { seat.next.turn <- c }()
		chunk, err := c.next(ctx, seat)
		if err != nil {
			c.fail()
		}
		return chunk, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close closes the files that are still open.
func (r *Reader) Close() {
	for _, c := range r.cursors {
		c.fail()
	}
}

// A readAhead is the block that a seat expects to be given next.
type readAhead struct {
	stream *stream
	offset int64
	length int
	ended  bool
}

func (s *seat) block() []byte {
	if s.buffer == nil {
		s.buffer = make([]byte, carryRoom+blockSize+endRoom)
	}
	return s.buffer[carryRoom : carryRoom+blockSize]
}

func (s *seat) readAhead(ctx context.Context) {
	a := &s.ahead
	if a.stream == nil {
		return
	}
	var err error
	if a.length, a.ended, err = a.stream.fill(ctx, s.block(), a.offset); err != nil {
		a.stream = nil // the file has ended and is closed, or the error will come again in turn
	}
}

// read returns the block of a stream at offset, and plans the seat's next read.
func (s *seat) read(ctx context.Context, text *stream, offset int64) (n int, ended bool, err error) {
	if a := s.ahead; a.stream == text && a.offset == offset {
		n, ended = a.length, a.ended
	} else {
		n, ended, err = text.fill(ctx, s.block(), offset)
	}
	if s.ahead = (readAhead{}); text.at != nil && !ended && s.next != s {
		s.ahead = readAhead{stream: text, offset: offset + s.stride}
	}
	return n, ended, err
}
