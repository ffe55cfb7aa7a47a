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

func maskOfTwo(block *[blockSize]byte, a, b uint64) uint64 {
	at := func(i int) uint64 {
		word := binary.LittleEndian.Uint64(block[i:])
		return gather(differs(word&low7, a)&differs(word&low7, b), word) << i
	}
	return at(0) | at(8) | at(16) | at(24) | at(32) | at(40) | at(48) | at(56)
}

// maskOfAll also marks quotes, and all bytes up to CR, which takes in both line ends.
func maskOfAll(block *[blockSize]byte, a, b uint64) (mask uint64) {
	const aboveCR = (0x7F - '\r') * everyByte
	for i := blockSize - 8; i >= 0; i -= 8 {
		word := binary.LittleEndian.Uint64(block[i:])
		low := word & low7
		mask = mask<<8 | gather(differs(low, a)&differs(low, b)&differs(low, '"'*everyByte)&(low+aboveCR), word)
	}
	return mask
}

// appendMarks appends the offset of every a and b in data, and with all, those
// of the bytes that maskOfAll adds.
func appendMarks(marks []uint32, data []byte, a, b byte, all bool) []uint32 {
	patternA, patternB := uint64(a)*everyByte, uint64(b)*everyByte
	var last [blockSize]byte
	for at := 0; at < len(data); at += blockSize {
		block, valid := &last, ^uint64(0)
		if len(data)-at >= blockSize {
			block = (*[blockSize]byte)(data[at:])
		} else {
			valid = 1<<copy(last[:], data[at:]) - 1
		}
		var mask uint64
		if all {
			mask = maskOfAll(block, patternA, patternB) & valid
		} else {
			mask = maskOfTwo(block, patternA, patternB) & valid
		}
		n := len(marks)
		marks = slices.Grow(marks, blockSize)[:n+bits.OnesCount64(mask)]
		// Writing four at a time, wanted or not, makes the loop's length predictable.
		for base := uint32(at); mask != 0; n += 4 {
			out := (*[4]uint32)(marks[n : n+4 : cap(marks)])
			out[0], mask = base+uint32(bits.TrailingZeros64(mask)), mask&(mask-1)
			out[1], mask = base+uint32(bits.TrailingZeros64(mask)), mask&(mask-1)
			out[2], mask = base+uint32(bits.TrailingZeros64(mask)), mask&(mask-1)
			out[3], mask = base+uint32(bits.TrailingZeros64(mask)), mask&(mask-1)
		}
	}
	return marks
}
