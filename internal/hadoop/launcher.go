package hadoop

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A launcher is the user's hadoop command.
type launcher struct {
	path string
	env  []string // added to our own
}

func findLauncher(given string) (*launcher, error) {
	path, err := exec.LookPath(cmp.Or(given, "hadoop"))
	if home := os.Getenv("HADOOP_HOME"); err != nil && given == "" && home != "" {
		path, err = exec.LookPath(filepath.Join(home, "bin", "hadoop"))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run Hadoop's launcher: %w; put hadoop on the PATH, set HADOOP_HOME, or pass --hadoop-bin", err)
	}
	return &launcher{path: path}, nil
}

// command returns a command that Ctrl-C in the terminal does not reach, so that
// the job decides how it ends.
func (l *launcher) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.path, args...)
	cmd.Env = append(os.Environ(), l.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// output runs a command to its end. Its error holds the command's last words.
func (l *launcher) output(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := l.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	return out, launcherError(args[0], err, stderr.String())
}

func launcherError(command string, err error, stderr string) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t") }) // a stack trace
	return fmt.Errorf("hadoop %s: %w: %s%s", command, err, strings.Join(lines[max(len(lines)-3, 0):], "\n"), loginRemedy(stderr))
}

// loginRemedy returns a line to add to what the launcher said, if it had no credentials.
func loginRemedy(said string) string {
	if strings.Contains(said, "Client cannot authenticate via") || strings.Contains(said, "No valid credentials provided") {
		return "\nrun kinit, or pass --keytab"
	}
	return ""
}

// defaultFileSystem reads fs.defaultFS from the configuration that the launcher uses.
func (l *launcher) defaultFileSystem(ctx context.Context) (string, error) {
	out, err := l.output(ctx, nil, "org.apache.hadoop.conf.Configuration")
	if err != nil {
		return "", err
	}
	var conf struct {
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if start := bytes.Index(out, []byte("<configuration")); start >= 0 && xml.Unmarshal(out[start:], &conf) == nil {
		for _, p := range conf.Properties {
			if p.Name == "fs.defaultFS" {
				return root(strings.TrimSpace(p.Value)), nil
			}
		}
	}
	return "", errors.New("cannot tell which file system Hadoop uses; set HADOOP_CONF_DIR or HADOOP_NAMENODE")
}

var jarName = regexp.MustCompile(`^hadoop-streaming(-\d.*)?\.jar$`)

func isStreamingJar(path string) bool {
	name := filepath.Base(path)
	return jarName.MatchString(name) && !strings.Contains(name, "sources") && !strings.Contains(name, "test") && !strings.Contains(name, "javadoc")
}

// streamingJar looks in the launcher's own installation, then in others, then on its class path.
func (l *launcher) streamingJar(ctx context.Context) (string, error) {
	resolved, _ := filepath.EvalSymlinks(l.path) // it was found a moment ago
	var places []string
	for _, home := range []string{filepath.Dir(filepath.Dir(resolved)), os.Getenv("HADOOP_MAPRED_HOME"), os.Getenv("HADOOP_HOME")} {
		for _, dir := range []string{"share/hadoop/tools/lib", "libexec/share/hadoop/tools/lib", "lib", "."} {
			if place := filepath.Join(home, dir); home != "" && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	places = append(places, "/usr/lib/hadoop-mapreduce", "/usr/hdp/current/hadoop-mapreduce-client", "/opt/cloudera/parcels/CDH/lib/hadoop-mapreduce")
	for _, place := range places {
		entries, _ := os.ReadDir(place) // most do not exist
		for _, entry := range entries {
			if isStreamingJar(entry.Name()) {
				return filepath.Join(place, entry.Name()), nil
			}
		}
	}
	classPath, err := l.output(ctx, nil, "classpath", "--glob")
	for _, jar := range filepath.SplitList(strings.TrimSpace(string(classPath))) {
		if isStreamingJar(jar) {
			return jar, nil
		}
	}
	return "", errors.Join(fmt.Errorf("cannot find the streaming jar in %s, or on Hadoop's class path; name it with --streaming-jar",
		strings.Join(places, ", ")), err)
}

// findTaskBinary returns an executable of this program that Linux nodes can run.
func findTaskBinary(given, program string) (string, error) {
	path := given
	if path == "" {
		var err error
		if path, err = os.Executable(); err != nil {
			return "", err
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil && runtime.GOOS != "linux" {
			path = filepath.Join(filepath.Dir(resolved), program+"-linux-amd64") // as a release archive has it
		}
	}
	file, err := elf.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s cannot run on Linux nodes (%w); build %s with GOOS=linux CGO_ENABLED=0, and pass it as --task-binary", path, err, program)
	}
	return path, file.Close()
}
