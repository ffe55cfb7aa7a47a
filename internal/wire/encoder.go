package wire

import (
	"encoding/binary"
	"encoding/hex"
	"io"

	"github.com/zeebo/xxh3"

	"streamjoin/internal/pack"
	"streamjoin/join"
)

const (
	packedMark  = "*1 "
	prefaceMark = "#1 "

	// MaxBuckets is how many buckets three base-31 digits can name.
	MaxBuckets = 31 * 31 * 31

	// usualBuckets keeps a bucket of a gigabyte's rows near the size of a core's cache.
	usualBuckets = 1024

	// pageMemory is what a mapper's open pages take in all.
	pageMemory       = 16 << 20
	minPage, maxPage = pack.MinPageSize, 32 << 10

	flushSize = 128 << 10
)

// Buckets returns the number of buckets that gives every reducer as many.
func Buckets(reducers int) int {
	reducers = max(reducers, 1)
	return min((usualBuckets+reducers-1)/reducers*reducers, MaxBuckets)
}

func appendBucket(dst []byte, n int) []byte {
	return append(dst, byte('A'+n/(31*31)), byte('A'+n/31%31), byte('A'+n%31))
}

func appendChecksum(dst, text []byte) []byte {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], uint32(xxh3.Hash(text)))
	return hex.AppendEncode(dst, sum[:])
}

// An Encoder writes a mapper's lines.
type Encoder struct {
	Tags  []string // of each Batch.Source
	Lines int64    // written, not counting prefaces

	out     io.Writer
	buffer  []byte
	packer  *pack.Packer // nil on the plain wire
	hashed  int          // buckets that are chosen by hash
	batches int
	buckets [join.BatchRows]uint32
}

// NewPlain returns an encoder for the plain wire.
func NewPlain(out io.Writer) *Encoder { return &Encoder{out: out} }

// NewPacked returns an encoder for the packed wire, for a mapper that writes
// this many tags at a time. The extra buckets come after those chosen by hash,
// and are reached through WriteRouted.
func NewPacked(out io.Writer, buckets, extra, tags int) *Encoder {
	e := &Encoder{out: out, hashed: buckets}
	pageSize := min(max(pageMemory/((buckets+extra)*tags), minPage), maxPage)
	e.packer = &pack.Packer{Buckets: buckets + extra, PageSize: pageSize, Store: e}
	return e
}

// Preface sends a preface to each of the reducers.
func (e *Encoder) Preface(p *Preface, reducers int) error {
	body := p.encode()
	for reducer := range reducers {
		e.buffer = appendBucket(append(e.buffer, '!'), reducer)
		e.buffer = append(append(append(e.buffer, "\t"+prefaceMark...), body...), '\n')
		if err := e.flushPast(flushSize); err != nil {
			return err
		}
	}
	return nil
}

// Write implements [join.Sink].
func (e *Encoder) Write(b *join.Batch) error {
	if e.packer != nil {
		return e.WriteRouted(b, e.Route(b))
	}
	for i := range b.Rows {
		line := append(appendPlain(e.buffer, b.Key(i)), '\t')
		if written := b.Written(i); len(written) > 0 {
			line = append(appendPlain(append(line, '='), written), '\t')
		}
		line = append(append(line, e.Tags[b.Source]...), '+')
		e.buffer = append(appendPlain(line, b.Value(i)), '\n')
	}
	e.Lines += int64(len(b.Rows))
	return e.flushPast(flushSize)
}

// Route returns each row's bucket on the packed wire, valid until the next call.
func (e *Encoder) Route(b *join.Batch) []uint32 {
	buckets := e.buckets[:len(b.Rows)]
	// Rows without a key may go anywhere, provided that a retry agrees.
	e.batches++
	pack.Route(b.Rows, 0, e.hashed, uint32(e.batches%e.hashed), buckets)
	return buckets
}

// WriteRouted packs each row into the bucket at the same index.
func (e *Encoder) WriteRouted(b *join.Batch, buckets []uint32) error { return e.packer.Add(b, buckets) }

// Swap implements [pack.Store].
func (e *Encoder) Swap(source, bucket int, page pack.Page, room int) ([]byte, error) {
	if page.Rows > 0 {
		line := append(appendBucket(e.buffer, bucket), "\t"+packedMark...)
		sumAt := len(line)
		line = append(line, "00000000 "...)
		summedAt := len(line)
		line = packedEscaping.escape(append(append(line, e.Tags[source]...), ' '), page.Data)
		appendChecksum(line[:sumAt], line[summedAt:])
		line = append(line, '\n')
		e.buffer = line
		e.Lines++
	}
	next := page.Data[:0]
	if cap(next) != room {
		if next = nil; room > 0 {
			next = make([]byte, 0, room)
		}
	}
	return next, e.flushPast(flushSize)
}

// Flush writes all that the encoder holds.
func (e *Encoder) Flush() error {
	if e.packer != nil {
		if err := e.packer.Flush(); err != nil {
			return err
		}
	}
	return e.flushPast(0)
}

func (e *Encoder) flushPast(size int) error {
	if len(e.buffer) <= size {
		return nil
	}
	_, err := e.out.Write(e.buffer)
	e.buffer = e.buffer[:0]
	return err
}
