// Package streamjoin joins delimited text, on this machine's cores or on Hadoop.
//
// [Join] runs a built-in join from readers to a writer. [Main] turns four
// [Hooks] into an executable for a join that flags cannot express. Package
// runner has every option of the whole-job commands, and packages mapper,
// combiner and reducer have the streaming tasks.
package streamjoin

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
	"streamjoin/runner"
)

type (
	// Hooks are the four steps of a custom join: Tag, Record, Key and Combine.
	// [join.Hooks] describes them.
	Hooks = join.Hooks
	// A Tuple is one record from each source that has a key.
	Tuple = join.Tuple
	// A Source is a reader with a name, or a name alone: a file, a glob, a
	// directory, an hdfs:// URL, or "-" for standard input.
	Source = runner.Source
	// A Report is the account of a join.
	Report = runner.Report
	// Reading says how sources are read and keyed, as datajoin's flags do.
	Reading = mapper.Reading
	// Shape says which rows a join gives, and how they are written.
	Shape = reducer.Shape
	// Limits are the threads and memory that a join may use.
	Limits = reducer.Limits
)

// The kinds of join, for Shape.Kind.
const (
	Inner   = join.Inner   // keys that every source has
	Left    = join.Left    // keys that the first source has
	Right   = join.Right   // keys that the last source has
	Full    = join.Full    // all keys
	Semi    = join.Semi    // the first source's rows that match in every other
	Anti    = join.Anti    // the first source's rows that match in no other
	AtLeast = join.AtLeast // keys that Shape.MinSources sources have
)

// Options adjust a join. The zero value is the commands' default.
type Options struct {
	Reading Reading
	Shape   Shape
	Limits  Limits

	// For [Join].
	Select []string // the result's columns, by name or number

	// For [SelfJoin]; at most one.
	Distinct  bool // each pair once
	Depth     int  // pairs that a route of exactly this many generations links
	Ancestors bool // every ancestor, with the shortest distance
}

// Join joins two or more sources on their keys, as datajoin does, and writes the result to out.
func Join(ctx context.Context, out io.Writer, options Options, sources ...Source) (*Report, error) {
	return options.run(ctx, join.DataJoin(), out, sources)
}

// SelfJoin writes every grandchild and grandparent in rows of children and parents, as stjoin does.
func SelfJoin(ctx context.Context, out io.Writer, options Options, sources ...Source) (*Report, error) {
	return options.run(ctx, join.SelfJoin(), out, sources)
}

// Run runs a custom join on this machine, and writes its rows to out. The hooks
// choose the keys, the kind of join and the columns, whatever options say.
func Run(ctx context.Context, out io.Writer, options Options, hooks Hooks, sources ...Source) (*Report, error) {
	return options.run(ctx, join.Program{Hooks: &hooks}, out, sources)
}

func (o Options) run(ctx context.Context, program join.Program, out io.Writer, sources []Source) (*Report, error) {
	return runner.Run(ctx, runner.Job{
		Program: program, Sources: sources, Stdin: os.Stdin, Stdout: out, Reading: o.Reading, Shape: o.Shape, Limits: o.Limits,
		Select: o.Select, Distinct: o.Distinct, Depth: o.Depth, Ancestors: o.Ancestors,
	})
}

// Main runs a custom join as the process's command line says, and returns the
// status to exit with. The executable runs the whole job, here or with
// --hadoop, and is its own streaming tasks: "map", "combine" and "reduce".
func Main(hooks Hooks) int {
	return cli.Run(command.Whole(join.Program{Name: filepath.Base(os.Args[0]), Hooks: &hooks}))
}
