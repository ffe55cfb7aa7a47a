package command

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"streamjoin/internal/reading"
	"streamjoin/internal/result"
	"streamjoin/internal/task"
	"streamjoin/internal/usage"
	"streamjoin/join"
	"streamjoin/runner"
)

// Whole returns a program's whole job. A custom join's tasks are its subcommands.
func Whole(program join.Program) *cobra.Command {
	w := &whole{job: runner.Job{Program: program}, clusterFlags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	arguments := "[flags] SOURCE SOURCE..."
	if program.Self {
		arguments = "[flags] FILE..."
	}
	cmd := newCommand(program, "", arguments)
	cmd.Args, cmd.RunE = sourceArgs, w.run
	flags := cmd.Flags()
	flags.StringVarP(&w.job.Output, "output", "o", "", "the result's `PATH`, local or hdfs:// (default standard output)")
	addReadingFlags(flags, program, &w.job.Reading)
	addShapeFlags(flags, program, &w.job.Shape, result.AsTable)
	w.addJoinFlags(flags)
	w.addCheckFlags(flags)
	addLimitFlags(flags, &w.job.Limits, &w.quiet)
	countVar(flags, &w.job.Limits.Threads, "threads", "use at most N cores (default all)")
	w.addClusterFlags(flags)
	if program.Hooks != nil {
		cmd.AddCommand(Map(program), Combine(program), Reduce(program))
	}
	return cmd
}

type whole struct {
	job          runner.Job
	quiet        bool
	onHadoop     bool
	cluster      runner.Hadoop
	clusterFlags *pflag.FlagSet
	task         string
}

func (w *whole) addJoinFlags(flags *pflag.FlagSet) {
	job := &w.job
	if job.Program.Hooks == nil {
		flags.BoolVar(&job.Reading.NoHeader, "no-header", false, "take no first row for a header")
		flags.StringVar(&job.OutputDelimiter, "output-delimiter", "", "the result's delimiter, a `CHAR` or a name as for -d")
	}
	if job.Program.Self {
		flags.BoolVar(&job.Distinct, "distinct", false, "give each pair once")
		countVar(flags, &job.Depth, "depth", "give the pairs that a route of exactly N generations links (default 2)")
		flags.BoolVar(&job.Ancestors, "ancestors", false, "give every ancestor, with the shortest distance")
		return
	}
	textVar(flags, &job.Strategy, "strategy", "the `STRATEGY`: auto, repartition or broadcast (default auto)")
	if job.Program.Hooks == nil {
		flags.Var(parsed{"COL,...", func(list string) error {
			if job.Select = append(job.Select, reading.Columns(list)...); list == "" {
				return errors.New("want columns of the result")
			}
			return nil
		}}, "select", "write only these columns; SOURCE.COL picks among sources")
	}
}

func (w *whole) addCheckFlags(flags *pflag.FlagSet) {
	job := &w.job
	flags.StringVar(&job.ReportFile, "report", "", "write the match report to `FILE` as JSON")
	if job.Program.Hooks == nil {
		flags.StringVar(&job.RejectsFile, "rejects", "", "write the skipped rows to `FILE` as CSV")
	}
	flags.BoolVar(&job.DryRun, "dry-run", false, "print the plan and count the result; on Hadoop, print the command")
	countVar(flags, &job.MaxRows, "max-rows", "fail, leaving no output, if the result has over N rows")
	flags.Var(parsed{"PERCENT", func(text string) (err error) {
		if job.MinMatch, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || math.IsNaN(job.MinMatch) {
			return errors.New("want a percentage, such as 95")
		}
		return nil
	}}, "min-match", "fail, leaving no output, if fewer of the first source's rows match")
}

func (w *whole) addClusterFlags(all *pflag.FlagSet) {
	all.BoolVar(&w.onHadoop, "hadoop", false, "run on a Hadoop cluster")
	flags, cluster := w.clusterFlags, &w.cluster
	flags.SortFlags = false
	countVar(flags, &cluster.Reducers, "reducers", "use N reducers (default: by the data's size)")
	flags.StringArrayVarP(&cluster.Properties, "define", "D", nil, "set a Hadoop property, as `key=value`")
	flags.StringVar(&cluster.Launcher, "hadoop-bin", "", "the `PATH` of the hadoop command (default: on the PATH, or in HADOOP_HOME)")
	flags.StringVar(&cluster.StreamingJar, "streaming-jar", "", "the `PATH` of Hadoop's streaming jar (default: searched for)")
	flags.StringVar(&cluster.TaskBinary, "task-binary", "", "the `PATH` of this program built for the nodes (default this one)")
	textVar(flags, &cluster.IO, "io", "the `WAY` that tasks read and write: auto, pipes or direct (default auto)")
	flags.BoolVar(&cluster.Force, "force", false, "replace an existing output")
	flags.StringVar(&cluster.Keytab, "keytab", "", "log in to Kerberos with this `FILE` instead of the ticket cache")
	flags.StringVar(&cluster.Principal, "principal", "", "the `NAME` to use from the keytab (default its first)")
	all.AddFlagSet(flags)
	all.StringVar(&w.task, task.Flag, "", "")
	all.Lookup(task.Flag).Hidden = true
}

func (w *whole) run(cmd *cobra.Command, args []string) (err error) {
	if w.task != "" {
		return untilInterrupted(cmd, func(ctx context.Context) error { return task.Run(ctx, w.task, streams(cmd), w.job.Program.Hooks) })
	}
	w.clusterFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !w.onHadoop {
			err = usage.Errorf("--%s is for a job on a cluster; add --hadoop", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	job := w.job
	for _, arg := range args {
		job.Sources = append(job.Sources, runner.Source{Name: arg})
	}
	if job.Stdin, job.Stdout = cmd.InOrStdin(), cmd.OutOrStdout(); !w.quiet {
		job.Progress = cmd.ErrOrStderr()
	}
	if w.onHadoop {
		job.Hadoop = &w.cluster
	} else {
		limitMemory(job.Limits)
		defer collectOften().Stop()
	}
	report, err := runner.Run(cmd.Context(), job)
	switch {
	case report != nil && job.DryRun && !w.onHadoop && job.ReportFile != "-":
		_, failed := fmt.Fprint(cmd.OutOrStdout(), report) // the plan is a dry run's result
		return errors.Join(err, failed)
	case report != nil && !w.quiet:
		cmd.PrintErr(report)
	}
	return err
}
