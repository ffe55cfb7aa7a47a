package cli

import (
	"os"
	"runtime/debug"
)

// AllowGarbage sets how far garbage may grow between collections, as a share of
// live memory, unless the user has said so with GOGC.
func AllowGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
