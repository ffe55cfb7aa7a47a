package delimited

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Finding fields byte by byte mispredicts a branch at every field. So a first
// pass marks all bytes of interest, eight at a time and without branches, and
// the parser then steps from mark to mark.

const (
	everyByte = 0x0101010101010101
	low7      = 0x7F * everyByte
	highBits  = 0x80 * everyByte
	blockSize = 64
)

// differs sets each byte's high bit where it differs from the ASCII pattern.
// low must have its high bits clear.
func differs(low, pattern uint64) uint64 { return (low ^ pattern) + low7 }

// gather packs the high bits that are clear in both words into one byte.
func gather(differing, word uint64) uint64 {
	return (^(differing | word) & highBits) * 0x0002040810204081 >> 56
}

// masksOfTwo marks a and b in each block of text, which has one for each mask.
func masksOfTwo(masks []uint64, text []byte, a, b uint64) {
	for n := range masks {
		block := (*[blockSize]byte)(text[n*blockSize:])
		at := func(i int) uint64 {
			word := binary.LittleEndian.Uint64(block[i:])
			return gather(differs(word&low7, a)&differs(word&low7, b), word) << i
		}
		masks[n] = at(0) | at(8) | at(16) | at(24) | at(32) | at(40) | at(48) | at(56)
	}
}

// masksOfAll also marks quotes, and all bytes up to CR, which takes in both line ends.
func masksOfAll(masks []uint64, text []byte, a, b uint64) {
	const aboveCR = (0x7F - '\r') * everyByte
	for n := range masks {
		block, mask := (*[blockSize]byte)(text[n*blockSize:]), uint64(0)
		for i := blockSize - 8; i >= 0; i -= 8 {
			word := binary.LittleEndian.Uint64(block[i:])
			low := word & low7
			mask = mask<<8 | gather(differs(low, a)&differs(low, b)&differs(low, '"'*everyByte)&(low+aboveCR), word)
		}
		masks[n] = mask
	}
}

// appendMarks appends the offset of every a and b in data, and with all, those
// of the bytes that masksOfAll adds.
func appendMarks(marks []uint32, data []byte, a, b byte, all bool) []uint32 {
	mark := func(masks []uint64, text []byte) {
		if all {
			masksOfAll(masks, text, uint64(a)*everyByte, uint64(b)*everyByte)
		} else {
			masksOfTwo(masks, text, uint64(a)*everyByte, uint64(b)*everyByte)
		}
	}
	var room [64]uint64
	at, usual := 0, 0
	for len(data)-at >= blockSize {
		masks, before := room[:min(len(room), (len(data)-at)/blockSize)], len(marks)
		mark(masks, data[at:])
		marks = appendOffsets(marks, masks, uint32(at), usual)
		at, usual = at+len(masks)*blockSize, (len(marks)-before)/len(masks)+1
	}
	var last [blockSize]byte
	length := copy(last[:], data[at:])
	mark(room[:1], last[:])
	room[0] &= 1<<length - 1
	return appendOffsets(marks, room[:1], uint32(at), 0)
}

// appendOffsets appends the offset of each bit, counting from base. It writes the
// usual number for each mask, wanted or not, to make the loop's length predictable.
func appendOffsets(marks []uint32, masks []uint64, base uint32, usual int) []uint32 {
	n := len(marks)
	marks = slices.Grow(marks, (len(masks)+1)*blockSize)
	for _, mask := range masks {
		put := func(offset *uint32) {
			lowest := mask & -mask
			*offset, mask = base+uint32(bitOffsets[lowest*deBruijn>>58]), mask^lowest
		}
		i := n
		n += bits.OnesCount64(mask)
		for end := max(i+usual, n); i < end; i += 3 {
			out := (*[3]uint32)(marks[i : i+3])
			put(&out[0])
			put(&out[1])
			put(&out[2])
		}
		base += blockSize
	}
	return marks[:n]
}

// Each shift of deBruijn has other top bits, which index bitOffsets. On amd64
// bits.TrailingZeros64 is an instruction that many AMD processors are slow at.
const deBruijn uint64 = 0x03F79D71B4CB0A89

var bitOffsets = func() (offsets [64]uint8) {
	for i := range offsets {
		offsets[deBruijn<<i>>58] = uint8(i)
	}
	return offsets
}()
