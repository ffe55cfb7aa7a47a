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
			if hash := join.Hash([]byte(strconv.Itoa(key))); Bucket(hash, level, buckets) == 0 {
				loads[Bucket(hash, level+1, buckets)]++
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
