package hdfscli_test

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
	"streamjoin/internal/kerberostest"
)

// smallBlocks makes a file of a few megabytes span several blocks.
const smallBlocks = "-Ddfs.blocksize=1m"

// useNode points hdfsutil at the node, and returns an empty directory on it.
func useNode(t *testing.T) (*clustertest.Node, string) {
	t.Helper()
	node := clustertest.Require(t)
	t.Setenv("HADOOP_NAMENODE", node.Namenode)
	t.Chdir(t.TempDir())
	return node, node.TempDir(t)
}

func hdfsutil(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("hdfsutil", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "hdfsutil %q: %s", args, &stderr)
	return string(out)
}

// failure returns the message of a run that must fail.
func failure(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("hdfsutil", args...)
	out, _ := cmd.CombinedOutput()
	assert.Equal(t, 1, cmd.ProcessState.ExitCode(), "hdfsutil %q: %s", args, out)
	return string(out)
}

func writeRandom(t *testing.T, name string, size int) string {
	t.Helper()
	data := make([]byte, size)
	_, _ = rand.Read(data)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, data, 0o644))
	return digest(string(data))
}

func digest(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }

// digests describes every file and directory under dir.
func digests(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if found[name] = "directory"; err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = digest(string(data))
		return err
	}))
	return found
}

func TestClusterRoundTrip(t *testing.T) {
	node, dir := useNode(t)
	sizes := map[string]int{"empty": 0, "one block": 1 << 20, "several blocks": 5<<20 + 123, "one packet": 64 << 10}
	for _, name := range []string{"a b", "a,b", "a#b", "100%", "%41", "it's", `"quoted"`, "what?", "[x]", "{y}", `back\slash`, "é", "-f"} {
		sizes[name] = 100
	}
	for name, size := range sizes {
		writeRandom(t, filepath.Join("ours", "odd", name), size)
	}
	for i := range 500 {
		writeRandom(t, fmt.Sprintf("ours/many/%d", i), 10*i)
	}
	require.NoError(t, os.Mkdir("ours/odd/empty directory", 0o755))

	hdfsutil(t, "put", smallBlocks, "ours", dir)
	hdfsutil(t, "get", dir+"/ours", "back")
	want := digests(t, "ours")
	assert.Equal(t, want, digests(t, "back"))

	// One at a time, by URL, so that a large file's blocks are fetched in parallel.
	require.NoError(t, os.MkdirAll("singly/empty directory", 0o755))
	for name := range sizes {
		hdfsutil(t, "get", "hdfs://"+node.Namenode+dir+"/ours/odd/"+name, "singly")
	}
	assert.Equal(t, digests(t, "ours/odd"), digests(t, "singly"))

	// Hadoop's client reads each file and writes a copy, which we read.
	node.Hadoop(t, "fs", "-D", "dfs.blocksize=2m", "-cp", "-t", "8", dir+"/ours/odd", dir+"/theirs")
	hdfsutil(t, "get", dir+"/theirs")
	assert.Equal(t, digests(t, "ours/odd"), digests(t, "theirs"))
	assert.Equal(t, want["odd/several blocks"], digest(node.Hadoop(t, "fs", "-cat", dir+"/ours/odd/several*")))
	assert.Equal(t, "1048576\n", node.Hadoop(t, "fs", "-stat", "%o", dir+"/ours/odd/several*"))
	assert.Equal(t, strings.Fields(node.Hadoop(t, "fs", "-ls", "-d", dir+"/ours/*/1?")), strings.Fields(hdfsutil(t, "ls", "-d", dir+"/ours/*/1?")))
}

func TestClusterLargeFileIsNotHeldInMemory(t *testing.T) {
	_, dir := useNode(t)
	const size = 400 << 20
	require.NoError(t, os.WriteFile("large", nil, 0o644))
	require.NoError(t, os.Truncate("large", size))
	for _, args := range [][]string{{"put", "large", dir}, {"get", dir + "/large", "back"}} {
		cmd := exec.Command("hdfsutil", args...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS != "darwin" {
			peak *= 1024
		}
		assert.Less(t, peak, int64(size/2), args[0])
	}
	info, err := os.Stat("back")
	require.NoError(t, err)
	assert.EqualValues(t, size, info.Size())
}

// An upload is a "put -f -" that has sent some blocks and waits for more.
type upload struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stderr bytes.Buffer
}

func startUpload(t *testing.T, target string) *upload {
	t.Helper()
	u := &upload{Cmd: exec.Command("hdfsutil", "put", smallBlocks, "-f", "-", target)}
	u.Stderr = &u.stderr
	var err error
	u.stdin, err = u.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, u.Start())
	t.Cleanup(func() { _ = u.Process.Kill() })
	_, err = u.stdin.Write(make([]byte, 5<<19))
	require.NoError(t, err)
	return u
}

func (u *upload) exitCode() int {
	_ = u.Wait()
	return u.ProcessState.ExitCode()
}

func TestClusterEndedUploadHarmsNothing(t *testing.T) {
	_, dir := useNode(t)
	old := writeRandom(t, "old", 1000)
	hdfsutil(t, "put", "old", dir)

	u := startUpload(t, dir+"/old")
	require.NoError(t, u.Process.Signal(os.Interrupt))
	assert.Equal(t, 130, u.exitCode())
	assert.Equal(t, dir+"/old\n", hdfsutil(t, "ls", "-C", dir), "an interrupted upload cleans up")

	for _, name := range []string{"/old", "/new"} {
		u = startUpload(t, dir+name)
		require.NoError(t, u.Process.Kill())
		assert.Equal(t, -1, u.exitCode())
	}
	assert.Regexp(t, `\A(.*/\.hdfsutil-\w+\.tmp\n){2}.*/old\n\z`, hdfsutil(t, "ls", "-C", dir), "a killed one leaves a hidden file")
	assert.Equal(t, old, digest(hdfsutil(t, "cat", dir+"/old")))
}

func TestClusterLostDatanode(t *testing.T) {
	node, dir := useNode(t)
	old := writeRandom(t, "old", 1000)
	hdfsutil(t, "put", "old", dir)

	u := startUpload(t, dir+"/old")
	node.Daemon(t, "kill", "datanode")
	require.NoError(t, u.stdin.Close())
	assert.Equal(t, 1, u.exitCode())
	assert.Regexp(t, `datanode [\d.]+:9866`, u.stderr.String())
	assert.Regexp(t, `datanode [\d.]+:9866`, failure(t, "put", "old", dir+"/new"))
	assert.Regexp(t, `datanode [\d.]+:9866`, failure(t, "get", dir+"/old", "copy"))
	assert.Len(t, digests(t, "."), 2, "only . and old")

	node.Daemon(t, "start", "datanode")
	assert.Equal(t, dir+"/old\n", hdfsutil(t, "ls", "-C", dir))
	assert.Equal(t, old, digest(hdfsutil(t, "cat", dir+"/old")))
}

func TestClusterStoppedNamenode(t *testing.T) {
	node, dir := useNode(t)
	node.Daemon(t, "stop", "namenode")
	assert.Regexp(t, `namenode localhost:8020: (connection refused|it closed the connection)`, failure(t, "ls", dir))
}

func TestClusterClosedPipeIsQuiet(t *testing.T) {
	_, dir := useNode(t)
	writeRandom(t, "big", 2<<20) // more than a widened pipe holds
	hdfsutil(t, "put", "big", dir)
	for _, verb := range []string{"cat", "getmerge"} {
		out, err := exec.Command("bash", "-c", `hdfsutil $1 $2 | true; echo $PIPESTATUS`, "bash", verb, dir+"/big").CombinedOutput()
		require.NoError(t, err)
		assert.Equal(t, "141\n", string(out))
	}
}

func TestClusterKerberos(t *testing.T) {
	cluster := kerberostest.Start(t, nil)
	t.Chdir(t.TempDir())
	assert.Contains(t, failure(t, "ls", "--namenode", cluster.Namenode), "it requires Kerberos")

	cluster.Setenv(t)
	writeRandom(t, "data/several blocks", 3<<20+1)
	for i := range 40 {
		writeRandom(t, fmt.Sprintf("data/%d", i), i)
	}
	hdfsutil(t, "put", smallBlocks, "data")
	assert.Regexp(t, ` analyst .* /user/analyst/data\n`, hdfsutil(t, "ls"))
	assert.Contains(t, failure(t, "mkdir", "/theirs"), "permission denied for user analyst")

	require.NoError(t, os.WriteFile("rows", []byte("b\t2\na\t1\n"), 0o644))
	hdfsutil(t, "put", "rows")
	log, err := exec.Command(cluster.Launcher, "jar", "hadoop-streaming.jar",
		"-input", "rows", "-output", "out", "-mapper", "cat", "-reducer", "NONE").CombinedOutput()
	require.NoError(t, err, "%s", log)
	assert.Equal(t, "b\t2\na\t1\n", hdfsutil(t, "getmerge", "out"))

	t.Setenv("KRB5CCNAME", "missing")
	assert.Contains(t, failure(t, "ls"), "run kinit")
	hdfsutil(t, "get", "--keytab", cluster.Keytab, "data", "back")
	assert.Equal(t, digests(t, "data"), digests(t, "back"))
	hdfsutil(t, "put", "--keytab", cluster.Keytab, "--principal", cluster.User, "rows", "again")
	assert.Contains(t, failure(t, "ls", "--keytab", cluster.Keytab, "--principal", "stranger"), "holds no key for stranger")
	assert.Contains(t, failure(t, "ls", "--keytab", cluster.Keytab, "-Ddfs.namenode.kerberos.principal=wrong/_HOST"), "wrong/localhost")
}
