package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"streamjoin/internal/delimited"
	"streamjoin/internal/printable"
)

// maxLine has room for the longest row when it is its own key, and every byte is escaped.
const maxLine = 8 * delimited.MaxRow

// A Kind is one of the three kinds of line.
type Kind uint8

// The kinds of line.
const (
	Plain Kind = iota
	Packed
	IsPreface
)

// Lines reads shuffle lines.
type Lines struct {
	// The current line. Its bytes may be changed, and last until Next.
	Kind            Kind
	Text, Key, Body []byte

	scanner *bufio.Scanner
	number  int64
	err     error
}

// NewLines returns a reader that stands before the first line.
func NewLines(r io.Reader) *Lines {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 256<<10), maxLine)
	return &Lines{scanner: scanner}
}

// Next moves to the next line. When it returns false, see Err.
func (l *Lines) Next() bool {
	if l.err != nil || !l.scanner.Scan() {
		return false
	}
	l.number++
	l.Text = l.scanner.Bytes()
	tab := bytes.IndexByte(l.Text, '\t')
	if tab < 0 || tab == len(l.Text)-1 {
		l.err = l.Damaged(errors.New("it is not a key, a tab and a tagged value"))
		return false
	}
	l.Key, l.Body = l.Text[:tab], l.Text[tab+1:]
	switch l.Body[0] {
	case packedMark[0]:
		l.Kind = Packed
	case prefaceMark[0]:
		l.Kind = IsPreface
	default:
		l.Kind = Plain
	}
	return true
}

// Err returns what ended the lines, unless it was the end of the input.
func (l *Lines) Err() error {
	if l.err != nil {
		return l.err
	}
	if err := l.scanner.Err(); err != nil {
		return fmt.Errorf("standard input, line %d: %w", l.number+1, err)
	}
	return nil
}

// Damaged returns the error for a current line that no mapper of ours wrote.
func (l *Lines) Damaged(cause error) error {
	return fmt.Errorf("standard input, line %d: %s is not a shuffle line: %w; "+
		"the input must come from this join's mapper, with nothing between but a sort or its combiner",
		l.number, printable.Quote(l.Text), cause)
}

// Bucket returns the bucket of a packed line.
func (l *Lines) Bucket() (int, error) {
	bucket := 0
	for _, digit := range l.Key {
		if len(l.Key) != 3 || digit < 'A' || digit > '_' {
			break
		}
		bucket = bucket*31 + int(digit-'A')
	}
	if !bytes.Equal(l.Key, appendBucket(make([]byte, 0, 3), bucket)) {
		return 0, l.Damaged(errors.New("its key is not a bucket"))
	}
	return bucket, nil
}

// An item is one row of a plain line, still escaped.
type item struct{ tag, written, value []byte }

// nextItem cuts the next row from body. The item keeps its tag if the row has none.
func nextItem(body []byte, it *item) (rest []byte, err error) {
	text, rest := cutAtTab(body)
	if it.written = nil; len(text) > 0 && text[0] == '=' {
		it.written = text[1:]
		text, rest = cutAtTab(rest)
	}
	plus := 0
	for plus < len(text) && text[plus] != '+' {
		plus++
	}
	if plus > 0 {
		it.tag = text[:plus]
	}
	if plus == len(text) || !isTag(it.tag) {
		return nil, errors.New(`its value does not open with a tag such as "1+"`)
	}
	it.value = text[plus+1:]
	return rest, nil
}

// cutAtTab returns a nil rest if there is no tab.
func cutAtTab(text []byte) (first, rest []byte) {
	if tab := bytes.IndexByte(text, '\t'); tab >= 0 {
		return text[:tab], text[tab+1:]
	}
	return text, nil
}

func isTag(tag []byte) bool {
	if len(tag) > 0 && tag[0] == '/' {
		return true
	}
	for _, c := range tag {
		if c < '0' || c > '9' {
			return false
		}
	}
	return len(tag) > 0 && len(tag) <= 2 && tag[0] != '0'
}
