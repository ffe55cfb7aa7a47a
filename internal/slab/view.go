package slab

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Slack is the spare capacity that lets a slab's fields be read and written in
// whole blocks. Fields are short, so that avoids a call, which would make the
// loop around it keep its variables in memory, and a branch on the length,
// which would be mispredicted.
const Slack = 48

// Short is the longest field that fits one block.
const Short = 16

// Padded returns s, or a copy of it, with Slack to spare.
func Padded(s []byte) []byte { return slices.Grow(s, Slack) }

// A View is a slab for the innermost loops. Each access takes one comparison,
// where slicing takes three, and panics likewise if it is out of range.
type View struct {
	base  unsafe.Pointer
	limit uint // fields end before it
}

// Of returns a view of the bytes in s, or of a copy if s has no Slack.
func Of(s []byte) View { return View{unsafe.Pointer(unsafe.SliceData(Padded(s))), uint(len(s)) + 1} }

// Room returns a view of the capacity of s, less its Slack.
func Room(s []byte) View {
	return View{unsafe.Pointer(unsafe.SliceData(s)), uint(max(cap(s)-Slack+1, 0))}
}

// Holds reports whether a field may end here.
func (v View) Holds(end uint) bool { return end < v.limit }

// A Field is bytes of a view, which have Slack after them.
type Field struct {
	start  unsafe.Pointer
	length uint
}

// Field returns length bytes from at on.
func (v View) Field(at, length uint) Field {
	if at+length >= v.limit {
		panic("slab: a field is out of range")
	}
	return Field{unsafe.Add(v.base, at), length}
}

// Window returns the bytes from at on, which may reach into the Slack.
func (v View) Window(at uint) *[Slack]byte { return (*[Slack]byte)(v.Field(at, 0).start) }

// A Stride is the least that Copy copies. A short field takes one block and the
// next longer ones three, so a mix of both would be mispredicted. Once a column
// has had a long field, its stride has all of them copied as such.
type Stride uint

// After returns the stride for the fields that follow one of this length.
func (s Stride) After(length uint) Stride { return s | Stride(length+Short-1)&(2*Short) }

// Copy copies src to dst, which is as long, and may spoil the Slack after it.
func Copy(dst, src Field, stride Stride) {
	type block = [Short]byte
	*(*block)(dst.start) = *(*block)(src.start)
	for i := uint(Short); i < max(min(dst.length, src.length), uint(stride)); i += 2 * Short {
		d, s := (*[2]block)(unsafe.Add(dst.start, i)), (*[2]block)(unsafe.Add(src.start, i))
		d[0] = s[0]
		d[1] = s[1]
	}
}

// leading[n] picks the first n bytes of two words, or all that they have.
var leading = func() (masks [2 * Short][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// Masks returns what picks a short field out of the two little-endian words at
// its start. Of a longer field they pick some part.
func Masks(length uint) *[2]uint64 { return &leading[length%uint(len(leading))] }

// Words returns the short field at the start of block as two little-endian words, padded with zeros.
func Words(block []byte, length uint) (low, high uint64) {
	masks := Masks(length)
	return binary.LittleEndian.Uint64(block) & masks[0], binary.LittleEndian.Uint64(block[8:]) & masks[1]
}
