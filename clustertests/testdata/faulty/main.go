// Faulty joins lines on their first field, and misbehaves in a Hadoop task as
// the job's property "fault" says.
package main

import (
	"bytes"
	"os"
	"strings"
	"syscall"
	"time"

	"streamjoin"
)

var fault = os.Getenv("fault")

// dieAfter is enough calls for a task to have written some of its output.
const dieAfter = 50_000

func main() {
	if fault == "silent" {
		os.Stderr, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	calls := 0
	misbehave := func() {
		switch fault {
		case "hang":
			time.Sleep(5 * time.Minute)
		case "die":
			if calls++; calls == dieAfter && strings.HasSuffix(os.Getenv("mapreduce_task_attempt_id"), "_000000_0") {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			}
		}
	}
	os.Exit(streamjoin.Main(streamjoin.Hooks{
		Key: func(_ string, record []byte) ([]byte, error) {
			misbehave()
			key, _, _ := bytes.Cut(record, []byte(","))
			return key, nil
		},
		Combine: func(row []byte, tuple *streamjoin.Tuple) ([]byte, error) {
			if misbehave(); fault == "slow" || fault == "silent" {
				time.Sleep(time.Millisecond)
			}
			if len(tuple.Records) < 2 {
				return nil, nil
			}
			return append(row, bytes.Join(tuple.Records, []byte(","))...), nil
		},
	}))
}
