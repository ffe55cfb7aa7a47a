package scan

import (
	"bytes"
	"encoding/binary"
	"slices"

	"golang.org/x/text/cases"

	"streamjoin/internal/delimited"
	"streamjoin/internal/slab"
	"streamjoin/join"
)

// A keyer makes matching keys. A key is its parts as a tab-separated row, so it
// is the same whatever dialect a source has, and no two lists of parts give one key.
type keyer struct {
	Matching
	null        string
	keepWritten bool
	hasTabs     bool      // unquoted fields of the current text may hold tabs
	requoted    []uint32  // see delimited.Rows
	doubtful    [256]bool // first bytes of cells that may differ from their keys

	slab, part []byte
	folder     *cases.Caser
}

func newKeyer(plan *Plan) keyer {
	k := keyer{Matching: plan.Matching, null: plan.Null, keepWritten: plan.KeepWritten}
	k.doubtful['"'], k.doubtful[' '], k.doubtful['0'] = true, true, k.IgnoreZeros
	if k.null != "" {
		k.doubtful[k.null[0]] = true
	}
	return k
}

// keys sets b's rows, with their keys, from cells of text: parts of
// them for each row.
func (k *keyer) keys(b *join.Batch, text []byte, cells []join.Span, parts int) {
	b.Rows = b.Rows[:len(cells)/parts]
	if parts == 1 && !k.IgnoreCase && !k.hasTabs && k.inPlace(b.Rows, text, cells) {
		b.Keys = text
		return
	}
	keys := k.slab[:0]
	for i := range b.Rows {
		row, at := &b.Rows[i], len(keys)
		own := cells[i*parts:][:parts]
		var changed bool
		keys, changed = k.appendKey(keys, text, own)
		row.Key, row.Written = join.Span{At: uint32(at), Len: uint32(len(keys) - at)}, 0
		if changed && k.keepWritten {
			end := len(keys)
			keys = appendWritten(keys, text, own)
			if bytes.Equal(keys[at:end], keys[end:]) {
				keys = keys[:end]
			}
			row.Written = uint32(len(keys) - end)
		}
	}
	b.Keys, k.slab = keys, keys
}

// inPlace takes the cells themselves as keys, and reports whether all of them could be.
func (k *keyer) inPlace(rows []join.Row, text []byte, cells []join.Span) bool {
	for i := 0; ; i++ {
		if i += takeCells(rows[i:], text, cells[i:], &k.doubtful); i == len(cells) {
			return true
		}
		cell := cells[i]
		if key := cell.In(text); len(key) == 0 || string(key) == k.null {
			if k.MatchEmpty || len(key) > 0 && k.keepWritten {
				return false
			}
			cell.Len = 0
		} else if first := key[0]; first == '"' || first == ' ' || key[len(key)-1] == ' ' || k.IgnoreZeros && first == '0' {
			return false
		}
		rows[i].Key, rows[i].Written = cell, 0
	}
}

// takeCells makes cells the keys of rows, up to one that needs a closer look, and returns their number.
//
//go:noinline
func takeCells(rows []join.Row, text []byte, cells []join.Span, doubtful *[256]bool) int {
	rows = rows[:len(cells)]
	for i, cell := range cells {
		if cell.Len == 0 || doubtful[text[cell.At]] || text[cell.At+cell.Len-1] == ' ' {
			return i
		}
		rows[i].Key, rows[i].Written = cell, 0
	}
	return len(cells)
}

// appendKey appends the key of one row, and reports whether it may differ from the cells.
func (k *keyer) appendKey(keys, text []byte, cells []join.Span) (_ []byte, changed bool) {
	start := len(keys)
	for i, cell := range cells {
		if i > 0 {
			keys = append(keys, '\t')
		}
		part := cell.In(text)
		quoted := delimited.IsQuoted(part)
		if quoted {
			k.part = delimited.AppendUnquoted(k.part[:0], part)
			part = k.part
			if _, requoted := slices.BinarySearch(k.requoted, cell.At); requoted {
				part = trimSpaces(part)
			}
		} else {
			part = trimSpaces(part)
		}
		if len(part) == 0 || string(part) == k.null {
			if !k.MatchEmpty {
				return keys[:start], true
			}
			part = nil
		}
		if k.IgnoreZeros {
			part = TrimZeros(part)
		}
		changed = changed || len(part) != int(cell.Len) || k.IgnoreCase
		at := len(keys)
		if quoted || k.hasTabs {
			keys = delimited.AppendField(keys, part, delimited.Tab)
		} else {
			keys = slab.Append(keys, part)
		}
		if k.IgnoreCase {
			keys = k.fold(keys, at)
		}
	}
	if len(keys) == start {
		keys = append(keys, `""`...) // an empty key that matches, unlike no key
	}
	return keys, changed
}

func appendWritten(keys, text []byte, cells []join.Span) []byte {
	for i, cell := range cells {
		if i > 0 {
			keys = append(keys, '\t')
		}
		if field := cell.In(text); delimited.IsQuoted(field) {
			keys = append(keys, field...)
		} else {
			keys = delimited.AppendField(keys, field, delimited.Tab)
		}
	}
	return keys
}

func trimSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// TrimZeros drops each leading zero that a digit follows.
func TrimZeros[T ~string | ~[]byte](text T) T {
	for len(text) > 1 && text[0] == '0' && text[1]-'0' <= 9 {
		text = text[1:]
	}
	return text
}

// fold folds the case of keys[at:]: eight bytes at a time, if they are ASCII.
func (k *keyer) fold(keys []byte, at int) []byte {
	const everyByte, highBits = 0x0101010101010101, 0x8080808080808080
	keys = slab.Padded(keys)
	part := keys[at:]
	var seen uint64
	for i := 0; i < len(part); i += 8 {
		eight := part[i : i+8]
		word := binary.LittleEndian.Uint64(eight) & (1<<(8*min(len(part)-i, 8)) - 1)
		low := word &^ highBits
		upper := (low + (0x80-'A')*everyByte) &^ (low + (0x7F-'Z')*everyByte) &^ word & highBits
		binary.LittleEndian.PutUint64(eight, word|upper>>2)
		seen |= word
	}
	if seen&highBits == 0 {
		return keys
	}
	if k.folder == nil {
		folder := cases.Fold()
		k.folder = &folder
	}
	return append(keys[:at], k.folder.Bytes(part)...)
}
