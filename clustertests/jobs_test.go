package clustertests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
	"streamjoin/runner"
)

const (
	stjoin   = "./cmd/stjoin"
	datajoin = "./cmd/datajoin"
	classic  = "./examples/classic"
	events   = "./examples/events"
	faulty   = "./clustertests/testdata/faulty"

	direct = "--io=direct"
	pipes  = "--io=pipes"

	// An uber job runs inside its master, where a task has one attempt and no container.
	notUber   = "-Dmapreduce.job.ubertask.enable=false"
	splitSize = "-Dmapreduce.input.fileinputformat.split.maxsize="
)

// eachIO runs a test under direct I/O and over pipes.
func eachIO(t *testing.T, test func(t *testing.T, u *user, io string)) {
	t.Parallel()
	for _, io := range []string{direct, pipes} {
		t.Run(io[len("--io="):], func(t *testing.T) { test(t, newUser(t), io) })
	}
}

func (u *user) local(program string, args ...string) run {
	u.t.Helper()
	return u.try(clustertest.Build(u.t, program), args...)
}

func (u *user) hadoopArgs(args ...string) []string {
	return slices.Concat([]string{"--hadoop", "--hadoop-bin", u.node.Launcher}, u.framework(), args)
}

func (u *user) hadoop(program string, args ...string) run {
	u.t.Helper()
	return u.local(program, u.hadoopArgs(args...)...)
}

func (u *user) report() (report runner.Report) {
	u.t.Helper()
	require.NoError(u.t, json.Unmarshal([]byte(readFile(u.t, filepath.Join(u.dir, "report.json"))), &report))
	return report
}

// agrees runs a job here and, with more options, on the cluster. It checks that
// rows and counts are the same, and returns the cluster's report.
func (u *user) agrees(program string, args []string, more ...string) runner.Report {
	t := u.t
	t.Helper()
	args = append([]string{"--report=report.json"}, args...)
	wantRows, want := u.must(u.local(program, args...)).stdout, u.report()
	gotRows, got := u.must(u.hadoop(program, append(args, more...)...)).stdout, u.report()
	sameRows(t, wantRows, gotRows)
	if want.Sources[0].Header || program == stjoin {
		assert.Equal(t, rows(wantRows)[0], rows(gotRows)[0], "the header comes first")
	}
	assert.Equal(t, want.RowsWritten, got.RowsWritten)
	for i, source := range got.Sources {
		if source.Matched == nil && got.Strategy == "broadcast" {
			assert.NotEmpty(t, got.Notes, "the report says what it could not count")
			want.Sources[i].Matched, want.Sources[i].Unmatched = nil, nil
		}
		want.Sources[i].Samples, source.Samples = nil, nil
		assert.Equal(t, want.Sources[i], source)
	}
	for _, io := range []string{direct, pipes} {
		if slices.Contains(more, io) {
			assert.Equal(t, io, "--io="+got.IO)
		}
	}
	return got
}

// bare runs the streaming jar with -output out.
func (u *user) bare(args ...string) run {
	u.t.Helper()
	return u.try(u.node.Launcher, slices.Concat([]string{"jar", "hadoop-streaming.jar"}, u.framework(),
		define("mapreduce.job.ubertask.enable=true"), args, []string{"-output", "out"})...)
}

// ship copies a program into the node, and returns its path there.
func (u *user) ship(program string) string {
	u.t.Helper()
	dir := u.nodeDir()
	u.must(u.try("docker", "cp", clustertest.Build(u.t, program), clustertest.Container+":"+dir))
	return dir + "/" + filepath.Base(program)
}

// nodeDir returns the user's directory on the node's own disk.
func (u *user) nodeDir() string {
	dir := "/tmp/" + u.name
	u.node.Shell(u.t, "mkdir -p "+dir)
	u.t.Cleanup(func() { u.node.Shell(u.t, "rm -rf "+dir) })
	return dir
}

// counter returns a counter in a job's log, where a missing one is 0. The local
// runner prints each task's counters first, and the job's last.
func (r run) counter(name string) (n int) {
	for _, match := range regexp.MustCompile(`\t\t`+regexp.QuoteMeta(name)+`=(\d+)`).FindAllStringSubmatch(r.stderr, -1) {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// yarnJob returns the number of the first job that a run started on YARN.
func (u *user) yarnJob(log string) string {
	u.t.Helper()
	match := regexp.MustCompile(`job_(\d+_\d+)`).FindStringSubmatch(log)
	require.NotNil(u.t, match, log)
	return match[1]
}

// logs returns a job's log with, on YARN, its tasks' messages and its master's account of failures.
func (u *user) logs(r run) string {
	u.t.Helper()
	if !u.yarn {
		return r.stderr
	}
	return r.stderr + u.node.Shell(u.t, "cd /data/logs/tasks/application_"+u.yarnJob(r.stderr)+
		"; cat */stderr; grep -h 'Diagnostics report' */syslog || true")
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}
