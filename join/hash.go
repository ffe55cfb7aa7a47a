package join

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"streamjoin/internal/slab"
)

const lowSalt, highSalt = 0xC13FA9A902A6328F, 0x91E10DA5C79E7B1D

// Hash returns a key's hash. Its high half picks a bucket and its low half a slot.
func Hash(key []byte) uint64 {
	// Loads that overlap are quicker than a copy padded with zeros.
	var low, high uint64
	switch n := len(key); {
	case n > slab.Short:
		return xxh3.Hash(key)
	case n >= 8:
		low, high = le.Uint64(key), le.Uint64(key[n-8:])>>(8*(16-n))
	case n >= 4:
		low = uint64(le.Uint32(key)) | uint64(le.Uint32(key[n-4:]))<<(8*(n-4))
	default:
		for i, c := range key {
			low |= uint64(c) << (8 * i)
		}
	}
	return HashWords(low, high, uint(len(key)))
}

// HashWords is [Hash] for a short key, as [slab.Words] gives it. Most keys are short,
// and for those xxh3's call and its branches on the length cost more than the hashing.
func HashWords(low, high uint64, length uint) uint64 {
	a, b := bits.Mul64(low^lowSalt, high^highSalt)
	// The words go in again, since one that cancels its constant would hide the other.
	a, b = bits.Mul64(a^b^uint64(length)+bits.RotateLeft64(low, 32)+high, 0xD1B54A32D192ED03)
	return a ^ b
}

// HashKeys sets each row's hash. A loop of its own gives keys just written the time to land.
func (b *Batch) HashKeys() {
	b.Keys = slab.Padded(b.Keys)
	for rows := hashShort(b.Rows, slab.Of(b.Keys)); len(rows) > 0; rows = hashShort(rows, slab.Of(b.Keys)) {
		for ; len(rows) > 0 && rows[0].Key.Len > slab.Short; rows = rows[1:] {
			rows[0].Hash = xxh3.Hash(rows[0].Key.In(b.Keys))
		}
	}
}

// hashShort hashes rows up to the first with a long key, and returns the rest.
func hashShort(rows []Row, keys slab.View) []Row {
	for i := range rows {
		row := &rows[i]
		length := uint(row.Key.Len)
		if length > slab.Short {
			return rows[i:]
		}
		low, high := slab.Words(keys.Window(uint(row.Key.At))[:], length)
		row.Hash = HashWords(low, high, length)
	}
	return nil
}
