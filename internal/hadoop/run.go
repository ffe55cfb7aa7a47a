package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/scan"
	"streamjoin/internal/step"
	"streamjoin/internal/task"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// A job is one Hadoop job: an attempt at a step.
type job struct {
	*Cluster
	step    *step.Step
	sources []*input.Source // of each input, on the cluster
	plan    task.Plan
	dir     string // for its own files
	out     string

	wholeFiles bool
	held       map[int]scan.Counts // of each source that is broadcast
	heldURL    string
}

// Run implements [step.Executor].
func (c *Cluster) Run(ctx context.Context, s *step.Step) (step.Outcome, error) {
	if err := c.stage(ctx); err != nil {
		return step.Outcome{}, err
	}
	j := &job{Cluster: c, step: s}
	for _, in := range s.Inputs {
		source, err := c.remote(ctx, in.Source)
		if err != nil {
			return step.Outcome{}, err
		}
		j.sources = append(j.sources, source)
	}
	if err := j.chooseIO(); err != nil {
		return step.Outcome{}, err
	}
	for {
		outcome, err := j.run(ctx)
		failure, _ := errors.AsType[*taskFailure](err)
		switch {
		case failure == nil || ctx.Err() != nil:
			return outcome, err
		case failure.status == task.StatusBadSplit && !j.wholeFiles:
			j.wholeFiles = true
			c.say("a file may have been cut inside quotes; running again on whole files")
			c.note("a file could not be cut into ranges, so each had one mapper")
		case failure.status == task.StatusNoHDFS && c.io == Direct && c.Options.IO != Direct:
			c.io, c.tasksCutOff = Pipes, true
			c.say("the tasks do not seem to reach HDFS themselves; running again over pipes")
		default:
			return outcome, err
		}
	}
}

func (j *job) chooseIO() error {
	if j.io == Pipes {
		return nil
	}
	obstacle := j.obstacleToDirect()
	switch j.io = Direct; {
	case obstacle != "" && j.Options.IO == Direct:
		return fmt.Errorf("--io direct will not work, since %s; leave the choice to --io auto", obstacle)
	case obstacle != "" || j.Options.IO == Pipes:
		j.io = Pipes
	}
	return nil
}

func (j *job) obstacleToDirect() string {
	urls := []string{j.staging, cmp.Or(j.output, j.staging)}
	for _, source := range j.sources {
		for _, f := range source.Files {
			if urls = append(urls, f.Path); input.NeedsCodec(f.Path) {
				return "only Hadoop can decompress " + f.Path
			}
		}
	}
	for _, url := range urls {
		if client, _ := j.files.client(url); client == nil {
			return "only Hadoop's own client reaches " + root(url)
		} else if client.Secure() {
			return "tasks have no Kerberos ticket"
		}
	}
	if j.compresses() {
		return "the output is to be compressed"
	}
	return ""
}

func (j *job) compresses() bool {
	return j.output != "" && strings.EqualFold(j.given("mapreduce.output.fileoutputformat.compress", "mapred.output.compress"), "true")
}

func (j *job) run(ctx context.Context) (step.Outcome, error) {
	j.jobs++
	j.dir = fmt.Sprintf("%s/job-%d", j.staging, j.jobs)
	if j.out = j.dir + "-out"; j.step.Final && j.output != "" {
		j.out = j.pending + "-" + strconv.Itoa(j.jobs)
	}
	if j.DryRun == nil {
		if err := j.files.makeDir(j.dir, false); err != nil {
			return step.Outcome{}, err
		}
	}
	args, err := j.prepare(ctx)
	if err != nil {
		return step.Outcome{}, err
	}
	if j.DryRun != nil {
		_, err := fmt.Fprintln(j.DryRun, shellescape.QuoteCommand(append([]string{j.launcher.path}, args...)))
		j.note("the command's files are staged only when the job runs")
		return step.Outcome{Strategy: j.strategy(), Written: -1}, err
	}
	if !strings.HasPrefix(j.out, j.staging) {
		j.leftover = append(j.leftover, j.out)
	}
	counters, err := j.submit(ctx, args)
	if err != nil {
		return step.Outcome{}, err
	}
	outcome := j.outcome(counters)
	j.addSamples(ctx, &outcome)
	if j.step.Final {
		j.pending = j.out
	} else if outcome.Rows, err = j.files.storage.Find(ctx, j.out); err != nil {
		return outcome, err
	}
	if counters == nil && (!j.step.Final || j.step.MaxRows > 0) {
		return outcome, errors.New("the launcher printed no counters, which this job needs; let it log at the INFO level")
	}
	return outcome, step.CheckRows(j.step.MaxRows, outcome)
}

// prepare plans the job, stages its files, and returns the launcher's arguments.
func (j *job) prepare(ctx context.Context) ([]string, error) {
	s := j.step
	j.plan = task.Plan{
		Custom: j.Program.Hooks != nil, Spec: s.Spec, Result: s.Result, Headers: j.Headers, MaxRows: s.MaxRows,
		Direct: j.io == Direct, Streamed: join.NoSource, Messages: j.dir + "/messages", Properties: j.properties,
	}
	if client, _ := j.files.client(j.dir); client != nil && !client.Secure() && !j.tasksCutOff && (s.Final || j.NeedsFirstCounts) {
		j.plan.Samples, j.plan.Examples = j.dir+"/samples", j.NeedsFirstCounts
	}
	if !s.Final || j.output == "" && j.Headers != result.HeaderNone {
		j.plan.Headers = result.HeaderOnce
	}
	for i, source := range j.sources {
		in := task.Input{Plan: s.Inputs[i].Plan, Encoding: source.Encoding}
		for _, f := range source.Files {
			in.Files = append(in.Files, task.File{Path: f.Path, Size: f.Size, Folders: f.Folders})
		}
		j.plan.Inputs = append(j.plan.Inputs, in)
	}
	if err := j.chooseBroadcast(ctx); err != nil {
		return nil, err
	}
	if j.plan.Streamed == join.NoSource {
		j.plan.Reducers = j.reducers()
		j.plan.Buckets = wire.Buckets(j.plan.Reducers)
		j.plan.Hot = j.hotKeys(ctx)
	}
	inputs, err := j.mapInputs(ctx)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"jar", j.StreamingJar}, j.settings(), inputs, []string{"-output", j.out, "-mapper", j.command("map")})
	if j.plan.Reducers > 0 {
		args = append(args, "-reducer", j.command("reduce"))
	}
	if j.DryRun != nil {
		return args, nil
	}
	encoded, err := j.plan.Encode()
	if err != nil {
		return nil, err
	}
	if j.plan.Samples != "" {
		err = j.files.makeDir(j.plan.Samples, false)
	}
	return args, cmp.Or(err, j.put(task.PlanFile, encoded), j.files.makeDir(j.plan.Messages, false))
}

func (j *job) put(name string, content []byte) error {
	if j.DryRun != nil {
		return nil
	}
	_, err := j.files.write(j.dir+"/"+name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	return err
}

func (j *job) linkPrefix() string { return fmt.Sprintf("streamjoin-%s-%d-", j.id, j.jobs) }

func (j *job) command(kind string) string {
	return j.linkPrefix() + task.Executable + " --" + task.Flag + "=" + kind
}

// shipped returns the job's distributed cache. The -files option would do on
// YARN, but Hadoop's local runner loses the files that it names on HDFS.
func (j *job) shipped() string {
	urls := []string{j.staging + "/" + task.Executable, j.dir + "/" + task.PlanFile}
	if j.plan.Streamed != join.NoSource {
		urls = append(urls, j.heldURL)
	}
	for i, url := range urls {
		urls[i] += "#" + j.linkPrefix() + path.Base(url)
	}
	if given := j.given("mapreduce.job.cache.files", "mapred.cache.files"); given != "" {
		urls = append(urls, given)
	}
	return strings.Join(urls, ",")
}

func (j *job) strategy() step.Strategy {
	if j.plan.Streamed != join.NoSource {
		return step.Broadcast
	}
	return step.Repartition
}
