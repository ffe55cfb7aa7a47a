package join

import (
	"bytes"
	"fmt"
)

// Hooks are the four steps of a custom join. Each is optional. Several
// goroutines call them at once. The bytes that a hook gets are valid only
// during the call, and it must not change them. What it returns is copied before
// its goroutine takes the next line or tuple. An error or a panic fails the job.
type Hooks struct {
	// Tag names the source of an input file, or of a reader by its name. Files
	// with one tag are one source, and sources are in the byte order of their tags.
	// Without it each argument is a source, in order, tagged with its name less the extension.
	Tag func(path string) string

	// Record makes a record from a line, which has no line end and is never
	// empty. Nil drops the line. Without it the line is the record.
	Record func(tag string, line []byte) ([]byte, error)

	// Key returns a record's group key. An empty key drops the record. Without
	// it the key is what comes before the first comma or tab.
	Key func(tag string, record []byte) ([]byte, error)

	// Combine is called for each tuple of a key's cross product, also when some
	// sources lack the key. It appends an output row to row, which is empty, and
	// returns it without a line end; an empty result is no row. Without it,
	// each tuple that has every source gives its records, parted by tabs.
	Combine func(row []byte, tuple *Tuple) ([]byte, error)
}

// A Tuple is one record from each source that has a key, in the sources' order.
type Tuple struct {
	Key     []byte
	Tags    []string
	Records [][]byte
}

// Map applies the Record and Key hooks to a line.
func (h *Hooks) Map(tag string, line []byte) (key, record []byte, err error) {
	if record = line; h.Record != nil {
		if record, err = h.Record(tag, line); err != nil || record == nil {
			return nil, nil, err
		}
	}
	if h.Key != nil {
		key, err = h.Key(tag, record)
		return key, record, err
	}
	if end := bytes.IndexAny(record, ",\t"); end >= 0 {
		return record[:end], record, nil
	}
	return record, record, nil
}

// TagOf applies the Tag hook, which must be set.
func (h *Hooks) TagOf(path string) (tag string, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%s: %w", path, HookFailure(nil, panicked))
		}
	}()
	return h.Tag(path), nil
}

// Kind returns the kind of join that brings Combine all the tuples it expects.
func (h *Hooks) Kind() Kind {
	if h.Combine == nil {
		return Inner
	}
	return Full
}

// HookFailure returns the error for a hook that returned err, or else panicked.
func HookFailure(err error, panicked any) error {
	if panicked != nil {
		return fmt.Errorf("a hook panicked: %v", panicked)
	}
	return fmt.Errorf("a hook failed: %w", err)
}
