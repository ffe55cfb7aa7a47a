package pack

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"streamjoin/join"
)

func TestABucketSpreadsOverTheNextLevel(t *testing.T) {
	const buckets = 16
	for level := range 8 {
		var loads [buckets]int
		for key := range 500 * buckets * buckets {
			var b join.Batch
			var bucket [1]uint32
			b.Add([]byte(strconv.Itoa(key)), nil, nil)
			if Route(b.Rows, level, buckets, 0, bucket[:]); bucket[0] == 0 {
				Route(b.Rows, level+1, buckets, 0, bucket[:])
				loads[bucket[0]]++
			}
		}
		assert.Less(t, slices.Max(loads[:]), slices.Min(loads[:])*3/2, "level %d", level)
	}
}

func TestDamagedPages(t *testing.T) {
	for _, page := range []string{"!", "!!k", "\xff", "\xff\x01\x00", "\xff\x01\x01\x01kK", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x00"} {
		assert.ErrorIs(t, new(Unpacker).Unpack([]byte(page), 0, nil), ErrDamaged, "%q", page)
	}
}
