package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"streamjoin/internal/pack"
	"streamjoin/join"
)

// batchBytes bounds a batch of long plain rows.
const batchBytes = 256 << 10

var errVersion = errors.New("it is of another format version; use mappers and reducers of one release")

// A Decoder turns shuffle lines back into batches. A numbered tag is that
// source; named tags are numbered as they appear.
type Decoder struct {
	*Lines
	Tags []string // of each source seen, or "" for one not seen

	unpacker pack.Unpacker
	pending  []join.Batch // plain rows, by source
}

// NewDecoder returns a decoder that stands before the first line.
func NewDecoder(r io.Reader) *Decoder { return &Decoder{Lines: NewLines(r)} }

// Preface decodes the current line, which is one.
func (d *Decoder) Preface() (*Preface, error) {
	query, ok := bytes.CutPrefix(d.Body, []byte(prefaceMark))
	if !ok {
		return nil, d.Damaged(errVersion)
	}
	p, err := decodePreface(string(query))
	if err != nil {
		return nil, d.Damaged(err)
	}
	return p, nil
}

// Rows writes the current line's rows to sink. Plain rows may wait for Flush.
func (d *Decoder) Rows(sink join.Sink) error {
	if d.Kind == Packed {
		return d.packedRows(sink)
	}
	key, err := plainEscaping.unescape(d.Key)
	if err != nil {
		return d.Damaged(err)
	}
	var it item
	for body := d.Body; body != nil; {
		var source int
		if body, err = nextItem(body, &it); err == nil {
			source, err = d.Source(it.tag)
		}
		if err == nil && it.written != nil {
			it.written, err = plainEscaping.unescape(it.written)
		}
		if err == nil {
			it.value, err = plainEscaping.unescape(it.value)
		}
		if err != nil {
			return d.Damaged(err)
		}
		b := &d.pending[source]
		if b.Add(key, it.written, it.value); len(b.Rows) == join.BatchRows || len(b.Keys)+len(b.Values) > batchBytes {
			if err := flushBatch(b, sink); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush writes the plain rows that wait.
func (d *Decoder) Flush(sink join.Sink) error {
	for source := range d.pending {
		if err := flushBatch(&d.pending[source], sink); err != nil {
			return err
		}
	}
	return nil
}

func flushBatch(b *join.Batch, sink join.Sink) error {
	if len(b.Rows) == 0 {
		return nil
	}
	defer b.Reset()
	return sink.Write(b)
}

func (d *Decoder) packedRows(sink join.Sink) error {
	rest, ok := bytes.CutPrefix(d.Body, []byte(packedMark))
	if !ok {
		return d.Damaged(errVersion)
	}
	sum, rest, _ := bytes.Cut(rest, []byte{' '})
	if !bytes.Equal(sum, appendChecksum(make([]byte, 0, 8), rest)) {
		return d.Damaged(errors.New("its checksum is wrong"))
	}
	tag, page, _ := bytes.Cut(rest, []byte{' '})
	source, err := d.Source(tag)
	if err == nil {
		page, err = packedEscaping.unescape(page)
	}
	if err != nil {
		return d.Damaged(err)
	}
	if err = d.unpacker.Unpack(page, source, sink); errors.Is(err, pack.ErrDamaged) {
		return d.Damaged(err)
	}
	return err
}

// Source returns the number, from 0, of a tag's source.
func (d *Decoder) Source(tag []byte) (int, error) {
	if !isTag(tag) {
		return 0, errors.New("it has no tag")
	}
	source := int(tag[0]-'0') - 1
	if tag[0] == '/' {
		if source = slices.IndexFunc(d.Tags, func(known string) bool { return known == string(tag) }); source < 0 {
			source = len(d.Tags)
		}
	} else if len(tag) == 2 {
		source = (source+1)*10 + int(tag[1]-'0') - 1
	}
	if source < len(d.Tags) && d.Tags[source] == string(tag) {
		return source, nil
	}
	if source >= join.MaxSources {
		return 0, fmt.Errorf("a join has at most %d sources", join.MaxSources)
	}
	if last := len(d.Tags) - 1; last >= 0 && (d.Tags[last][0] == '/') != (tag[0] == '/') {
		return 0, errors.New("it mixes numbered and named sources")
	}
	for len(d.Tags) <= source {
		d.Tags, d.pending = append(d.Tags, ""), append(d.pending, join.Batch{Source: len(d.pending)})
	}
	d.Tags[source] = string(tag)
	return source, nil
}
