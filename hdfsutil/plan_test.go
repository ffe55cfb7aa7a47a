package hdfsutil

import (
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// renamingTree lists every entry under one name, as a faulty namenode might.
type renamingTree struct {
	localTree
	name string
}

type renamedInfo struct {
	fs.FileInfo
	name string
}

func (i renamedInfo) Name() string { return i.name }

func (t renamingTree) ReadDir(dir string) ([]fs.FileInfo, error) {
	infos, err := t.localTree.ReadDir(dir)
	for i, info := range infos {
		infos[i] = renamedInfo{info, t.name}
	}
	return infos, err
}

func makeSource(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("source", 0o755))
	require.NoError(t, os.WriteFile("source/file", []byte("abc"), 0o644))
}

func TestPlanNamesTargetsLikeCp(t *testing.T) {
	makeSource(t)
	require.NoError(t, os.Mkdir("dir", 0o755))
	for args, want := range map[[2]string]string{
		{"source/file", "new"}: "new",
		{"source/file", "dir"}: "dir/file",
		{"source", "new"}:      "new/file",
		{"source/.", "dir/"}:   "dir/source/file",
	} {
		p, err := newPlan(localTree{}, localTree{}, args[:1], args[1], TransferOptions{})
		require.NoError(t, err)
		require.Len(t, p.files, 1)
		assert.Equal(t, want, p.files[0].to)
		assert.EqualValues(t, 3, p.bytes)
	}
	_, err := newPlan(localTree{}, localTree{}, []string{"source/file"}, "missing/", TransferOptions{})
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestPlanKeepsNamesInsideTheTarget(t *testing.T) {
	makeSource(t)
	for _, name := range []string{"..", ".", "", "../escape", "/absolute", "a/b"} {
		_, err := newPlan(renamingTree{name: name}, localTree{}, []string{"source"}, "target", TransferOptions{Overwrite: true})
		require.ErrorContains(t, err, "cannot be the name of a file", name)
	}
}

func TestPlanRefusesALoopOfLinks(t *testing.T) {
	makeSource(t)
	require.NoError(t, os.Symlink(".", "source/again"))
	_, err := newPlan(localTree{}, localTree{}, []string{"source"}, "target", TransferOptions{})
	require.ErrorIs(t, err, syscall.ELOOP)
	require.ErrorContains(t, err, "source/again:")
}
