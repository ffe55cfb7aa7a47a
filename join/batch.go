// Package join is the one join behind every command: hold all sources but one
// in a [Table], and stream the other past it with a [Prober]. A [Spec] says
// which combinations of sources make a result. The package does no I/O.
package join

// BatchRows is the most rows in a batch: enough to overlap cache misses, and
// few enough for the rows to stay in the nearest cache between steps.
const BatchRows = 256

// A Span is a run of bytes in a slab.
type Span struct{ At, Len uint32 }

// In returns the span's bytes.
func (s Span) In(slab []byte) []byte { return slab[s.At : s.At+s.Len] }

// A Row locates one row's parts in its batch.
type Row struct {
	Hash    uint64 // of the key; the same in every process
	Key     Span   // compared bytewise; an empty key matches nothing
	Value   Span   // what the row adds to a result
	Written uint32 // length of the key as written, which follows Key; 0 if it is Key itself
}

// A Batch is up to [BatchRows] rows of one source. Its bytes belong to the
// sender, and are valid only during the call that passes it.
type Batch struct {
	Source       int // from 0
	Keys, Values []byte
	Rows         []Row
}

// Key returns row i's matching key.
func (b *Batch) Key(i int) []byte { return b.Rows[i].Key.In(b.Keys) }

// Value returns row i's value.
func (b *Batch) Value(i int) []byte { return b.Rows[i].Value.In(b.Values) }

// Written returns row i's key as written, or nothing if that is its matching key.
func (b *Batch) Written(i int) []byte {
	row := &b.Rows[i]
	return Span{row.Key.At + row.Key.Len, row.Written}.In(b.Keys)
}

// Add copies a row into a batch that owns its slabs.
func (b *Batch) Add(key, written, value []byte) {
	b.Rows = append(b.Rows, Row{
		Hash:    Hash(key),
		Key:     Span{uint32(len(b.Keys)), uint32(len(key))},
		Value:   Span{uint32(len(b.Values)), uint32(len(value))},
		Written: uint32(len(written)),
	})
	b.Keys = append(append(b.Keys, key...), written...)
	b.Values = append(b.Values, value...)
}

// Reset empties a batch that owns its slabs.
func (b *Batch) Reset() { b.Keys, b.Values, b.Rows = b.Keys[:0], b.Values[:0], b.Rows[:0] }

// A Sink takes batches: a wire, local buckets, or a prober.
type Sink interface {
	Write(*Batch) error
}
