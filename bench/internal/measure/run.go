// Package measure runs and times commands, and prints what it found.
package measure

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
)

// A Result is what one run took and printed.
type Result struct {
	Time   time.Duration
	Memory int64  // peak resident bytes of the largest process
	Stdout string `json:"-"`
}

// Run runs a bash script. Its standard error is shown only if it fails.
func Run(ctx context.Context, script string) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd := Command(ctx, script)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	forgetPeakMemory()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		tail := stderr.Bytes()[max(0, stderr.Len()-2000):]
		return Result{}, fmt.Errorf("%s: %w\n%s", script, err, bytes.TrimSpace(tail))
	}
	result := Result{Time: time.Since(start), Stdout: strings.TrimSpace(stdout.String())}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		result.Memory = usage.Maxrss
		if runtime.GOOS != "darwin" {
			result.Memory *= 1024
		}
	}
	return result, nil
}

// Command prepares a bash script. When ctx ends, all its processes get SIGINT.
func Command(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	return cmd
}

// forgetPeakMemory resets our own peak, from which Linux starts a child's. What
// we still hold, about 10 MB, is the least that any command can show.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600) // other systems have no such file
}
