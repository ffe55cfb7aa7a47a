package wire

import (
	"bytes"
	"errors"
	"strings"
)

var errEscape = errors.New("it has an unknown escape")

// An escaping hides bytes behind a mark and a letter. The mark hides itself.
type escaping struct{ hidden, letters string }

var (
	plainEscaping  = escaping{"\\\t\r\n", `\trn`}
	packedEscaping = escaping{"\x10\r\n", "drn"}
)

var hiddenInPlain = [256]bool{'\\': true, '\t': true, '\r': true, '\n': true}

// appendPlain is plainEscaping.escape, for short text.
func appendPlain(dst, text []byte) []byte {
	for _, c := range text {
		if hiddenInPlain[c] {
			return plainEscaping.escape(dst, text)
		}
	}
	return append(dst, text...)
}

func (e escaping) escape(dst, text []byte) []byte {
	// Each hidden byte is sought on its own, and again only once it is passed:
	// that is many times faster than looking at every byte for any of them.
	next := [4]int{-1, -1, -1, -1}
	for at := 0; ; {
		first := 0
		for i := range len(e.hidden) {
			if next[i] < at {
				if next[i] = at + bytes.IndexByte(text[at:], e.hidden[i]); next[i] < at {
					next[i] = len(text)
				}
			}
			if next[i] < next[first] {
				first = i
			}
		}
		if dst = append(dst, text[at:next[first]]...); next[first] == len(text) {
			return dst
		}
		dst, at = append(dst, e.hidden[0], e.letters[first]), next[first]+1
	}
}

// unescape works in place.
func (e escaping) unescape(text []byte) ([]byte, error) {
	at := bytes.IndexByte(text, e.hidden[0])
	if at < 0 {
		return text, nil
	}
	plain, rest := text[:at], text[at+1:]
	for more := true; more; {
		if len(rest) == 0 {
			return nil, errEscape
		}
		i := strings.IndexByte(e.letters, rest[0])
		if i < 0 {
			return nil, errEscape
		}
		var run []byte
		run, rest, more = bytes.Cut(rest[1:], []byte{e.hidden[0]})
		plain = append(append(plain, e.hidden[i]), run...)
	}
	return plain, nil
}
