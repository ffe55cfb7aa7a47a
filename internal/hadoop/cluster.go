// Package hadoop runs a whole job's steps on a cluster. It stages their files,
// chooses their settings, and submits them through the user's hadoop launcher.
package hadoop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"streamjoin/hdfsutil"
	"streamjoin/internal/engine"
	"streamjoin/internal/input"
	"streamjoin/internal/result"
	"streamjoin/internal/step"
	"streamjoin/internal/streaming"
	"streamjoin/internal/usage"
	"streamjoin/internal/wire"
	"streamjoin/join"
)

// An IO is the way that tasks get their rows and store their results.
type IO string

// The ways. The default is Auto.
const (
	Auto   IO = "auto"   // Direct where that will work
	Pipes  IO = "pipes"  // through Hadoop's own readers and writers
	Direct IO = "direct" // tasks read and write HDFS themselves
)

// Options say how to reach a cluster and run on it. The zero value finds all that it needs.
type Options struct {
	Launcher     string   // the hadoop command
	StreamingJar string   // as the launcher sees it
	TaskBinary   string   // this program, built for the nodes
	Properties   []string // key=value, as for -D; they win over the job's own choices
	Reducers     int
	IO           IO
	Force        bool   // replace an existing output
	Keytab       string // to log in to Kerberos with, instead of the ticket cache
	Principal    string // in Keytab; empty means its first
}

// A Job is what all steps of a whole job share.
type Job struct {
	Options
	Program          join.Program
	Strategy         step.Strategy
	Limits           engine.Limits // of each task
	Headers          result.Headers
	NeedsFirstCounts bool      // a check must know how many of the first source's rows match
	Progress         io.Writer // may be nil
	DryRun           io.Writer // if set, takes the first step's command, and nothing is run
}

// A Cluster runs one job's steps. It is a [step.Executor], and must be closed.
type Cluster struct {
	Job
	launcher   *launcher
	files      files
	properties map[string]string // the user's
	fileSystem string            // the URL of the default one, without a path
	id         string

	staging  string // made when first needed
	staged   map[*input.Source]*input.Source
	labels   []string // staged URLs, each followed by what the user calls it
	jobs     int
	io       IO
	notes    []string
	output   string // where the result is to stay, if on the cluster
	pending  string // where it is until then
	leftover []string

	tasksCutOff bool // they have failed to reach HDFS themselves
}

// Open finds the launcher and the file system. It makes storage read every
// scheme that Hadoop knows. paths are the job's inputs and output.
func Open(ctx context.Context, job Job, storage *input.Storage, paths []string) (_ *Cluster, err error) {
	c := &Cluster{Job: job, properties: map[string]string{}, id: strings.ToLower(rand.Text()[:12]), staged: map[*input.Source]*input.Source{}}
	for _, property := range job.Properties {
		name, value, ok := strings.Cut(property, "=")
		if !ok || name == "" {
			return nil, usage.Errorf("-D takes key=value, not %q", property)
		}
		c.properties[name] = value
	}
	if job.Reducers < 0 || job.Reducers > wire.MaxBuckets {
		return nil, usage.Errorf("--reducers takes a number from 1 to %d", wire.MaxBuckets)
	}
	if err := cmp.Or(usage.OneOf("--io", job.IO, Auto, Pipes, Direct), streaming.CheckSettings(c.property)); err != nil {
		return nil, usage.Errorf("%w", err)
	}
	if c.launcher, err = findLauncher(job.Launcher); err != nil {
		return nil, err
	}
	if c.launcher.env, err = keytabEnv(job.Keytab, job.Principal); err != nil {
		return nil, err
	}
	storage.HDFS.Keytab, storage.HDFS.Principal = job.Keytab, job.Principal
	if c.TaskBinary, err = findTaskBinary(job.TaskBinary, job.Program.Name); err != nil {
		return nil, err
	}
	storage.HDFS.Properties, storage.Other = c.properties, &shellFiles{ctx: ctx, launcher: c.launcher, properties: job.Properties}
	c.files = files{storage: storage, shell: storage.Other.(*shellFiles)}
	c.fileSystem, err = c.findFileSystem(ctx, paths)
	return c, err
}

func (c *Cluster) property(name string) string { return c.properties[name] }

// given returns the user's value for a property that has several names.
func (c *Cluster) given(names ...string) string {
	for _, name := range names {
		if value := c.properties[name]; value != "" {
			return value
		}
	}
	return ""
}

// findFileSystem asks the launcher only if nothing else says, since Java is slow to start.
func (c *Cluster) findFileSystem(ctx context.Context, paths []string) (string, error) {
	if given := c.given("fs.defaultFS", "fs.default.name"); given != "" {
		return root(given), nil
	}
	client, _, err := c.files.storage.Client(ctx, "hdfs:///")
	switch {
	case err == nil:
		return root(client.URL("/")), nil
	case errors.Is(err, hdfsutil.ErrUnavailable) || ctx.Err() != nil:
		return "", err
	}
	for _, path := range slices.Backward(paths) {
		if authority, _ := hdfsutil.SplitURL(path); authority != "" {
			return root(path), nil
		}
	}
	return c.launcher.defaultFileSystem(ctx)
}

// root returns a URL's scheme and authority.
func root(url string) string {
	scheme, rest, _ := strings.Cut(url, ":")
	authority, hasAuthority := strings.CutPrefix(rest, "//")
	if authority, _, _ = strings.Cut(authority, "/"); !hasAuthority {
		authority = ""
	}
	return scheme + "://" + authority
}

// Qualify puts the namenode into an hdfs:// URL that has none. A nil cluster changes nothing.
func (c *Cluster) Qualify(name string) string {
	if authority, path := hdfsutil.SplitURL(name); c != nil && hdfsutil.IsURL(name) && authority == "" && hdfsutil.IsURL(c.fileSystem) {
		return c.fileSystem + path
	}
	return name
}

// IO returns the way that the last step took.
func (c *Cluster) IO() IO { return c.io }

// Notes returns what the user should know of how the job ran.
func (c *Cluster) Notes() []string { return c.notes }

func (c *Cluster) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func (c *Cluster) say(format string, args ...any) {
	if c.Progress != nil {
		fmt.Fprintf(c.Progress, format+"\n", args...)
	}
}

// Discard implements [step.Executor].
func (c *Cluster) Discard(rows *input.Source) { c.remove(rows.Arg) }

// Close removes what the job staged, and a result that was not committed.
func (c *Cluster) Close() {
	for _, url := range c.leftover {
		c.remove(url)
	}
}

func (c *Cluster) remove(url string) {
	if err := c.files.removeAll(url); err != nil {
		c.say("could not remove %q: %q", url, err)
	}
}
