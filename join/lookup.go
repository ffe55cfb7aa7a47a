package join

import "streamjoin/internal/slab"

const cacheLine = 64

// find returns the first entry with this key, or else the free slot for it.
func (t *Table) find(hash uint64, key []byte) (first entry, slot int) {
	for slot = t.home(hash); ; slot = t.after(slot) {
		found := t.slots[slot]
		if found == 0 || (found^hash)>>32 == 0 && string(t.entries.key(entry(found))) == string(key) {
			return entry(found), slot
		}
	}
}

func (t *Table) home(hash uint64) int { return int(uint64(uint32(hash)) * uint64(len(t.slots)) >> 32) }

func (t *Table) after(slot int) int {
	if slot++; slot == len(t.slots) {
		return 0
	}
	return slot
}

// findAll is find for a batch. Row by row, every lookup would wait for two
// cache misses in turn; here each step runs over all rows, so that its misses
// overlap. The caller must keep what it returns, or the early loads are optimised away.
func (t *Table) findAll(b *Batch, found []entry) (touched uint64) {
	touched = t.touchSlots(b.Rows)
	t.matchHashes(b.Rows, found)
	touched += t.entries.touch(found)
	if !t.entries.haveKeys(found, b.Rows, slab.Padded(b.Keys)) {
		for i := range found {
			found[i], _ = t.find(b.Rows[i].Hash, b.Key(i))
		}
	}
	return touched
}

func (t *Table) touchSlots(rows []Row) (touched uint64) {
	for i := range rows {
		touched += t.slots[t.home(rows[i].Hash)]
	}
	return touched
}

// matchHashes finds each row's first entry with the same high half of the hash.
func (t *Table) matchHashes(rows []Row, found []entry) {
	for i := range rows {
		hash := rows[i].Hash
		slot := t.home(hash)
		// One test serves both ends of the search, since which it will be cannot be predicted.
		for min(t.slots[slot], (t.slots[slot]^hash)>>32) != 0 {
			slot = t.after(slot)
		}
		found[i] = entry(t.slots[slot])
	}
}

func (s entries) touch(found []entry) (touched uint64) {
	s = s[:cap(s)]
	for _, e := range found {
		touched += uint64(s[e]) + uint64(s[min(int(e)+cacheLine-1, len(s)-1)])
	}
	return touched
}

// leading[n] picks the first n bytes of two words.
var leading = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// haveKeys reports whether every entry that was found has its row's key.
func (s entries) haveKeys(found []entry, rows []Row, keys []byte) bool {
	var differs uint64
	for i, e := range found {
		length := le.Uint32(s.header(e)[8:]) // 0 only in entry 0
		differs |= uint64(length) * uint64(length^rows[i].Key.Len)
		held, key := uint(e)+entryHeader, uint(rows[i].Key.At)
		for left := uint(min(length, rows[i].Key.Len)); ; held, key, left = held+16, key+16, left-16 {
			a, b, mask := (*[16]byte)(s[held:held+16:held+16]), (*[16]byte)(keys[key:key+16:key+16]), &leading[min(left, 16)]
			if differs |= (le.Uint64(a[:])^le.Uint64(b[:]))&mask[0] | (le.Uint64(a[8:])^le.Uint64(b[8:]))&mask[1]; left <= 16 {
				break
			}
		}
	}
	return differs == 0
}
