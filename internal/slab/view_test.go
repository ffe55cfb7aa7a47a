package slab

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCopyStaysWithinTheSlack(t *testing.T) {
	const guard = 64
	for _, stride := range []Stride{0, Stride(0).After(Short + 1)} {
		for length := range uint(200) {
			src := bytes.Repeat([]byte("0123456"), 30)[:length:length]
			memory := bytes.Repeat([]byte{'.'}, int(1+length+Slack+guard))
			room := Room(memory[: 0 : 1+length+Slack])
			Copy(room.Field(1, length), Of(src).Field(0, length), stride)
			require.Equal(t, "."+string(src), string(memory[:1+length]))
			require.Equal(t, bytes.Repeat([]byte{'.'}, guard), memory[1+length+Slack:], "length %d", length)
		}
	}
}

func TestAFieldOutOfRangePanics(t *testing.T) {
	view := Of([]byte("abc"))
	assert.NotPanics(t, func() { view.Field(3, 0) })
	assert.Panics(t, func() { view.Field(1, 3) })
	assert.Panics(t, func() { view.Window(4) })
	assert.Panics(t, func() { Room(make([]byte, Slack-1)).Window(0) })
}
