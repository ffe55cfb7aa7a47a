package clustertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// startDir is read before any test can change directory.
var startDir, errStartDir = os.Getwd()

var builds sync.Map // package to func() (string, error)

// Build compiles a main package, named from the module's root like
// "./cmd/stjoin", into a static executable and returns its absolute path. It
// does so once per test process, and needs no node.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	executable, err := once.(func() (string, error))()
	require.NoError(t, err)
	return executable
}

// build writes to the checkout's bin/test. The result outlives every test, so
// nothing could remove it from a temporary directory.
func build(pkg string) (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	executable := filepath.Join(root, "bin", "test", path.Base(pkg))
	// Another package's tests may be running the file, so it is replaced whole.
	fresh := fmt.Sprintf("%s.%d", executable, os.Getpid())
	cmd := exec.Command("go", "build", "-ldflags=-s", "-o", fresh, pkg) // every job stages it
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build %s: %w\n%s", pkg, err, out)
	}
	return executable, os.Rename(fresh, executable)
}

func moduleRoot() (string, error) {
	if errStartDir != nil {
		return "", errStartDir
	}
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no go.mod at or above " + startDir)
}
