package clustertest_test

import (
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

func put(t *testing.T, node *clustertest.Node, name, text string) {
	t.Helper()
	cmd := exec.Command(node.Launcher, "fs", "-put", "-", name)
	cmd.Stdin = strings.NewReader(text)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// jobNumber finds only a job that ran on YARN: local mode names its jobs job_local....
func jobNumber(t *testing.T, log string) string {
	t.Helper()
	match := regexp.MustCompile(`job_(\d+_\d+)`).FindStringSubmatch(log)
	require.NotNil(t, match, log)
	return match[1]
}

func TestClusterRunsStreamingJobOnYARN(t *testing.T) {
	node := clustertest.Require(t)
	dir := node.TempDir(t)
	put(t, node, dir+"/in", "b\t2\nc\t3\na\t1\n")

	log, err := node.TryHadoop(t, "jar", "hadoop-streaming.jar",
		"-input", dir+"/in", "-output", dir+"/out", "-mapper", "cat", "-reducer", "cat")
	require.NoError(t, err, log)
	assert.Equal(t, "a\t1\nb\t2\nc\t3\n", node.Hadoop(t, "fs", "-cat", dir+"/out/part-*"))

	records := node.Hadoop(t, "job", "-counter", "job_"+jobNumber(t, log), "org.apache.hadoop.mapreduce.TaskCounter", "REDUCE_OUTPUT_RECORDS")
	assert.Equal(t, "3\n", records)
}

// Without this control, "no container was killed" would say nothing about our tasks.
func TestClusterKillsTaskOverItsMemory(t *testing.T) {
	node := clustertest.Require(t)
	dir := node.TempDir(t)
	put(t, node, dir+"/in", "a\n")
	task := "/tmp/" + path.Base(dir)
	out, err := exec.Command("docker", "cp", clustertest.Build(t, "./internal/clustertest/testdata/overspend"),
		clustertest.Container+":"+task).CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Cleanup(func() { node.Shell(t, "rm "+task) })

	log, err := node.TryHadoop(t, "jar", "hadoop-streaming.jar", "-files", task+"#overspend",
		"-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.maps=1",
		"-input", dir+"/in", "-output", dir+"/out", "-mapper", "overspend", "-reducer", "NONE")
	require.Error(t, err, log)

	// The client may exit before it prints why the last attempt failed; the job's master logs it.
	why := node.Shell(t, "grep -h 'Diagnostics report' /data/logs/tasks/application_"+jobNumber(t, log)+"/*/syslog")
	assert.Contains(t, why, "beyond the 'PHYSICAL' memory limit")
	assert.Contains(t, why, "of 1 GB physical memory used")
}

func TestClusterLauncher(t *testing.T) {
	node := clustertest.Require(t)
	dir := node.TempDir(t)

	name := dir + `/a b,'c' "$d" é`
	node.Hadoop(t, "fs", "-touchz", name)
	assert.Equal(t, node.User+" "+path.Base(name)+"\n", node.Hadoop(t, "fs", "-stat", "%u %n", name))
	assert.Regexp(t, `/hadoop-streaming[^/:]*\.jar`, node.Hadoop(t, "classpath", "--glob"))

	t.Setenv("HADOOP_USER_NAME", "stranger")
	log, err := node.TryHadoop(t, "fs", "-mkdir", dir+"/theirs")
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, 1, exit.ExitCode())
	assert.Contains(t, log, "Permission denied: user=stranger")
}

func TestClusterOutlivesItsDaemons(t *testing.T) {
	node := clustertest.Require(t)
	file := node.TempDir(t) + "/kept"
	put(t, node, file, "still here\n")

	for _, name := range []string{"datanode", "namenode"} {
		node.Daemon(t, "kill", name)
		assert.NotContains(t, strings.ToLower(node.Shell(t, "ps -eww -o args")), "server."+name)
		node.Daemon(t, "start", name)
		assert.Equal(t, "still here\n", node.Hadoop(t, "fs", "-cat", file))
	}
}
