// Package slab allocates and fills the large byte slices in which rows live.
package slab

import (
	"slices"
	"unsafe"
)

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

// Slack is the spare capacity that lets a slab's fields be read and written in
// whole blocks. Fields are short, so that avoids a call, which would make the
// loop around it keep its variables in memory, and a branch on the length,
// which would be mispredicted.
const Slack = 48

type block struct{ a, b, c [Slack / 3]byte }

// Padded returns s, or a copy of it, with Slack to spare.
func Padded(s []byte) []byte { return slices.Grow(s, Slack) }

// Copy copies n bytes from src[at:] to dst[to:], and may spoil the Slack bytes
// after them. It panics unless both slices have that much capacity to spare.
func Copy(dst []byte, to uint, src []byte, at, n uint) {
	d, s := unsafe.Pointer(&dst[:to+n+Slack][to]), unsafe.Pointer(&src[:at+n+Slack][at])
	for i := uint(0); i <= n; i += Slack {
		d, s := (*block)(unsafe.Add(d, i)), (*block)(unsafe.Add(s, i))
		d.a = s.a
		d.b = s.b
		d.c = s.c
	}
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
