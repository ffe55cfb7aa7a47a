package hadoop

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/input"
	"streamjoin/internal/step"
	"streamjoin/internal/task"
	"streamjoin/join"
)

const splitMaxSize = "mapreduce.input.fileinputformat.split.maxsize"

// jobOf returns a repartition join over pipes, of one file.
func jobOf(size int64, properties ...string) *job {
	c := &Cluster{Job: Job{Options: Options{Properties: properties}}, properties: map[string]string{}, id: "id", staging: "hdfs://nn/s"}
	for _, property := range properties {
		name, value, _ := strings.Cut(property, "=")
		c.properties[name] = value
	}
	j := &job{
		Cluster: c, step: &step.Step{Inputs: make([]step.Input, 1), Final: true}, dir: c.staging + "/j",
		sources: []*input.Source{{Files: []*input.File{{Path: "in", Size: size}}}},
		plan:    task.Plan{Streamed: join.NoSource, Inputs: make([]task.Input, 1)},
	}
	j.plan.Reducers = j.reducers()
	return j
}

// effective returns the settings as Hadoop takes them: the last of a name wins.
func effective(j *job) map[string]string {
	settings := map[string]string{}
	for _, arg := range j.settings() {
		if name, value, ok := strings.Cut(arg, "="); ok {
			settings[name] = value
		}
	}
	return settings
}

func TestUsersSettingsWin(t *testing.T) {
	settings := effective(jobOf(1000, "mapreduce.job.name=mine", "mapreduce.task.io.sort.mb=77", "mapred.reduce.tasks=5", "mapreduce.job.cache.files=hdfs://nn/x"))
	assert.Equal(t, "mine", settings["mapreduce.job.name"])
	assert.Equal(t, "77", settings["mapreduce.task.io.sort.mb"])
	assert.Equal(t, "5", settings["mapreduce.job.reduces"])
	assert.Equal(t, "hdfs://nn/s/task#streamjoin-id-0-task,hdfs://nn/s/j/plan#streamjoin-id-0-plan,hdfs://nn/x", settings["mapreduce.job.cache.files"])
}

func TestUsersHeapLeavesSizesToThem(t *testing.T) {
	settings := effective(jobOf(1<<30, "mapred.child.java.opts=-Xmx100m"))
	for _, name := range []string{"mapreduce.map.java.opts", "mapreduce.reduce.memory.mb", "mapreduce.task.io.sort.mb"} {
		assert.NotContains(t, settings, name)
	}
}

func TestSettingsThatRowsDependOnAreKept(t *testing.T) {
	j := jobOf(1000, "stream.reduce.output=text", "mapreduce.output.fileoutputformat.compress=true", "mapreduce.input.lineinputformat.linespermap=9")
	assert.Equal(t, "keyonlytext", effective(j)["stream.reduce.output"])
	assert.Equal(t, "false", effective(j)["mapreduce.output.fileoutputformat.compress"], "the result is to be fetched")
	assert.NotContains(t, strings.Join(j.settings(), " "), "\n")
	j.plan.Direct = true
	assert.Equal(t, "1", effective(j)["mapreduce.input.lineinputformat.linespermap"])
}

func TestSettingsFollowTheSize(t *testing.T) {
	tiny, large := jobOf(1000), jobOf(100<<30)
	assert.Equal(t, 1, tiny.plan.Reducers)
	assert.Equal(t, "true", effective(tiny)["mapreduce.job.ubertask.enable"])
	assert.Greater(t, large.plan.Reducers, 1)
	assert.NotContains(t, effective(large), "mapreduce.job.ubertask.enable")
	assert.Equal(t, maxReducers, jobOf(1<<50).plan.Reducers)

	buffer, err := strconv.Atoi(effective(large)["mapreduce.task.io.sort.mb"])
	require.NoError(t, err)
	assert.Less(t, float64(large.splitSize())*large.growth(), float64(mapperOutput+mb), "a mapper's output is bounded")
	assert.Less(t, buffer, large.memory(sorter).heap)
}

func TestTasksFitTheirContainers(t *testing.T) {
	for _, memory := range []int64{0, 4 << 30} {
		j := jobOf(1 << 30)
		j.Limits.Memory = memory
		for _, r := range []role{sorter, broadcaster, merger} {
			a := j.memory(r)
			assert.Less(t, a.heap+int(a.limits.Resident()/mb), a.container)
		}
	}
}

func TestLargestSplitHoldsOverPipes(t *testing.T) {
	j := jobOf(1000, splitMaxSize+"=100")
	assert.Equal(t, "11", effective(j)["mapreduce.job.maps"])
	assert.Equal(t, "100", effective(j)["mapreduce.input.fileinputformat.split.minsize"])
	j.plan.Inputs[0].Plan.Layout.Title = 1
	assert.Equal(t, "65536", effective(j)["mapreduce.input.fileinputformat.split.minsize"], "a header below a title stays in the first split")
}
