// Package cli holds what every command shares: how it starts, how it stops,
// and which exit status an error earns.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"streamjoin/internal/printable"
	"streamjoin/internal/usage"
)

// Exit statuses. A run that a signal ends follows the shell's 128+n habit.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// version is set by the release build; other builds report their module's.
var version string

// Usagef returns an error that means the command line was wrong.
func Usagef(format string, args ...any) error { return usage.Errorf(format, args...) }

// A StatusError is a failure with an exit status of its own.
type StatusError struct {
	Status int
	Err    error
}

func (e *StatusError) Error() string { return e.Err.Error() }
func (e *StatusError) Unwrap() error { return e.Err }

// Run executes cmd on the process's arguments and returns its exit status.
// The command's context ends on a signal; a second signal ends the process.
func Run(cmd *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A closed pipe must come back as an error, so that clean-up still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	widenPipes()

	cmd.Version = buildVersion()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.CompletionOptions.DisableDefaultCmd = true
	tidySwitches(cmd)
	started := false
	cmd.PersistentPreRun = func(*cobra.Command, []string) { started = true }

	ran, err := cmd.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		cmd.PrintErrf("%s: interrupted\n", cmd.Name())
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE) && isStdout(err):
		return exitClosedPipe
	}
	// Later lines are indented, so that none can pass for a Hadoop reporter line.
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = printable.Line(line)
	}
	cmd.PrintErrf("%s: %s\n", cmd.Name(), strings.Join(lines, "\n  "))
	if failure, ok := errors.AsType[*StatusError](err); ok {
		return failure.Status
	}
	if !started || errors.Is(err, usage.Err) {
		cmd.PrintErrf("See '%s --help'.\n", ran.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func isStdout(err error) bool {
	pathErr, ok := errors.AsType[*os.PathError](err)
	return ok && pathErr.Path == os.Stdout.Name()
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
