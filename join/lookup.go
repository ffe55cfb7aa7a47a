package join

import "streamjoin/internal/slab"

// Row by row, every lookup would wait for two cache misses in turn, and then
// mispredict whether the key is there. So each step here runs over a whole
// batch: its misses overlap, and it trusts the hash until all keys are compared.

// cachedEntries is the size up to which entries are likely to be in a cache.
const cachedEntries = 2 << 20

// slots are open addressing: each is 0, or a hash's high half and then its key's first entry.
type slots []uint64

func slotOf(hash uint64, first entry) uint64 { return hash>>32<<32 | uint64(first) }

func (s slots) home(hash uint64) uint { return uint(uint64(uint32(hash)) * uint64(len(s)) >> 32) }

func (s slots) after(slot uint) uint {
	if slot++; slot == uint(len(s)) {
		return 0
	}
	return slot
}

// passes returns 0 if a search ends at a slot, which is free or has the same high
// half of the hash, and otherwise 1.
func passes(slot, hash uint64) int { return int(min(slot, (slot^hash)>>32, 1)) }

// seek returns the slot at which a search ends.
func (s slots) seek(hash uint64) *uint64 {
	slot := s.home(hash)
	for passes(s[slot], hash) != 0 {
		slot = s.after(slot)
	}
	return &s[slot]
}

// touch brings the rows' slots into the cache. Its result only keeps the loads alive.
//
//go:noinline
func (s slots) touch(rows []Row) (sum uint64) { //nolint:unparam // see above
	for i := range rows {
		sum += s[s.home(rows[i].Hash)]
	}
	return sum
}

// match gives each row the first entry with its hash, or 0. Whether a search ends
// at a slot cannot be predicted, so all rows try their first slot, those left
// over their second, and so on.
//
//go:noinline
func (s slots) match(rows []Row, found []entry) {
	var searching [BatchRows]uint8
	left := 0
	for i := range rows[:len(found)] {
		hash := rows[i].Hash
		taken := s[s.home(hash)]
		found[i], searching[uint8(left)] = entry(taken), uint8(i)
		left += passes(taken, hash)
	}
	for step := uint(1); left > 0; step++ {
		again := searching[:left]
		left = 0
		for _, i := range again {
			hash := rows[i].Hash
			slot := s.home(hash) + step
			taken := s[min(slot, slot-uint(len(s)))] // past the end, the lesser has wrapped round
			found[i], searching[uint8(left)] = entry(taken), i
			left += passes(taken, hash)
		}
	}
}

// claim is match for rows that were added: one that finds nothing is the first of its key.
//
//go:noinline
func (s slots) claim(rows []Row, added, found []entry) {
	rows, added = rows[:len(found)], added[:len(found)]
	for i := range found {
		slot, own := s.seek(rows[i].Hash), slotOf(rows[i].Hash, added[i])
		taken := *slot
		if taken == 0 {
			taken = own
		}
		*slot, found[i] = taken, entry(taken)
	}
}

// find returns the slot of this very key, or else the free slot for it.
func (t *Table) find(hash uint64, key []byte) *uint64 {
	for slot := t.slots.home(hash); ; slot = t.slots.after(slot) {
		taken := t.slots[slot]
		if taken == 0 || (taken^hash)>>32 == 0 && string(t.entries.key(entry(taken))) == string(key) {
			return &t.slots[slot]
		}
	}
}

// findAll gives each row the first entry with its key, or 0.
func (t *Table) findAll(b *Batch, found []entry) {
	t.slots.touch(b.Rows)
	t.slots.match(b.Rows, found)
	if t.entries.haveKeys(found, b) {
		return
	}
	for i := range found {
		found[i] = entry(*t.find(b.Rows[i].Hash, b.Key(i)))
	}
}

// claimAll is findAll for rows that were added.
func (t *Table) claimAll(b *Batch, added, found []entry) {
	t.slots.touch(b.Rows)
	t.slots.claim(b.Rows, added, found)
	if t.entries.haveKeys(found, b) {
		return
	}
	// The slots claimed so far are right. Keys that took another's still need theirs.
	for i := range found {
		slot := t.find(b.Rows[i].Hash, b.Key(i))
		if *slot == 0 {
			*slot = slotOf(b.Rows[i].Hash, added[i])
		}
		found[i] = entry(*slot)
	}
}

// haveKeys reports whether every entry that was found has its row's key.
func (s entries) haveKeys(found []entry, b *Batch) bool {
	if len(s) > cachedEntries {
		touchEntries(s.view(), found)
	}
	same, long := sameStarts(s.view(), found, b.Rows, slab.Of(b.Keys))
	for i := 0; same && long && i < len(found); i++ {
		same = b.Rows[i].Key.Len <= slab.Short || found[i] == 0 || string(s.key(found[i])) == string(b.Key(i))
	}
	return same
}

//go:noinline
func touchEntries(s slab.View, found []entry) (sum byte) {
	for _, e := range found {
		window := s.Window(uint(e))
		sum += window[0] + window[slab.Slack-1]
	}
	return sum
}

// sameStarts compares the keys' lengths and first blocks, and reports whether any has more.
func sameStarts(s slab.View, found []entry, rows []Row, keys slab.View) (same, long bool) {
	var differs, spare uint64 // spare turns negative with a long key
	rows = rows[:len(found)]
	for i, e := range found {
		held, key := s.Window(uint(e)), keys.Window(uint(rows[i].Key.At))
		length := uint64(le.Uint32(held[8:])) // 0 only in entry 0
		differs |= length * (length ^ uint64(rows[i].Key.Len))
		spare |= slab.Short - length
		masks := slab.Masks(uint(length))
		differs |= (le.Uint64(held[entryHeader:]) ^ le.Uint64(key[:])) & masks[0]
		differs |= (le.Uint64(held[entryHeader+8:]) ^ le.Uint64(key[8:])) & masks[1]
	}
	return differs == 0, int64(spare) < 0
}
