package clustertests

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/hdfsutil"
	"streamjoin/internal/clustertest"
)

// A user is one test's account on the node, with empty directories here and on HDFS.
type user struct {
	t     *testing.T
	node  *clustertest.Node
	name  string
	dir   string // where commands run
	hdfs  *hdfsutil.Client
	env   []string
	stdin string
	yarn  bool
	last  run
}

// newUser makes the test parallel.
func newUser(t *testing.T) *user {
	t.Helper()
	t.Parallel()
	u := &user{t: t, node: clustertest.Require(t), name: "test" + strings.ToLower(rand.Text()[:8]), dir: t.TempDir()}
	u.env = []string{"HADOOP_USER_NAME=" + u.name, "HADOOP_NAMENODE=" + u.node.Namenode}
	admin, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{u.node.Namenode}, User: clustertest.Superuser})
	require.NoError(t, err)
	home := "/user/" + u.name
	require.NoError(t, admin.Mkdir(home, 0o755))
	require.NoError(t, admin.Chown(home, u.name, ""))
	u.hdfs, err = hdfsutil.Connect(context.Background(), hdfsutil.Config{Namenode: u.node.Namenode, User: u.name})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NotContains(t, strings.Join(u.list("."), " "), "streamjoin-", "a job left files behind")
		assert.NoError(t, admin.RemoveAll(home))
		assert.NoError(t, admin.Close())
		assert.NoError(t, u.hdfs.Close())
	})
	u.yarn = allOnYARN()
	return u
}

func allOnYARN() bool { return os.Getenv("STREAMJOIN_CLUSTER_YARN") == "1" }

// onYARN moves the user's jobs to YARN, where the node runs one at a time.
func (u *user) onYARN() *user {
	u.yarn = true
	return u
}

// framework returns the options that say where a job runs, and that make it start quickly there.
func (u *user) framework() []string {
	if !u.yarn {
		return define("mapreduce.framework.name=local")
	}
	const quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	return define("yarn.app.mapreduce.am.resource.mb=1024", "yarn.app.mapreduce.am.command-opts=-Xmx720m "+quick,
		"mapreduce.admin.map.child.java.opts="+quick, "mapreduce.admin.reduce.child.java.opts="+quick,
		"mapreduce.job.reduce.slowstart.completedmaps=1")
}

func define(properties ...string) (args []string) {
	for _, property := range properties {
		args = append(args, "-D", property)
	}
	return args
}

// write makes a local file, and returns its name.
func (u *user) write(name, text string) string {
	u.t.Helper()
	require.NoError(u.t, os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o755))
	require.NoError(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o644))
	return name
}

// put makes a file on HDFS, and returns its URL.
func (u *user) put(name, text string) string {
	u.t.Helper()
	require.NoError(u.t, u.hdfs.MkdirAll(path.Dir(name), 0o755))
	require.NoError(u.t, u.hdfs.PutStream(strings.NewReader(text), name, hdfsutil.TransferOptions{}))
	return u.hdfs.URL(name)
}

func (u *user) list(dir string) (names []string) {
	u.t.Helper()
	entries, err := u.hdfs.ReadDir(dir)
	require.NoError(u.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (u *user) cat(name string) string {
	u.t.Helper()
	r, err := u.hdfs.Open(name, 0)
	require.NoError(u.t, err)
	defer r.Close()
	text, err := io.ReadAll(r)
	require.NoError(u.t, err)
	return string(text)
}

// parts returns the content of each part file in a directory on HDFS.
func (u *user) parts(dir string) (parts []string) {
	u.t.Helper()
	for _, name := range u.list(dir) {
		if !hdfsutil.IsHidden(name) {
			parts = append(parts, u.cat(dir+"/"+name))
		}
	}
	return parts
}

func (u *user) merged(dir string) string { return strings.Join(u.parts(dir), "") }

// A run is a command that has ended.
type run struct {
	stdout, stderr string
	status         int
}

func (u *user) command(executable string, args ...string) *exec.Cmd {
	// A job that hangs should fail its own test, not the whole package.
	limit := 10 * time.Minute
	if allOnYARN() {
		limit *= 4 // each of its rounds waits behind other tests' jobs
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), limit)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, executable, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = u.dir, append(os.Environ(), u.env...), strings.NewReader(u.stdin)
	return cmd
}

func (u *user) try(executable string, args ...string) run {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.command(executable, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(u.t, cmd.ProcessState, "%s: %v", executable, err)
	u.last = run{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	return u.last
}

func (u *user) must(r run) run {
	u.t.Helper()
	require.Zero(u.t, r.status, r.stderr)
	return r
}

// fails checks that a command failed, saying each of the phrases.
func (u *user) fails(r run, phrases ...string) {
	u.t.Helper()
	assert.Equal(u.t, 1, r.status, r.stderr)
	for _, phrase := range phrases {
		assert.Contains(u.t, r.stderr, phrase)
	}
}
