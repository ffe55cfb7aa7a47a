// Package clustertest lets tests use the single-node Hadoop in docker/.
//
// A cluster test is an ordinary test whose name starts with TestCluster and
// which begins with [Require]. To run them all:
//
//	docker/up
//	STREAMJOIN_CLUSTER=1 go test -p 1 -count=1 -run '^TestCluster' ./...
//
// They share one node and some kill its daemons, hence -p 1, and no test
// may call t.Parallel in a package that does so.
package clustertest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// Container is the running node's name in Docker.
	Container = "streamjoin-node"

	// Image is the node's image, for a test that needs a container of its own.
	Image = "streamjoin-node"

	// Superuser is the only HDFS user whom permissions do not bind.
	Superuser = "hdfs"

	namenode = "localhost:8020"

	// A command that hangs should fail its own test, not the whole package.
	commandTimeout = 5 * time.Minute
)

// A Node is the running cluster.
type Node struct {
	Namenode string // host:port
	Launcher string // absolute path of docker/hadoop
	User     string // the HDFS user that the methods and Launcher act as
}

// Require returns the node. It skips the test unless STREAMJOIN_CLUSTER is 1,
// and fails it if the node then does not answer.
func Require(t testing.TB) *Node {
	t.Helper()
	if os.Getenv("STREAMJOIN_CLUSTER") != "1" {
		t.Skip("needs the Hadoop node: start it with docker/up, then set STREAMJOIN_CLUSTER=1")
	}
	me, err := user.Current()
	require.NoError(t, err)
	root, err := moduleRoot()
	require.NoError(t, err)
	n := &Node{
		Namenode: namenode,
		Launcher: filepath.Join(root, "docker", "hadoop"),
		User:     cmp.Or(os.Getenv("HADOOP_USER_NAME"), me.Username),
	}

	const remedy = "STREAMJOIN_CLUSTER is set, but the node does not answer; start it with docker/up"
	_, err = n.exec("daemon", "status", "all")
	require.NoError(t, err, remedy)
	require.NoError(t, n.withClient(n.User, func(c *hdfs.Client) error {
		_, err := c.Stat("/")
		return err
	}), remedy)
	return n
}

// Hadoop runs "hadoop args..." and returns its standard output. It fails the
// test if the command fails.
func (n *Node) Hadoop(t testing.TB, args ...string) string {
	t.Helper()
	stdout, stderr, err := run(n.Launcher, args...)
	require.NoError(t, err, "hadoop %q\n%s%s", args, stdout, stderr)
	return stdout
}

// TryHadoop runs "hadoop args..." and returns its standard output followed by
// its standard error, where a job's log and counters are. The error of a
// command that ran and failed is an [*exec.ExitError].
func (n *Node) TryHadoop(t testing.TB, args ...string) (string, error) {
	t.Helper()
	stdout, stderr, err := run(n.Launcher, args...)
	return stdout + stderr, err
}

// Shell runs a bash script in the container, as root and in the directory that
// holds hadoop-streaming.jar, and returns its standard output. It fails the
// test if any command of the script fails.
func (n *Node) Shell(t testing.TB, script string) string {
	t.Helper()
	stdout, err := n.exec("bash", "-euo", "pipefail", "-c", script)
	require.NoError(t, err)
	return stdout
}

// Daemon applies verb (start, stop or kill) to a daemon (namenode, datanode,
// resourcemanager, nodemanager or historyserver) and waits for the effect. A
// daemon that it ends is started again when the test ends.
func (n *Node) Daemon(t testing.TB, verb, name string) {
	t.Helper()
	if verb == "stop" || verb == "kill" {
		t.Cleanup(func() { n.Daemon(t, "start", name) })
	}
	_, err := n.exec("daemon", verb, name)
	require.NoError(t, err)
}

// TempDir returns the absolute path, without a scheme, of a new HDFS directory
// that belongs to n.User and is removed when the test ends.
func (n *Node) TempDir(t testing.TB) string {
	t.Helper()
	dir := "/tmp/test-" + strings.ToLower(rand.Text()[:10])
	require.NoError(t, n.withClient(n.User, func(c *hdfs.Client) error { return c.Mkdir(dir, 0o755) }))
	t.Cleanup(func() {
		// The test may have left files that n.User cannot remove.
		assert.NoError(t, n.withClient(Superuser, func(c *hdfs.Client) error { return c.RemoveAll(dir) }))
	})
	return dir
}

// withClient spares a JVM's start. It connects anew each time, because a test
// may have restarted the namenode.
func (n *Node) withClient(name string, f func(*hdfs.Client) error) error {
	c, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{n.Namenode}, User: name})
	if err != nil {
		return err
	}
	defer c.Close()
	return f(c)
}

// exec runs a command in the container. Its error holds all that the command wrote.
func (n *Node) exec(args ...string) (string, error) {
	stdout, stderr, err := run("docker", append([]string{"exec", "--env", "HADOOP_USER_NAME=" + n.User, Container}, args...)...)
	if err != nil {
		return stdout, fmt.Errorf("%q in the node: %w\n%s%s", args, err, stdout, stderr)
	}
	return stdout, nil
}

// run does not use the test's context, which is cancelled before cleanups run.
func run(name string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err = cmd.Run(); err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no result after %v: %w", commandTimeout, err)
	}
	return out.String(), log.String(), err
}
