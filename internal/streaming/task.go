// Package streaming is a task's view of Hadoop Streaming: the job's properties,
// which arrive as environment variables, and the reporter on standard error.
package streaming

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// TaskMemory is a task's default budget. With the Go runtime's own needs it
// stays under the 64 MB that a stock container is sure to leave beside its JVM.
const TaskMemory = 24 << 20

// A Task is the environment of a process that Hadoop started.
type Task struct {
	getenv func(string) string
}

// FromEnv returns the task that getenv describes, or nil outside Hadoop.
func FromEnv(getenv func(string) string) *Task {
	if getenv == nil {
		return nil
	}
	t := &Task{getenv}
	if t.File() == "" && len(t.Inputs()) == 0 &&
		t.Get("mapreduce.task.partition", "mapred.task.partition", "mapreduce.task.id", "mapred.task.id") == "" {
		return nil
	}
	return t
}

var variableName = strings.NewReplacer(".", "_", "-", "_")

// Get returns the first of these properties that is set. Old names follow new ones.
func (t *Task) Get(properties ...string) string {
	for _, property := range properties {
		if value := t.getenv(variableName.Replace(property)); value != "" {
			return value
		}
	}
	return ""
}

func (t *Task) number(otherwise int64, properties ...string) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(t.Get(properties...)), 10, 64); err == nil {
		return n
	}
	return otherwise
}

// File returns the file that a mapper reads, or nothing in a reducer.
func (t *Task) File() string { return t.Get("mapreduce.map.input.file", "map.input.file") }

// Start returns the offset of a mapper's split in its file.
func (t *Task) Start() int64 { return t.number(0, "mapreduce.map.input.start", "map.input.start") }

// Partition returns the number of this mapper or reducer, from 0.
func (t *Task) Partition() int {
	return int(t.number(0, "mapreduce.task.partition", "mapred.task.partition"))
}

// Reducers returns the job's number of reducers.
func (t *Task) Reducers() int {
	return int(t.number(1, "mapreduce.job.reduces", "mapred.reduce.tasks"))
}

// StoresLinesAsIs reports whether reducers' lines reach the part files uncut.
func (t *Task) StoresLinesAsIs() bool {
	return strings.EqualFold(t.Get("stream.reduce.output"), "keyonlytext")
}

// ReducesWith reports whether the job's reducer is this command.
func (t *Task) ReducesWith(command ...string) bool {
	return t.Reducers() > 0 && t.runs("stream.reduce.streamprocessor", command)
}

// CombinesOnlyWith reports whether the job has no combiner other than this command.
func (t *Task) CombinesOnlyWith(command ...string) bool {
	const property = "stream.combine.streamprocessor"
	return t.Get(property, "mapred.combiner.class", "mapreduce.job.combine.class") == "" || t.runs(property, command)
}

func (t *Task) runs(property string, command []string) bool {
	line, err := url.QueryUnescape(t.Get(property))
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ").Replace(line))
	if err != nil || len(words) < len(command) {
		return false
	}
	words[0] = path.Base(words[0])
	return slices.Equal(words[:len(command)], command)
}
