package join

// matchesPerEmit is how many tuples share the cost of one call to an emitter.
const matchesPerEmit = 512

// A Ref is one source's row in [Matches].
type Ref struct {
	Value Span   // in the source's slab
	row   uint32 // an entry, or 1 more than an index in the streamed batch
}

// Missing reports whether the source has no row in the tuple.
func (r Ref) Missing() bool { return r.row == 0 }

// Matches are tuples of rows that share a key. They, and the bytes that they
// give out, are valid only during the call to Emit and must not be changed.
type Matches struct {
	Sources int
	Refs    []Ref    // one for each source, tuple after tuple
	Slabs   [][]byte // of each source's values, with capacity to spare for slab.Copy

	table *Table
	batch *Batch
}

// Len returns the number of tuples.
func (m *Matches) Len() int { return len(m.Refs) / m.Sources }

// Value returns the value of a row that is not missing.
func (m *Matches) Value(source int, ref Ref) []byte { return ref.Value.In(m.Slabs[source]) }

// Key returns a tuple's key as its first row wrote it.
func (m *Matches) Key(tuple []Ref) []byte {
	for source, ref := range tuple {
		var key, written []byte
		switch t := m.table; {
		case ref.Missing():
			continue
		case source == t.streamed:
			key, written = m.batch.Key(int(ref.row-1)), m.batch.Written(int(ref.row-1))
		default:
			key, written = t.entries.key(entry(ref.row)), t.entries.written(entry(ref.row))
		}
		if len(written) > 0 {
			return written
		}
		return key
	}
	return nil
}
