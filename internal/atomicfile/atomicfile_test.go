//go:build unix

package atomicfile_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/atomicfile"
)

func begin(t *testing.T, name, text string) *atomicfile.File {
	t.Helper()
	file, err := atomicfile.Create(name)
	require.NoError(t, err)
	_, err = file.Write([]byte(text))
	require.NoError(t, err)
	return file
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func mode(t *testing.T, name string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(name)
	require.NoError(t, err)
	return info.Mode()
}

func TestOldFileLastsUntilCommit(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("f", []byte("old"), 0o644))

	begin(t, "f", "dropped").Abort()
	file := begin(t, "f", "new")
	assert.Equal(t, "old", read(t, "f"))
	assert.Regexp(t, `^\.[^/]+$`, file.Name())
	require.NoError(t, file.Commit())
	file.Abort()

	assert.Equal(t, "new", read(t, "f"))
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"f"}, left)
}

func TestModes(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	require.NoError(t, begin(t, "f", "").Commit())
	assert.Equal(t, fs.FileMode(0o640), mode(t, "f"))

	require.NoError(t, os.Chmod("f", 0o606))
	require.NoError(t, begin(t, "f", "").Commit())
	assert.Equal(t, fs.FileMode(0o606), mode(t, "f"))
}

func TestLinkIsFollowedEvenIfDangling(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("dir", 0o755))
	require.NoError(t, os.Symlink("../target", "dir/link"))
	for _, text := range []string{"first", "second"} {
		require.NoError(t, begin(t, "dir/link", text).Commit())
		assert.Equal(t, text, read(t, "target"))
		assert.Equal(t, fs.ModeSymlink, mode(t, "dir/link").Type())
	}
}

func TestFIFOIsWrittenDirectly(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(name, 0o600))
	received := make(chan []byte)
	go func() {
		data, _ := os.ReadFile(name)
		received <- data
	}()
	require.NoError(t, begin(t, name, "rows").Commit())
	assert.Equal(t, "rows", string(<-received))
	assert.Equal(t, fs.ModeNamedPipe, mode(t, name).Type())
}

func TestRedirectedDescriptorKeepsWhatItHolds(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	_, err = log.WriteString("before ")
	require.NoError(t, err)

	require.NoError(t, begin(t, fmt.Sprint("/dev/fd/", log.Fd()), "rows").Commit())
	assert.Equal(t, "before rows", read(t, log.Name()))
}

func TestErrorsNameTheDestination(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := atomicfile.Create("missing/f")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "missing/f:")
	_, err = atomicfile.Create(".")
	require.ErrorIs(t, err, syscall.EISDIR)
}
