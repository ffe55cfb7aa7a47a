package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"streamjoin/internal/delimited"
)

// A Head is the opening text of a source.
type Head struct {
	Text     []byte // ends with a newline; empty if the source has no rows
	File     *File
	EndsAtCR bool
	Decoded  bool // the file is compressed or in another encoding
	notLines bool
}

// Head returns the opening text of the first file that has any. What it takes
// from a pipe is read again later.
func (s *Source) Head(ctx context.Context) (Head, error) {
	for _, f := range s.Files {
		if head, err := s.HeadOf(ctx, f); err != nil || head.Text != nil {
			return head, err
		}
	}
	return Head{}, nil
}

// HeadOf returns the opening text of one file.
func (s *Source) HeadOf(ctx context.Context, f *File) (Head, error) {
	text, err := s.open(ctx, f, 0)
	if err != nil {
		return Head{}, err
	}
	var data []byte
	ended := false
	for size := 64 << 10; !ended && len(data) <= delimited.MaxRow && !hasRows(data); size *= 4 {
		data = slices.Grow(data, size-len(data))
		var n int
		if n, ended, err = text.fill(ctx, data[len(data):size], int64(len(data))); err != nil {
			text.close()
			return Head{}, fmt.Errorf("%s: %w", f.Path, err)
		}
		data = data[:len(data)+n]
		size = min(size, (delimited.MaxRow+4)/4)
	}
	if f.reader != nil || text.blocks {
		text.unread(data)
		if f.peeked = text; ended {
			f.Size, text.Reader = text.raw.count, bytes.NewReader(data)
		}
	} else {
		text.close()
	}
	head := Head{File: f, EndsAtCR: delimited.EndsAtCR(data), Decoded: text.decoded, notLines: text.notLines}
	newline := delimited.Dialect{EndsAtCR: head.EndsAtCR}.Newline()
	switch end := bytes.LastIndexByte(data, newline); {
	case ended && isBlank(data):
	case ended:
		head.Text = append(slices.Clip(data), newline)
	case end < 0:
		return head, fmt.Errorf("%s:1: %w", f.Path, ErrLongRow)
	default:
		head.Text = data[:end+1]
	}
	return head, nil
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, "\uFEFF \t\r\n\x01,;|")) == 0 }

// hasRows reports whether text has a few line ends outside quotes, and more than delimiters.
func hasRows(text []byte) bool {
	quoted, ends := false, 0
	for _, c := range text {
		if c == '"' {
			quoted = !quoted
		} else if (c == '\n' || c == '\r') && !quoted {
			if ends++; ends == 8 {
				return !isBlank(text)
			}
		}
	}
	return false
}

// ErrNotLines means that Hadoop's line reader would damage a file.
var ErrNotLines = errors.New("this file is UTF-16, or compressed without the usual extension, so Hadoop's line reader would damage it")

// CutWrongly reports whether the file, read in the given encoding, has bytes
// that are not text between line ends.
func (h Head) CutWrongly(encoding string) bool {
	return h.notLines || strings.HasPrefix(encoding, "utf-16")
}
