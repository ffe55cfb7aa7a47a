package hadoop

import (
	"cmp"
	"fmt"
	"strconv"

	"streamjoin/internal/engine"
	"streamjoin/internal/streaming"
	"streamjoin/internal/task"
)

const (
	mb = 1 << 20

	stockContainer = 1024 // MB
	javaOverhead   = 192  // MB beyond the heap
	maxSortBuffer  = 512  // MB

	// mapperOutput takes several spills, but merging them costs less than starting another container.
	mapperOutput = 1200 * mb
	pipeCost     = 4 // how many times longer a mapper takes when Hadoop reads its rows
	reducerInput = 512 * mb
	maxReducers  = 999

	// tinyInput is the most that runs inside the job's master, which saves starting containers.
	tinyInput = 32 * mb
)

// A role is what a task spends its memory on.
type role struct {
	side   string // as properties name it
	heap   int    // MB
	budget int64
}

// Each fills a stock container.
var (
	sorter      = role{"map", maxSortBuffer + 208, streaming.TaskMemory}
	broadcaster = role{"map", 200, 480 * mb}
	merger      = role{"reduce", 640, 128 * mb}
)

// An allotment is a task's share of its container.
type allotment struct {
	limits          engine.Limits
	heap, container int // MB; 0 leaves them to the user
}

func (j *job) memory(r role) allotment {
	a := allotment{limits: j.Limits, heap: r.heap}
	a.limits.Threads = 1
	if a.limits.Memory = cmp.Or(j.Limits.Memory, r.budget); r == sorter {
		a.limits.Memory = r.budget
		a.heap += max(j.givenSortBuffer()-maxSortBuffer, 0)
	}
	a.container = max(a.heap+javaOverhead+int(a.limits.Resident()/mb), stockContainer)
	given := j.number("mapreduce." + r.side + ".memory.mb")
	if given > 0 && given < int64(a.container) || j.given("mapreduce."+r.side+".java.opts", "mapred.child.java.opts") != "" {
		// Nothing is known of the room that the user's sizes leave.
		a.limits.Memory, a.heap, a.container = cmp.Or(j.Limits.Memory, streaming.TaskMemory), 0, 0
	}
	return a
}

func (c *Cluster) number(names ...string) int64 {
	n, _ := strconv.ParseInt(c.given(names...), 10, 64) // Hadoop will name a bad one
	return n
}

func (c *Cluster) givenReducers() int {
	return int(cmp.Or(c.number("mapreduce.job.reduces", "mapred.reduce.tasks"), int64(c.Reducers)))
}

func (c *Cluster) givenMappers() int64 { return c.number("mapreduce.job.maps", "mapred.map.tasks") }

func (c *Cluster) givenSplitSize() int64 {
	return c.number("mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size")
}

func (c *Cluster) givenSortBuffer() int {
	return int(c.number("mapreduce.task.io.sort.mb", "io.sort.mb"))
}

// growth returns the bytes that mappers write for each that they read.
func (j *job) growth() float64 {
	if !j.step.OfTables() && j.step.Spec.Sources == 2 {
		return 2.1
	}
	return 1.1
}

func (j *job) reducers() int {
	_, bytes := j.mapped()
	return cmp.Or(max(j.givenReducers(), 0), int(min(bytes/reducerInput+1, maxReducers)))
}

// splitSize returns a mapper's input: by default what makes mapperOutput.
func (j *job) splitSize() int64 {
	_, bytes := j.mapped()
	if given := j.givenSplitSize(); given > 0 {
		return given
	}
	mappers := j.givenMappers()
	if mappers <= 0 {
		output := float64(bytes) * j.growth()
		if !j.plan.Direct {
			output *= pipeCost
		}
		if mappers = int64(output/mapperOutput) + 1; bytes > 2*tinyInput {
			mappers += mappers % 2 // nodes run tasks in even numbers, and a last lone one would leave them idle
		}
	}
	return bytes/mappers + 1
}

// leastPipedSplit keeps a header in its file's first split, also below a title.
func (j *job) leastPipedSplit() int64 {
	for _, in := range j.plan.Inputs {
		if in.Plan.Layout.Title > 0 {
			return 64 << 10
		}
	}
	return 1
}

// settings returns the job's -D options: its own choices, then the user's, then those it depends on.
func (j *job) settings() (args []string) {
	set := func(name string, value any) { args = append(args, "-D", fmt.Sprintf("%s=%v", name, value)) }
	prefer := func(name string, value any) {
		if _, given := j.properties[name]; !given {
			set(name, value)
		}
	}
	prefer("mapreduce.job.name", j.Program.Name)
	prefer("io.file.buffer.size", 128<<10)
	prefer("stream.jobconf.truncate.limit", 20000)
	roles := []role{broadcaster}
	if j.plan.Reducers > 0 {
		roles = []role{sorter, merger}
	}
	_, bytes := j.mapped()
	for _, r := range roles {
		a := j.memory(r)
		if j.plan.Limits = a.limits; a.heap == 0 {
			continue
		}
		prefer("mapreduce."+r.side+".memory.mb", a.container)
		prefer("mapreduce."+r.side+".java.opts", fmt.Sprintf("-Xmx%dm %s", a.heap, javaOptions))
		if r == sorter {
			prefer("mapreduce.task.io.sort.mb", min(int(float64(min(bytes, j.splitSize()*9/8))*j.growth()/0.93/mb)+8, maxSortBuffer))
			prefer("mapreduce.map.sort.spill.percent", 0.99)
		}
	}
	if j.given("yarn.app.mapreduce.am.resource.mb") == "" {
		prefer("yarn.app.mapreduce.am.command-opts", "-Xmx1024m "+javaOptions) // the stock heap
	}
	if bytes <= tinyInput && j.plan.Reducers <= 1 {
		prefer("mapreduce.job.ubertask.enable", true)
	}
	prefer("mapreduce.job.reduce.slowstart.completedmaps", 0.95)
	if j.plan.Direct {
		// Hadoop cannot see how far such a task has come.
		prefer("mapreduce.map.speculative", false)
	} else {
		// Streaming's input format has no largest split, only a wanted number of them.
		if j.givenSplitSize() > 0 {
			prefer("mapreduce.job.maps", bytes/j.splitSize()+1)
		}
		prefer("mapreduce.input.fileinputformat.split.minsize", max(j.splitSize(), j.leastPipedSplit()))
	}
	for _, property := range j.Properties {
		args = append(args, "-D", property)
	}
	set("mapreduce.job.cache.files", j.shipped())
	set(task.LinkPrefix, j.linkPrefix())
	set("mapreduce.job.reduces", j.plan.Reducers)
	set("mapreduce.output.fileoutputformat.compress", j.compresses() && j.step.Final)
	if j.plan.Direct {
		set("mapreduce.input.lineinputformat.linespermap", 1)
		return args
	}
	set("mapreduce.input.fileinputformat.input.dir.recursive", true)
	// Otherwise Hadoop would end a row at a lone CR, and a result without a tab with one.
	// It expands Java's system properties, which keeps a line feed out of the command.
	set("textinputformat.record.delimiter", "${line.separator}")
	if j.plan.Reducers == 0 {
		set("stream.map.output", "keyonlytext")
	} else {
		set("stream.reduce.output", "keyonlytext")
	}
	return args
}

// javaOptions suit a JVM that lives for seconds and only moves bytes: it skips
// the slow compiler, and leaves nearly all its heap to one large buffer. The
// smaller reservations help where YARN also limits virtual memory.
const javaOptions = "-XX:+UseSerialGC -Xmn32m -XX:TieredStopAtLevel=1 -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m"
