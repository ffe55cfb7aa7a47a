package streaming_test

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/scan"
	"streamjoin/internal/streaming"
)

type env map[string]string

func (e env) task() *streaming.Task {
	e["mapred_task_id"] = "attempt_1"
	return streaming.FromEnv(func(name string) string { return e[name] })
}

const (
	inputDir  = "mapreduce_input_fileinputformat_inputdir"
	inputFile = "mapreduce_map_input_file"
)

func TestOutsideHadoop(t *testing.T) {
	task, reporter, err := streaming.Streams{Getenv: func(string) string { return "" }}.Open()
	require.NoError(t, err)
	assert.Nil(t, task)
	assert.Nil(t, reporter)
}

func TestInputsAreUnescaped(t *testing.T) {
	assert.Equal(t, []string{"/a,b", `/c\*`, "/d e%"}, env{inputDir: `/a\,b,/c\\*,/d e%`}.task().Inputs())
}

func TestInput(t *testing.T) {
	const both = "hdfs://nn/in/a,hdfs://nn/in/ab"
	for name, c := range map[string]struct {
		env   env
		index int
		isDir bool
		err   string
	}{
		"a prefix is no parent": {env: env{inputDir: both, inputFile: "hdfs://nn/in/ab/part-0"}, index: 1, isDir: true},
		"Hadoop 1's names":      {env: env{"mapred_input_dir": both, "map_input_file": "hdfs://nn/in/ab/part-0"}, index: 1, isDir: true},
		"no file":               {env: env{inputDir: both}, err: "neither mapreduce_map_input_file nor map_input_file"},
		"a port on one side":    {env: env{inputDir: both, inputFile: "hdfs://NN:8020/in/a"}},
		"another host":          {env: env{inputDir: "hdfs://x/a,hdfs://y/a", inputFile: "hdfs://y/a"}, index: 1},
		"nothing is decoded":    {env: env{inputDir: `file:/A,file:/%41\,#?`, inputFile: "file:/%41,#?"}, index: 1},
		"a glob":                {env: env{inputDir: `/x,/in/{a\,b}*`, inputFile: "/in/b1/part-0"}, index: 1},
		"two inputs":            {env: env{inputDir: "/in,/in/a", inputFile: "/in/a"}, err: "is in two inputs"},
		"too deep":              {env: env{inputDir: "/in", inputFile: "/in/a/b"}, err: "under none"},
		"recursive":             {env: env{inputDir: "/in", inputFile: "/in/a/b", "mapreduce_input_fileinputformat_input_dir_recursive": "true"}, isDir: true},
	} {
		t.Run(name, func(t *testing.T) {
			index, isDir, err := c.env.task().Input()
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.index, index)
			assert.Equal(t, c.isDir, isDir)
		})
	}
}

func TestJobsCommands(t *testing.T) {
	job := env{"stream_reduce_streamprocessor": "%2Fbin%2Fclassic+reduce+--format+table"}
	assert.True(t, job.task().ReducesWith("classic", "reduce"))
	assert.False(t, job.task().ReducesWith("classic", "map"))
	assert.True(t, job.task().CombinesOnlyWith("stjoin-combine"))

	job["mapreduce_job_reduces"], job["stream_combine_streamprocessor"] = "0", "uniq"
	assert.False(t, job.task().ReducesWith("classic", "reduce"))
	assert.False(t, job.task().CombinesOnlyWith("stjoin-combine"))
}

func TestCheck(t *testing.T) {
	require.NoError(t, env{"stream_num_map_output_key_fields": "1", "stream_reduce_output": "keyonlytext"}.task().Check())
	for property, value := range map[string]string{
		"stream.num.map.output.key.fields": "2", "mapred.text.key.comparator.options": "-n", "stream.map.output.field.separator": ",",
		"mapred.input.format.class": "org.apache.hadoop.mapred.KeyValueTextInputFormat", "stream.map.output": "typedbytes",
	} {
		assert.ErrorContains(t, env{strings.ReplaceAll(property, ".", "_"): value}.task().Check(), property)
	}
}

func TestResultPipeRefusesACarriageReturn(t *testing.T) {
	var out bytes.Buffer
	_, err := streaming.ResultPipe(&out).Write([]byte("a\rb\n"))
	require.ErrorContains(t, err, "carriage return")
	assert.Empty(t, out.String())
}

func TestCounters(t *testing.T) {
	var out bytes.Buffer
	reporter := env{"stream_stderr_reporter_prefix": "r:"}.task().Reporter(&out)
	reporter.Scanned(1, scan.Counts{Read: 5})
	reporter.Scanned(streaming.CountedSources, scan.Counts{Rejected: 2})
	assert.Equal(t, "r:counter:streamjoin,source 2 rows read,5\nr:counter:streamjoin,later sources rows rejected,2\n", out.String())
	assert.Equal(t, scan.Counts{Read: 5}, streaming.Counters{"source 2 rows read": 5}.Scanned(1))
}

func TestStatusIsWrittenOnlyAfterProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		var steps atomic.Int64
		stop := env{}.task().Reporter(&out).Watch("joining", steps.Load)
		for range 2 {
			time.Sleep(time.Minute + time.Millisecond)
			steps.Add(7)
		}
		stop()
		assert.Equal(t, "reporter:status:joining, step 7\n", out.String())
	})
}
