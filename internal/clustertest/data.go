package clustertest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Data returns the absolute path of a public data set or one of its files, or
// skips the test if there are none.
func Data(t *testing.T, name string) string {
	t.Helper()
	root := os.Getenv("STREAMJOIN_DATA")
	if root == "" {
		t.Skip("set STREAMJOIN_DATA to the folder that holds wordnet, ourairports and csv-spectrum")
	}
	path, err := filepath.Abs(filepath.Join(root, name))
	require.NoError(t, err)
	return path
}
