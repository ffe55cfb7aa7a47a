// Package shuffle joins the lines that a reducer receives.
//
// It relies on no order that it cannot be sure of. Hadoop brings packed lines
// bucket by bucket, so each bucket is joined and forgotten when the next
// begins. Anything else is collected to its end, since sort may follow any
// locale, or may not have run at all.
package shuffle

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"streamjoin/internal/engine"
	"streamjoin/internal/spill"
	"streamjoin/internal/streaming"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// smallShuffle is the most that is joined in one piece, so that results keep its order.
const smallShuffle = 1 << 20

// A Join tells the receiver what to do with the rows.
type Join interface {
	// Preface hears what a mapper of a source read.
	Preface(source int, p *wire.Preface) error
	// Define is called once, before any result is written.
	Define(tags []string, first []Record) (Definition, error)
}

// A Record is a copy of one row.
type Record struct{ Key, Value []byte }

// A Definition is a join of the sources that were seen.
type Definition struct {
	Spec   join.Spec
	Format engine.Format
	Header []byte
	Order  []int                                 // which tag each source has, if not its own
	Share  func(bucket int) (engine.Share, bool) // may be nil
}

// A Receiver joins one reducer's input.
type Receiver struct {
	Join     Join
	Limits   engine.Limits
	OnHadoop bool
	Reporter *streaming.Reporter

	engine  *engine.Engine
	decoder *wire.Decoder
	out     io.Writer
	defined *Definition
	tags    []string // when it was defined
	first   []Record // of each source

	buckets *spill.Buckets
	bucket  int // being collected, or unsorted
	bytes   int64
}

const unsorted = -1

// Run reads in to its end, and writes the results to out.
func (r *Receiver) Run(ctx context.Context, in io.Reader, out io.Writer) (join.Stats, error) {
	buffered := bufio.NewReaderSize(in, smallShuffle)
	_, err := buffered.Peek(smallShuffle)
	if err != nil && !errors.Is(err, io.EOF) {
		return join.Stats{}, err
	}
	small := err != nil
	if small || r.OnHadoop {
		r.Limits.Threads = 1
	}
	r.engine, r.decoder, r.out, r.bucket = engine.New(r.Limits, out), wire.NewDecoder(buffered), out, unsorted
	r.engine.KeepOrder = small
	defer r.Reporter.Watch("joining", r.engine.Steps.Load)()
	defer func() {
		if r.buckets != nil {
			r.buckets.Close()
		}
	}()
	for lines := 0; r.decoder.Next(); lines++ {
		if err := r.line(ctx); err != nil {
			return join.Stats{}, err
		}
		if lines%64 == 0 {
			if r.engine.Steps.Add(1); ctx.Err() != nil {
				return join.Stats{}, ctx.Err()
			}
		}
	}
	if err := r.decoder.Err(); err != nil {
		return join.Stats{}, err
	}
	err = r.join(ctx)
	return r.engine.Stats(), err
}

func (r *Receiver) line(ctx context.Context) error {
	d := r.decoder
	if d.Kind == wire.IsPreface {
		p, err := d.Preface()
		if err != nil {
			return err
		}
		source, err := d.Source([]byte(p.Tag))
		if err != nil {
			return d.Damaged(err)
		}
		return r.Join.Preface(source, p)
	}
	bucket := unsorted
	if d.Kind == wire.Packed {
		number, err := d.Bucket()
		if err != nil {
			return err
		}
		if r.OnHadoop {
			bucket = number
		}
	}
	if r.buckets == nil || bucket != r.bucket {
		if err := r.begin(ctx, bucket); err != nil {
			return err
		}
	}
	r.bytes += int64(len(d.Text))
	return d.Rows(r)
}

// begin joins the bucket that has ended, if any, and starts to collect the next.
func (r *Receiver) begin(ctx context.Context, bucket int) error {
	if r.buckets != nil {
		if bucket == unsorted || r.bucket == unsorted {
			return r.decoder.Damaged(errors.New("some mappers wrote the plain wire and others the packed one"))
		}
		if bucket < r.bucket {
			return r.decoder.Damaged(errors.New("its bucket has been joined already, so the lines are not in Hadoop's stock order"))
		}
		if err := r.join(ctx); err != nil {
			return err
		}
	}
	held := r.bytes / 2 // the next bucket is much like the last
	if bucket == unsorted && !r.engine.KeepOrder {
		held = math.MaxInt64
	}
	r.buckets, r.bucket, r.bytes = r.engine.Buckets(held), bucket, 0
	return nil
}

// Write implements [join.Sink].
func (r *Receiver) Write(b *join.Batch) error {
	for len(r.first) <= b.Source {
		r.first = append(r.first, Record{})
	}
	if first := &r.first[b.Source]; len(first.Value) == 0 && r.defined == nil && len(b.Rows) > 0 {
		*first = Record{append([]byte{}, b.Key(0)...), append([]byte{}, b.Value(0)...)}
	}
	return r.buckets.Lane(0).Write(b)
}

// join joins what has been collected.
func (r *Receiver) join(ctx context.Context) error {
	if err := r.decoder.Flush(r); err != nil {
		return err
	}
	if err := r.define(); err != nil || r.buckets == nil {
		return err
	}
	defer r.buckets.Close()
	if err := r.buckets.Lane(0).Flush(); err != nil {
		return err
	}
	if r.defined.Order != nil {
		r.buckets.Renumber(r.defined.Order)
	}
	if r.defined.Share != nil {
		if share, ok := r.defined.Share(r.bucket); ok {
			return r.engine.JoinShare(ctx, r.buckets, share)
		}
	}
	return r.engine.Repartition(ctx, r.buckets)
}

func (r *Receiver) define() error {
	if r.defined == nil {
		r.tags = slices.Clone(r.decoder.Tags)
		defined, err := r.Join.Define(r.tags, r.first)
		if err != nil {
			return err
		}
		r.defined = &defined
		r.engine.Define(defined.Spec, defined.Format)
		if _, err := r.out.Write(defined.Header); err != nil {
			return err
		}
	}
	if tags := r.decoder.Tags; len(tags) > r.defined.Spec.Sources {
		return errors.New("rows arrived with the tag " + tags[len(tags)-1] + ", which is none of this join's sources; " +
			"the input must come from this join's mapper")
	}
	return nil
}
