package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"streamjoin/internal/delimited"
)

const (
	blockSize = 256 << 10 // what is read at a time: it stays in a core's cache while parsed
	carryRoom = 8 << 10   // before a block, for the start of its first row
	endRoom   = 64        // after it, for a missing last newline
)

// ErrLongRow means that a row is past the limit.
var ErrLongRow = errors.New("the row is longer than 16 MiB; if a quote opens here and is not closed, mend it or pass --quote none")

// ErrSplitRow means that a range ends inside quotes, so that whoever reads the
// next range takes part of a field for a row.
var ErrSplitRow = errors.New("a quoted line break lies where the file was cut into ranges")

// A Chunk is whole rows of one file, below its header.
type Chunk struct {
	Data     []byte // ends with a newline; the receiver may change it
	File     *File
	Line     int64 // of the first row, from 1 at the start of the file's range
	Offset   int64 // of the first row in the file's text
	EndsAtCR bool
}

// A cursor is the place reached in a list of files.
type cursor struct {
	source   *Source
	layout   delimited.Layout
	files    []*File // the first is being read, if text is set
	progress func(int64)

	text     *stream
	offset   int64  // where carry begins
	carry    []byte // the start of a row that was read but not given out
	line     int64
	opening  bool // no row has been given out yet
	reported int64
}

// fail leaves the cursor with nothing to read.
func (c *cursor) fail() {
	if c.text != nil {
		c.text.close()
	}
	c.text, c.files = nil, nil
}

func (c *cursor) next(ctx context.Context, s *seat) (*Chunk, error) {
	for len(c.files) > 0 {
		f := c.files[0]
		if c.text == nil {
			// A range starts at the byte before it, which shows whether a row begins there.
			c.offset, c.carry, c.line, c.opening, c.reported = max(f.Start-1, 0), c.carry[:0], 1, true, 0
			var err error
			if c.text, err = c.source.open(ctx, f, c.offset); err != nil {
				return nil, err
			}
		}
		chunk, ended, err := c.cut(ctx, s, f)
		if err != nil {
			return nil, err
		}
		c.report()
		if ended {
			c.text.close()
			c.text, c.files = nil, c.files[1:]
		}
		if len(chunk.Data) > 0 {
			return chunk, nil
		}
	}
	return nil, io.EOF
}

func (c *cursor) report() {
	read := c.offset
	if c.text.at == nil {
		read = c.text.raw.count
	}
	if c.progress != nil {
		c.progress(read - c.reported)
	}
	c.reported = read
}

// cut reads the next whole rows of f.
func (c *cursor) cut(ctx context.Context, s *seat, f *File) (_ *Chunk, ended bool, err error) {
	n, ended, err := s.read(ctx, c.text, c.offset+int64(len(c.carry)))
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", f.Path, err)
	}
	var data []byte
	if len(c.carry) <= carryRoom {
		data = s.buffer[carryRoom-len(c.carry) : carryRoom+n]
		copy(data, c.carry)
	} else {
		data = slices.Concat(c.carry, s.block()[:n])
	}
	c.carry = c.carry[:0]
	if c.offset == 0 && f.Start == 0 {
		c.layout.EndsAtCR = delimited.EndsAtCR(data)
	}
	if c.opening && f.Start > 0 {
		// The row that is under way belongs to the range before.
		end := bytes.IndexByte(data, '\n') + 1
		if c.opening = end == 0; c.opening {
			end = len(data)
		}
		data, c.offset = data[end:], c.offset+int64(end)
		if len(data) == 0 || f.End > 0 && c.offset >= f.End {
			return &Chunk{}, ended || f.End > 0 && c.offset >= f.End, nil
		}
	}
	data, end, ended, err := c.wholeRows(ctx, data, ended)
	if err != nil {
		return nil, false, fmt.Errorf("%s:%d: %w", f.Path, c.line, err)
	}
	if f.End > 0 && c.offset+int64(end) >= f.End {
		if end, err = c.rangeEnd(data[:end], int(f.End-c.offset)); err != nil {
			return nil, false, fmt.Errorf("%s: %w", f.Path, err)
		}
		ended = true
	}
	c.carry = append(c.carry, data[end:]...)
	data = data[:end]
	if c.opening && !isBlank(data) {
		length, err := c.layout.HeaderLength(data)
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", f.Path, err)
		}
		c.pass(data[:length])
		data, c.opening = data[length:], false
	}
	chunk := &Chunk{Data: data, File: f, Line: c.line, Offset: c.offset, EndsAtCR: c.layout.EndsAtCR}
	c.pass(data)
	return chunk, ended, nil
}

func (c *cursor) pass(rows []byte) {
	c.offset += int64(len(rows))
	c.line += int64(bytes.Count(rows, []byte{c.layout.Newline()}))
}

// wholeRows reads on until data holds a whole row, and returns the end of its last.
func (c *cursor) wholeRows(ctx context.Context, data []byte, ended bool) (_ []byte, end int, _ bool, err error) {
	const limit = delimited.MaxRow + len("\r\n")
	for !ended {
		if end = c.layout.LastRowEnd(data); end > 0 {
			return data, end, false, nil
		}
		if len(data) >= limit {
			return nil, 0, false, ErrLongRow
		}
		size := min(2*len(data)+blockSize, limit)
		grown := make([]byte, size, size+endRoom)
		var n int
		if n, ended, err = c.text.fill(ctx, grown[copy(grown, data):], c.offset+int64(len(data))); err != nil {
			return nil, 0, false, err
		}
		data = grown[:len(data)+n]
	}
	if len(data) > 0 && data[len(data)-1] != c.layout.Newline() {
		data = append(data, c.layout.Newline())
	}
	return data, len(data), true, nil
}

// rangeEnd returns the end of the last row that begins before limit.
func (c *cursor) rangeEnd(rows []byte, limit int) (int, error) {
	end := c.layout.LastRowEnd(rows[:limit])
	if end < limit {
		end += c.layout.FirstRowEnd(rows[end:])
	}
	if assumed := limit + bytes.IndexByte(rows[limit-1:], '\n'); assumed != end {
		return 0, ErrSplitRow
	}
	return end, nil
}
