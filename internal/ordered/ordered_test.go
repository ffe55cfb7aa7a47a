package ordered

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestPartsTakeTurns(t *testing.T) {
	for _, memory := range []int64{0, 1 << 30} {
		var out strings.Builder
		w := New(&out, 3, memory)
		for range 2 {
			var round errgroup.Group
			for i, parts := range []int{1, 3, 2} {
				round.Go(func() error {
					lane := w.Lane(i)
					for part := range parts {
						buffer, err := lane.Spill(fmt.Appendf(lane.Buffer, "%c", 'a'+i))
						lane.Buffer = fmt.Appendf(buffer, "%d ", part)
						if err := errors.Join(err, lane.EndPart()); err != nil {
							return err
						}
					}
					return lane.Leave()
				})
			}
			require.NoError(t, round.Wait())
		}
		assert.Equal(t, strings.Repeat("a0 b0 c0 b1 c1 b2 ", 2), out.String())
	}
}

func TestIndependentLanesTakeTurnsWithinLongParts(t *testing.T) {
	var out strings.Builder
	w := New(&out, 2, 2*4)
	w.Independent = true
	var round errgroup.Group
	for i, text := range []string{"aaaaa", "bbb"} {
		round.Go(func() error {
			lane := w.Lane(i)
			for _, c := range []byte(text) {
				if _, err := lane.Spill(append(lane.Buffer, c)); err != nil {
					return err
				}
			}
			return lane.Leave()
		})
	}
	require.NoError(t, round.Wait())
	assert.Equal(t, "aabbaaba", out.String())
}

func TestAbortFreesAWaitingLane(t *testing.T) {
	w, done := New(io.Discard, 2, 0), make(chan error)
	go func() { done <- w.Lane(1).Leave() }() // lane 0 never gives up its turn
	w.Abort(io.ErrNoProgress)
	require.ErrorIs(t, <-done, io.ErrNoProgress)
	require.ErrorIs(t, w.Lane(0).Err(), io.ErrNoProgress)
}
