package clustertests

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

func TestClusterWrongColumnIsRefusedBeforeSubmission(t *testing.T) {
	u := newUser(t)
	r := u.hadoop(datajoin, "-k", "kk", u.put("a", "k,v\n1,a\n"), u.put("b", "k,w\n1,x\n"))
	assert.NotZero(t, r.status)
	assert.Regexp(t, `kk.*\bk\b.*\bv\b`, r.stderr)
	assert.NotContains(t, r.stderr, "job_")
}

func TestClusterFailedTaskShowsItsMessage(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		args := []string{io, u.write("bad.csv", table(100, "%d,a")+"1,2,3\n"), u.write("good.csv", "1,x\n")}
		if io == pipes {
			u.fails(u.hadoop(datajoin, args...), "bad.csv:101", "--on-bad-row")
			return
		}
		// With so many attempts, the job ends only because it is killed.
		r := u.onYARN().hadoop(datajoin, append(args, notUber, "-Dmapreduce.map.maxattempts=1000", "-Dmapreduce.job.maxtaskfailures.per.tracker=1000")...)
		u.fails(r, "bad.csv:101", "--on-bad-row")
		assert.Contains(t, u.jobStatus(r.stderr), "KILLED")
	})
}

func (u *user) jobStatus(log string) string {
	u.t.Helper()
	return u.must(u.try(u.node.Launcher, "job", "-status", "job_"+u.yarnJob(log))).stdout
}

func TestClusterOldOutputSurvivesAFailedCheck(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		u.put("out/part-00007", "old\n")
		args := []string{io, u.put("a", "1,a\n2,b\nstray,c\n"), u.put("b", "1,x\n2,y\n2,z\n"), "-o", u.hdfs.URL("out")}
		u.fails(u.hadoop(datajoin, args...), "pass --force")
		for flag, want := range map[string]string{"--unique=2": `repeats the key "2"`, "--min-match=90": `unmatched keys include "stray"`, "--max-rows=2": "--max-rows stopped"} {
			u.fails(u.hadoop(datajoin, append(args, "--force", flag)...), want)
			assert.Equal(t, []string{"old\n"}, u.parts("out"), flag)
		}
		u.must(u.hadoop(datajoin, append(args, "--force", "--unique=1", "--min-match=60", "--max-rows=3")...))
		sameRows(t, "1,a,x\n2,b,y\n2,b,z\n", u.merged("out"))
	})
}

func TestClusterInterruptKillsTheJob(t *testing.T) {
	u := newUser(t).onYARN()
	cmd := u.command(clustertest.Build(t, faulty), u.hadoopArgs("-Dfault=hang", u.write("a", "1,a\n"), u.write("b", "1,b\n"), "-o", u.hdfs.URL("out"))...)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	progress, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)

	staged, err := u.hdfs.Glob(".streamjoin-*")
	require.NoError(t, err)
	require.Len(t, staged, 1, progress)
	info, err := u.hdfs.Stat(staged[0])
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm(), "staged files are private")

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(stderr)
	require.NoError(t, err)
	require.Error(t, cmd.Wait())
	assert.Equal(t, 130, cmd.ProcessState.ExitCode(), "%s", rest)
	assert.Contains(t, u.jobStatus(progress), "KILLED")
	assert.Empty(t, u.list("."))
}

func TestClusterKilledTasksGiveEachRowOnce(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		args := []string{u.put("a", table(80_000, "%d,"+strings.Repeat("a", 40))), u.put("b", table(70_000, "%d,b")), "--strategy=repartition"}
		assert.EqualValues(t, 70_000, u.onYARN().agrees(faulty, args, io, notUber, "-Dfault=die").RowsWritten)
		log := u.logs(u.last)
		assert.Regexp(t, `_m_000000_0: .*code 137`, log, "a mapper was killed")
		assert.Regexp(t, `_r_000000_0: .*code 137`, log, "a reducer was killed")
	})
}

func TestClusterTaskBinaryThatCannotRun(t *testing.T) {
	u := newUser(t)
	in := u.write("in", "a b\n")
	r := u.hadoop(stjoin, in, "--task-binary", in)
	u.fails(r, "cannot run on Linux nodes", "--task-binary")
	assert.NotContains(t, r.stderr, "job_")

	const machineOffset = 18 // in the ELF header
	foreign := []byte(readFile(t, clustertest.Build(t, stjoin)))
	binary.LittleEndian.PutUint16(foreign[machineOffset:], uint16(elf.EM_SPARCV9))
	u.fails(u.hadoop(stjoin, in, "--task-binary", u.write("foreign", string(foreign))), "if foreign cannot run on the nodes", "--task-binary")
}

func TestClusterTasksCutOffFromHDFSFallBackToPipes(t *testing.T) {
	u := newUser(t)
	// A property becomes a variable of the tasks alone, and this one stops their client.
	report := u.agrees(stjoin, []string{u.write("in", "a b\nb c\n")}, "-DHADOOP_CONF_DIR=/missing")
	assert.Equal(t, "pipes", report.IO)
	assert.Contains(t, u.last.stderr, "running again over pipes")
}
