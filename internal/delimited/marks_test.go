package delimited

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMarksAgreeWithALoopOverBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Stretches that are all marks, or have none, make the usual number of them a bad guess.
	alphabets := []string{",", "x", "x,\n", "abcdefghij,\"\r\t\n\xac\x8a\xa2\xff"}
	for range 200 {
		var data []byte
		for range random.IntN(4) {
			alphabet := alphabets[random.IntN(len(alphabets))]
			for range random.IntN(200) * (1 + 31*random.IntN(2)) {
				data = append(data, alphabet[random.IntN(len(alphabet))])
			}
		}
		for all, marked := range map[bool]string{false: ",\n", true: ",\n\"\r\t"} {
			want := []uint32{beforeText}
			for at, c := range data {
				if strings.IndexByte(marked, c) >= 0 {
					want = append(want, uint32(at))
				}
			}
			require.Equal(t, want, appendMarks([]uint32{beforeText}, data, ',', '\n', all))
		}
	}
}
