package main

import (
	"slices"
	"strings"

	"streamjoin/bench/internal/digest"
	"streamjoin/bench/internal/gen"
)

// A job is one join, and who runs it. The others are compared with the first.
type job struct {
	name        string
	inputs      []gen.Table
	scale       float64  // brings the inputs to about 1 GB
	program     string   // stjoin or datajoin
	kind        []string // flags for the reducer, or the whole job
	java        []string // the baseline's class and its own options
	untuned     bool     // whether to leave out the default settings
	contestants []contestant
}

var everyone = []contestant{java, bare, whole("hadoop")}

var jobs = []job{
	{
		name: "self-join", inputs: []gen.Table{gen.People}, scale: 4,
		program: "stjoin", java: []string{"SelfJoin"}, contestants: everyone,
	},
	{
		name: "customers-orders", inputs: []gen.Table{gen.Customers, gen.Orders}, scale: 3,
		program: "datajoin", java: []string{"CsvJoin"}, contestants: everyone,
	},
	{
		name: "left-quoted", inputs: []gen.Table{gen.QuotedCustomers, gen.OneLineReviews}, scale: 3.5,
		program: "datajoin", kind: []string{"--left"}, java: []string{"CsvJoin", "-D", "csvjoin.left.columns=3"}, contestants: everyone,
	},
	{
		name: "small-table", inputs: []gen.Table{gen.RegularOrders, gen.Regulars}, scale: 3, program: "datajoin",
		contestants: []contestant{whole("repartition", "--strategy", "repartition"), whole("broadcast", "--strategy", "broadcast")},
	},
	{
		name: "tiny", inputs: []gen.Table{gen.People}, scale: 1e-4, untuned: true,
		program: "stjoin", contestants: []contestant{bare, whole("hadoop")},
	},
}

// defaultSettings suit the Java jobs: a map task's output fits its sort buffer,
// so it is written once.
var defaultSettings = []string{
	"mapreduce.job.reduces=2",
	"mapreduce.task.io.sort.mb=512",
	"mapreduce.map.sort.spill.percent=0.95",
	"io.file.buffer.size=131072",
	"mapreduce.map.speculative=false",
	"mapreduce.reduce.speculative=false",
}

// A run is what a contestant needs to spell its command line.
type run struct {
	job
	hadoop, bin string   // the launcher, and the directory of our executables
	settings    []string // -D, key=value, and so on
	sources     []string
	output      string
}

// A contestant is one way to run a job.
type contestant struct {
	name    string
	command func(r run) []string
	keyed   bool // whether a datajoin job's lines open with their key
}

// javaJar is where the Java jobs are put in the node.
const javaJar = "/tmp/streamjoin-bench.jar"

var java = contestant{name: "java", command: func(r run) []string {
	return slices.Concat([]string{r.hadoop, "jar", javaJar}, r.java, r.settings, r.sources, []string{r.output})
}}

var bare = contestant{name: "bare", keyed: true, command: func(r run) []string {
	args := slices.Concat([]string{r.hadoop, "jar", "hadoop-streaming.jar"}, r.settings)
	for _, source := range r.sources {
		args = append(args, "-input", source)
	}
	reducer := strings.Join(append([]string{r.program + "-reduce"}, r.kind...), " ")
	return append(args, "-output", r.output, "-mapper", r.program+"-map", "-reducer", reducer)
}}

// whole is our whole-job command with --hadoop.
func whole(name string, flags ...string) contestant {
	return contestant{name: name, command: func(r run) []string {
		return slices.Concat([]string{r.bin + "/" + r.program, "--hadoop", "--hadoop-bin", r.hadoop, "--no-header"},
			r.kind, flags, r.settings, r.sources, []string{"-o", r.output})
	}}
}

func (j job) format(c contestant) digest.Format {
	return digest.Format{Delimiter: j.inputs[0].Delimiter, Keyed: c.keyed && j.program == "datajoin"}
}
