package progress

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoBarWithoutTerminal(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/log")
	require.NoError(t, err)
	defer file.Close()
	bar := Start(file, "put", 10)
	assert.Nil(t, bar)
	assert.NotPanics(t, func() {
		bar.Add(1)
		bar.Close()
	})
}

// screenAfter returns what a run of the given length draws, in simulated time.
func screenAfter(t *testing.T, length time.Duration, done, total int64) string {
	var screen strings.Builder
	synctest.Test(t, func(*testing.T) {
		bar := start(&screen, "put\x1b", total)
		bar.Add(done)
		time.Sleep(length)
		bar.Close()
		bar.Close()
	})
	return screen.String()
}

func TestShortRunDrawsNothing(t *testing.T) {
	assert.Empty(t, screenAfter(t, quietPeriod/2, 50, 100))
}

func TestLongRunDrawsAndErases(t *testing.T) {
	for _, c := range []struct {
		done, total int64
		want        string
	}{{50, 100, "50%"}, {150, 100, "99%"}, {50, 0, "50 B"}} {
		screen := screenAfter(t, 2*quietPeriod, c.done, c.total)
		assert.Contains(t, screen, c.want)
		assert.Contains(t, screen, `put\x1b`)
		assert.Regexp(t, `\r +\r$`, screen)
	}
}
