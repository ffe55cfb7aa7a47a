package join

// matchesPerEmit is how many tuples share the cost of one call to an emitter.
const matchesPerEmit = 512

// A Ref names one source's row in [Matches].
type Ref uint32

// Missing is the Ref of a source that has no row in a tuple.
const Missing Ref = 0

// Matches are tuples of rows that share a key. They, and the bytes that they
// give out, are valid only during the call to Emit and must not be changed.
type Matches struct {
	Sources int
	Refs    []Ref // one for each source, tuple after tuple

	streamed int
	batch    *Batch
	entries  entries
}

// Len returns the number of tuples.
func (m *Matches) Len() int { return len(m.Refs) / m.Sources }

// Value returns the value of a row that is not missing.
func (m *Matches) Value(source int, ref Ref) []byte {
	if source == m.streamed {
		return m.batch.Value(int(ref - 1))
	}
	return m.entries.value(entry(ref))
}

// Key returns a tuple's key as its first row wrote it.
func (m *Matches) Key(tuple []Ref) []byte {
	for source, ref := range tuple {
		var key, written []byte
		switch {
		case ref == Missing:
			continue
		case source == m.streamed:
			key, written = m.batch.Key(int(ref-1)), m.batch.Written(int(ref-1))
		default:
			key, written = m.entries.key(entry(ref)), m.entries.written(entry(ref))
		}
		if len(written) > 0 {
			return written
		}
		return key
	}
	return nil
}
