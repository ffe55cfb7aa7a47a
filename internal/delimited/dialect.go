// Package delimited reads and writes tables as text: it finds out how a file
// is laid out, where its rows end, and what their fields are.
//
// A row ends at LF or CRLF outside quotes. Quoting is RFC 4180, except that a
// quote inside an unquoted field is text. A byte-order mark at the start of a
// row is dropped, and so is a row whose fields are all empty. No other byte is
// interpreted, so text need not be UTF-8.
package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"streamjoin/internal/printable"
)

// A Delimiter is the ASCII character between fields.
type Delimiter byte

// Delimiters with a name, or a meaning of their own.
const (
	Unknown   Delimiter = 0 // to be detected
	CtrlA     Delimiter = 1
	Tab       Delimiter = '\t'
	OneColumn Delimiter = '\n' // rows are not cut
	Spaces    Delimiter = ' '  // runs of spaces
	Comma     Delimiter = ','
	Semicolon Delimiter = ';'
	Pipe      Delimiter = '|'
)

var delimiterNames = map[Delimiter]string{
	Tab: "tab", Comma: "comma", Semicolon: "semicolon", Pipe: "pipe", Spaces: "space", CtrlA: "ctrl-a", OneColumn: "none",
}

// ParseDelimiter reads a delimiter's name, or the character itself.
func ParseDelimiter(text string) (Delimiter, error) {
	for delimiter, name := range delimiterNames {
		if strings.EqualFold(text, name) {
			return delimiter, nil
		}
	}
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unescaped
	}
	if len(text) != 1 || text[0] >= utf8.RuneSelf || strings.ContainsAny(text, "\x00\r\n\"") {
		return Unknown, errors.New("want tab, comma, semicolon, pipe, space, ctrl-a, none, or one ASCII character other than a quote")
	}
	return Delimiter(text[0]), nil
}

func (d Delimiter) String() string {
	if name, ok := delimiterNames[d]; ok {
		return name
	}
	return printable.Line(string(rune(d)))
}

// Or returns the delimiter, or other if it is none that could be written.
func (d Delimiter) Or(other Delimiter) Delimiter {
	if d == Unknown || d == OneColumn {
		return other
	}
	return d
}

// Quoting is how a field can hold a delimiter, a quote or a line break.
type Quoting uint8

// The quoting styles.
const (
	DefaultQuoting Quoting = iota // NoQuoting under Ctrl-A, otherwise RFC
	RFC                           // "a ""b"""
	Backslash                     // "a \"b\"", as Spark writes
	NoQuoting
)

var quotingNames = [...]string{"", "rfc", "backslash", "none"}

// ParseQuoting reads the name of a quoting style.
func ParseQuoting(text string) (Quoting, error) {
	for q := RFC; q <= NoQuoting; q++ {
		if strings.EqualFold(text, quotingNames[q]) {
			return q, nil
		}
	}
	return DefaultQuoting, errors.New("want rfc, backslash or none")
}

func (q Quoting) String() string { return quotingNames[q] }

// A Dialect is how a file writes its fields.
type Dialect struct {
	Delimiter Delimiter
	Quoting   Quoting
	EndsAtCR  bool // rows end at a lone CR, as old Macs save them, and LF is text
}

// With returns the dialect with a delimiter, and the quoting that it implies.
func (d Dialect) With(delimiter Delimiter) Dialect {
	d.Delimiter = delimiter
	if d.Quoting == DefaultQuoting {
		if d.Quoting = RFC; delimiter == CtrlA {
			d.Quoting = NoQuoting
		}
	}
	return d
}

// Newline returns the byte that ends a row.
func (d Dialect) Newline() byte {
	if d.EndsAtCR {
		return '\r'
	}
	return '\n'
}

// AppendField appends a field as RFC 4180 has it, quoted only if it must be.
func AppendField(dst, field []byte, delimiter Delimiter) []byte {
	for _, c := range field {
		if c == byte(delimiter) || c == '"' || c == '\n' || c == '\r' {
			return appendQuoted(dst, field)
		}
	}
	if len(field) == 0 && delimiter == Spaces {
		return appendQuoted(dst, field)
	}
	return append(dst, field...)
}

func appendQuoted(dst, field []byte) []byte {
	dst = append(dst, '"')
	for _, c := range field {
		if dst = append(dst, c); c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// IsQuoted reports whether a field of parsed text is in quotes.
func IsQuoted(field []byte) bool { return len(field) > 0 && field[0] == '"' }

// AppendUnquoted appends the text of a field that [AppendField] or a [Parser] wrote.
func AppendUnquoted(dst, field []byte) []byte {
	if !IsQuoted(field) || len(field) < 2 {
		return append(dst, field...)
	}
	for i := 1; i < len(field)-1; i++ {
		if dst = append(dst, field[i]); field[i] == '"' {
			i++
		}
	}
	return dst
}

// CutField cuts the first field from parsed text, and drops its delimiter.
func CutField(text []byte, delimiter Delimiter) (field, rest []byte, more bool) {
	quoted := false
	for i, c := range text {
		if c == '"' {
			quoted = !quoted
		} else if c == byte(delimiter) && !quoted {
			return text[:i], text[i+1:], true
		}
	}
	return text, nil, false
}

// AppendAs appends a field of parsed text in this dialect, which must not be Backslash.
func (d Dialect) AppendAs(dst, field []byte) ([]byte, error) {
	if !IsQuoted(field) && bytes.IndexByte(field, byte(d.Delimiter)) < 0 && (len(field) > 0 || d.Delimiter != Spaces) {
		return append(dst, field...), nil
	}
	var scratch [128]byte
	text := AppendUnquoted(scratch[:0], field)
	switch {
	case d.Quoting != NoQuoting && IsQuoted(field) && hasOuterSpace(text):
		return appendQuoted(dst, text), nil
	case d.Quoting != NoQuoting:
		return AppendField(dst, text, d.Delimiter), nil
	case bytes.IndexByte(text, byte(d.Delimiter)) >= 0 || bytes.IndexByte(text, '\n') >= 0:
		return dst, fmt.Errorf("the field %s cannot be written without quotes, as the first source is; "+
			"choose another --output-delimiter", printable.Quote(string(text)))
	}
	return append(dst, text...), nil
}

// hasOuterSpace reports whether text would lose spaces as an unquoted key.
// Such a field keeps the quotes that it came with.
func hasOuterSpace(text []byte) bool {
	return len(text) > 0 && (text[0] == ' ' || text[len(text)-1] == ' ')
}
