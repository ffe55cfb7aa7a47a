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

// Zeros returns n zero values, in the memory of s if it can.
func Zeros[T any](s []T, n int) []T {
	if cap(s) < n {
		return Reuse(s, n)[:n]
	}
	clear(s[:n])
	return s[:n]
}

// Append is append(dst, src...) for a field. It may read src and write dst
// past their lengths, within their capacities.
func Append(dst, src []byte) []byte {
	const short = 32
	spare := dst[len(dst):cap(dst)]
	if len(src) > short || cap(src) < short || len(spare) < short {
		return append(dst, src...)
	}
	*(*[16]byte)(spare) = [16]byte(src[:16])
	*(*[16]byte)(spare[16:]) = [16]byte(src[16:short])
	return dst[:len(dst)+len(src)]
}

// Warm brings s into the cache. Loads that do not depend on each other overlap
// their misses, where the work that follows would wait for each in turn.
//
//go:noinline
func Warm(s []byte) (sum byte) {
	const cacheLine = 64
	for i := 0; i < len(s); i += cacheLine {
		sum += s[i]
	}
	return sum
}
