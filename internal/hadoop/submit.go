package hadoop

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"streamjoin/internal/streaming"
	"streamjoin/internal/task"
)

// The launcher's log is all that can be seen of a job without Hadoop's own RPC.
var (
	jobPattern      = regexp.MustCompile(`Running job: (job_\w+)`)
	progressPattern = regexp.MustCompile(`map \d+% reduce \d+%`)
	statusPattern   = regexp.MustCompile(`subprocess failed with code (\d+)`)
	messagePattern  = regexp.MustCompile(`^[\w.-]+: ` + task.MessageMark + `(.*)`)
	counterPattern  = regexp.MustCompile(`^\t\t(.+)=(\d+)$`)
	problemPattern  = regexp.MustCompile(`ERROR|Error|Exception|[Ff]ailed|killed|[Nn]ot a valid|does not exist`)
)

// A taskFailure is why a job failed.
type taskFailure struct {
	status  int // of a task; 0 if it is not known
	message string
}

func (f *taskFailure) Error() string { return f.message }

// A log is what the launcher has said so far.
type log struct {
	id       string
	counters streaming.Counters
	inGroup  bool
	failure  taskFailure
	problems []string
}

// submit runs the job to its end, and returns its counters if the launcher printed them.
func (j *job) submit(ctx context.Context, args []string) (streaming.Counters, error) {
	launched, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	r, w := io.Pipe()
	cmd := j.launcher.command(launched, args...)
	cmd.Stdout, cmd.Stderr = w, w
	var exit error
	lines := make(chan string)
	go func() {
		exit = cmd.Run()
		_ = w.Close() // a pipe's Close cannot fail
	}()
	go func() {
		defer close(lines)
		for buffered := bufio.NewReader(r); ; {
			line, err := buffered.ReadString('\n')
			if lines <- strings.TrimRight(line, "\r\n"); err != nil {
				return
			}
		}
	}()
	var l log
	interrupted, doomed, killed := ctx.Done(), false, false
	for running := true; running; {
		select {
		case <-interrupted:
			// A job that is still being submitted can be killed only once it has a name.
			interrupted, doomed = nil, true
			defer time.AfterFunc(cleanUpTime, abandon).Stop()
		case line, more := <-lines:
			if running = more; l.read(line) && !doomed {
				doomed = j.readMessages(ctx, &l.failure)
			}
			if progress := progressPattern.FindString(line); progress != "" && !doomed {
				j.say("%s: %s", l.id, progress)
			}
		}
		if doomed && running && !killed && l.id != "" {
			killed = true
			j.kill(launched, l.id, abandon)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case exit == nil && !doomed:
		return l.counters, nil
	}
	j.readMessages(ctx, &l.failure)
	return nil, j.explain(&l, exit)
}

func (j *job) kill(ctx context.Context, id string, abandon func()) {
	if strings.HasPrefix(id, "job_local") {
		abandon() // it runs inside the launcher
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cleanUpTime)
	defer cancel()
	if _, err := j.launcher.output(ctx, nil, "job", "-kill", id); err != nil {
		j.say("could not kill %s: %q", id, err)
		abandon()
	}
}

// read takes in a line, and reports whether it tells of a failed task.
func (l *log) read(line string) (failed bool) {
	if match := jobPattern.FindStringSubmatch(line); match != nil && l.id == "" {
		l.id = match[1]
	}
	if match := counterPattern.FindStringSubmatch(line); match == nil {
		l.inGroup = line == "\t"+streaming.CounterGroup
	} else if l.inGroup {
		if l.counters == nil {
			l.counters = streaming.Counters{}
		}
		l.counters[match[1]], _ = strconv.ParseInt(match[2], 10, 64) // digits
	}
	if match := statusPattern.FindStringSubmatch(line); match != nil {
		l.failure.status, _ = strconv.Atoi(match[1]) // digits
	}
	if match := messagePattern.FindStringSubmatch(line); match != nil && l.failure.message == "" {
		l.failure.message = match[1] // the local job runner passes on a task's standard error
	}
	if !strings.HasPrefix(line, "\t") && problemPattern.MatchString(line) && len(l.problems) < 4 {
		l.problems = append(l.problems, line)
	}
	return strings.Contains(line, "Status : FAILED")
}

// readMessages fetches what failed tasks have left, and reports whether it is
// useless to let Hadoop try them again.
func (j *job) readMessages(ctx context.Context, failure *taskFailure) (final bool) {
	if client, _ := j.files.client(j.plan.Messages); client == nil {
		return false
	}
	messages, err := j.files.storage.Find(ctx, j.plan.Messages)
	if err != nil {
		return false
	}
	for _, f := range messages.Files {
		var text strings.Builder
		if j.files.copyTo(ctx, &text, f.Path) != nil {
			continue
		}
		code, message, _ := strings.Cut(text.String(), " ")
		status, _ := strconv.Atoi(code) // 0 is unknown
		// Where a file was cut wrongly, other failures may only follow from that.
		if !final || status == task.StatusBadSplit {
			*failure = taskFailure{status, message}
		}
		final = final || status == task.StatusFinal || status == task.StatusBadSplit
	}
	return final
}

func (j *job) explain(l *log, exit error) error {
	if l.failure.message != "" {
		return j.relabel(&l.failure)
	}
	lines := append([]string{fmt.Sprintf("the Hadoop job failed (%v)", exit)}, l.problems...)
	status := l.failure.status
	// The launcher shows no status for an uber job's task. One that reads HDFS
	// itself and left no message there most likely could not.
	if j.plan.Direct && status == 0 && slices.ContainsFunc(l.problems, func(line string) bool { return strings.Contains(line, "Task failed") }) {
		status = task.StatusNoHDFS
	}
	if id, ok := strings.CutPrefix(l.id, "job_"); ok {
		lines = append(lines, "a task's own message is in: yarn logs -applicationId application_"+id+" -log_files stderr")
		inJava := slices.ContainsFunc(l.problems, func(line string) bool { return strings.Contains(line, "heap space") })
		if !inJava && (l.failure.status < task.StatusFinal || l.failure.status == 126 || l.failure.status == 127) {
			lines = append(lines, fmt.Sprintf("if %s cannot run on the nodes, pass a static build for their system as --task-binary", j.TaskBinary))
		}
	}
	return &taskFailure{status, strings.Join(lines, "\n") + loginRemedy(strings.Join(l.problems, "\n"))}
}

// relabel names staged files as the user knows them.
func (c *Cluster) relabel(err error) error {
	message := strings.NewReplacer(c.labels...).Replace(err.Error())
	if failure, ok := errors.AsType[*taskFailure](err); ok {
		return &taskFailure{failure.status, message}
	} else if message != err.Error() {
		return errors.New(message)
	}
	return err
}
