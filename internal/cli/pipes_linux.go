package cli

import "golang.org/x/sys/unix"

// widenPipes lets the processes at both ends of a standard stream run for
// longer between switches than the stock 64 kB does.
func widenPipes() {
	for _, fd := range []uintptr{0, 1} {
		_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) // it may well be no pipe
	}
}
