package command_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A shell runs commands in a folder of its own, where they also spill.
type shell struct {
	*testing.T
	dir string
}

func newShell(t *testing.T) shell {
	t.Parallel()
	return shell{t, t.TempDir()}
}

func (s shell) command(line string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	cmd, stderr = exec.CommandContext(s.Context(), "sh", "-c", line), new(bytes.Buffer)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(os.Environ(), "TMPDIR="+s.dir, "LC_ALL=C"), stderr
	return cmd, stderr
}

// run runs a line that must exit with the given status.
func (s shell) run(status int, line string) (stdout, stderr string) {
	s.Helper()
	cmd, messages := s.command(line)
	out, err := cmd.Output()
	require.Equal(s, status, cmd.ProcessState.ExitCode(), "%s: %v\n%s", line, err, messages)
	return string(out), messages.String()
}

// numbered returns n lines, each with its number in the format.
func numbered(n int, format string) (text []byte) {
	for i := range n {
		text = fmt.Appendf(text, format+"\n", i)
	}
	return text
}

func (s shell) write(name string, text []byte) {
	s.Helper()
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), text, 0o644))
}

func (s shell) holdsOnly(want ...string) {
	s.Helper()
	names, _ := s.run(0, "ls -A")
	assert.ElementsMatch(s, want, strings.Fields(names))
}

func TestInterrupt(t *testing.T) {
	for _, line := range []string{"datajoin --memory 1MB - R -o out --report report", "stjoin --memory 1MB - -o out", "stjoin-map"} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			t.Run(line+" "+signal.String(), func(t *testing.T) {
				s := newShell(t)
				s.write("R", []byte("1,x\n"))
				cmd, stderr := s.command("exec " + line)
				stdin, err := cmd.StdinPipe()
				require.NoError(t, err)
				require.NoError(t, cmd.Start())
				// No pipe holds this much, so the job is under way. It then waits for more.
				_, err = stdin.Write(numbered(40_000, "%d,the same parent for all of them"))
				require.NoError(t, err)
				require.NoError(t, cmd.Process.Signal(signal))
				require.EqualError(t, cmd.Wait(), "exit status 130")
				assert.Equal(t, strings.Fields(line)[0]+": interrupted\n", stderr.String())
				s.holdsOnly("R")
			})
		}
	}
}

// Each join would write billions of rows, and the mapper more than a widened pipe holds.
func TestClosedPipe(t *testing.T) {
	for _, line := range []string{"datajoin L L --report report", "stjoin L up", "datajoin-map L L | datajoin-reduce", "stjoin-map L up"} {
		t.Run(line, func(t *testing.T) {
			s := newShell(t)
			s.write("L", numbered(60_000, "h,%d"))
			s.write("up", numbered(60_000, "c%d,h"))
			cmd, stderr := s.command(line)
			stdout, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			_, err = bufio.NewReader(stdout).ReadString('\n')
			require.NoError(t, err)
			require.NoError(t, stdout.Close())
			require.EqualError(t, cmd.Wait(), "exit status 141")
			assert.Empty(t, stderr.String())
			s.holdsOnly("L", "up")
		})
	}
}

func TestFullDevice(t *testing.T) {
	s := newShell(t)
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	s.write("L", []byte("1,2\n2,3\n"))
	for _, line := range []string{
		"stjoin L >/dev/full", "datajoin L L -o /dev/full", "datajoin L L -o out --report /dev/full", "datajoin --dry-run L L >/dev/full",
		"stjoin-map L >/dev/full", "stjoin-map L | stjoin-combine >/dev/full", "stjoin-map L | stjoin-reduce >/dev/full",
	} {
		_, stderr := s.run(1, line)
		assert.Contains(t, stderr, "no space left on device", line)
		s.holdsOnly("L")
	}
}

// A limit on the size of files stands in for a disk that fills up.
func TestFullDisk(t *testing.T) {
	s := newShell(t)
	s.write("L", numbered(100_000, "%d,some text to fill the pages of a bucket"))
	_, stderr := s.run(1, "ulimit -f 64; datajoin L L -o out")
	assert.Contains(t, stderr, "write out: file too large")
	_, stderr = s.run(1, "ulimit -f 64; datajoin --memory 1MB L L -o out")
	assert.Regexp(t, "file too large.*--temp-dir", stderr)
	s.holdsOnly("L")
}

func TestEndlessRow(t *testing.T) {
	for name, opening := range map[string]string{"first": `1,"`, "later": string(numbered(20_000, "%d,a")) + `1,"`} {
		t.Run(name, func(t *testing.T) {
			cmd, stderr := newShell(t).command("stjoin -")
			cmd.Stdin = io.MultiReader(strings.NewReader(opening), endless{})
			require.EqualError(t, cmd.Run(), "exit status 1")
			assert.Contains(t, stderr.String(), fmt.Sprintf("standard input:%d: the row is longer than 16 MiB", strings.Count(opening, "\n")+1))
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{'x'}, len(p))), nil }
