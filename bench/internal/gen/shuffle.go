package gen

import "math/bits"

// A shuffle is a permutation of the numbers below n that takes no memory, so
// that tables of any size come out in a random order.
type shuffle struct {
	n, seed, mask uint64
	shift         int
}

func newShuffle(n, seed uint64) shuffle {
	width := bits.Len64(n)
	return shuffle{n: n, seed: seed, mask: 1<<width - 1, shift: width/2 + 1}
}

// at returns the i-th number. Every step is a bijection on the numbers up to
// mask; walking on until the result is below n keeps it one.
func (s shuffle) at(i uint64) uint64 {
	for {
		for round := range 3 {
			i = (i*golden + s.seed>>(16*round)) & s.mask
			i ^= i >> s.shift
		}
		if i < s.n {
			return i
		}
	}
}

const golden = 0x9e3779b97f4a7c15

// mix is the finalizer of SplitMix64, a bijection that looks random.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
