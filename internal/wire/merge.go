package wire

import (
	"bufio"
	"bytes"
	"io"
)

// mergedSize is the length at which a merged line ends and another begins.
const mergedSize = 32 << 10

// A Merger joins neighbouring plain lines of one key. Other lines pass through.
type Merger struct {
	Lines int64 // written

	out      *bufio.Writer
	line     []byte
	key, tag []byte
}

// NewMerger returns a merger that writes to out.
func NewMerger(out io.Writer) *Merger { return &Merger{out: bufio.NewWriterSize(out, flushSize)} }

// Add takes the current line.
func (m *Merger) Add(l *Lines) error {
	if l.Kind != Plain || !bytes.Equal(l.Key, m.key) || len(m.line) >= mergedSize {
		if err := m.endLine(); err != nil {
			return err
		}
	}
	if l.Kind != Plain {
		m.line = append(m.line, l.Text...)
		return m.endLine()
	}
	if len(m.line) == 0 {
		m.line, m.key, m.tag = append(m.line, l.Key...), append(m.key[:0], l.Key...), m.tag[:0]
	}
	var it item
	for body := l.Body; body != nil; {
		var err error
		if body, err = nextItem(body, &it); err != nil {
			return l.Damaged(err)
		}
		if m.line = append(m.line, '\t'); it.written != nil {
			m.line = append(append(append(m.line, '='), it.written...), '\t')
		}
		if !bytes.Equal(it.tag, m.tag) {
			m.line, m.tag = append(m.line, it.tag...), append(m.tag[:0], it.tag...)
		}
		m.line = append(append(m.line, '+'), it.value...)
	}
	return nil
}

// Flush writes all that the merger holds.
func (m *Merger) Flush() error {
	if err := m.endLine(); err != nil {
		return err
	}
	return m.out.Flush()
}

func (m *Merger) endLine() error {
	if len(m.line) == 0 {
		return nil
	}
	m.Lines++
	_, err := m.out.Write(append(m.line, '\n'))
	m.line = m.line[:0]
	return err
}
