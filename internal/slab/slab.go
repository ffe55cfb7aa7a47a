// Package slab allocates and fills the large byte slices in which rows live.
package slab

import "unsafe"

// hugePage is the size from which a slab is worth backing with huge pages.
const hugePage = 2 << 20

// Make returns n zero values. Large slabs ask for huge pages, since faulting
// them in 4 kB at a time costs more than filling them.
func Make[T any](n int) []T {
	s := make([]T, n)
	var element T
	if size := n * int(unsafe.Sizeof(element)); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size))
	}
	return s
}

// Reuse returns s with length 0 and room for n values, keeping its memory if it can.
func Reuse[T any](s []T, n int) []T {
	if cap(s) < n {
		return Make[T](n + n/8)[:0]
	}
	return s[:0]
}

// Short is the longest copy that Append makes without a call. Slabs that
// keep this much spare capacity take that path to their very end.
const Short = 32

// Append is append(dst, src...) for fields, which are mostly short. Copying a
// fixed width avoids a call and its unpredictable branch on the length. It
// may read src and write dst past their lengths, within their capacities.
func Append(dst, src []byte) []byte {
	spare := dst[len(dst):cap(dst)]
	if len(src) > Short || cap(src) < Short || len(spare) < Short {
		return append(dst, src...)
	}
	*(*[16]byte)(spare) = [16]byte(src[:16])
	*(*[16]byte)(spare[16:]) = [16]byte(src[16:Short])
	return dst[:len(dst)+len(src)]
}
