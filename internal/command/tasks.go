package command

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"streamjoin/combiner"
	"streamjoin/internal/engine"
	"streamjoin/internal/result"
	"streamjoin/internal/streaming"
	"streamjoin/internal/usage"
	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
)

// Map returns a program's mapper.
func Map(program join.Program) *cobra.Command {
	config := mapper.Config{Program: program}
	cmd := newCommand(program, "map", "[flags] [FILE...]")
	cmd.Args = sourceArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config.Files, config.Streams = args, streams(cmd)
		limitMemory(engine.Limits{})
		return untilInterrupted(cmd, func(ctx context.Context) error { return mapper.Run(ctx, config) })
	}
	flags := cmd.Flags()
	addReadingFlags(flags, program, &config.Reading)
	textVar(flags, &config.Wire, "wire", "the `WIRE` to write: auto, plain or packed (default auto)")
	if !program.Self {
		countVar(flags, &config.Source, "source", "say that the input is source N")
	}
	acceptLimitFlags(flags)
	return cmd
}

// Combine returns a program's combiner.
func Combine(program join.Program) *cobra.Command {
	cmd := newCommand(program, "combine", "")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return untilInterrupted(cmd, func(ctx context.Context) error { return combiner.Run(ctx, streams(cmd)) })
	}
	acceptLimitFlags(cmd.Flags())
	return cmd
}

// Reduce returns a program's reducer.
func Reduce(program join.Program) *cobra.Command {
	config, quiet := reducer.Config{Program: program}, false
	cmd := newCommand(program, "reduce", "[flags]")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config.Streams = streams(cmd)
		limitMemory(config.Limits)
		return untilInterrupted(cmd, func(ctx context.Context) error { return reducer.Run(ctx, config) })
	}
	addShapeFlags(cmd.Flags(), program, &config.Shape, result.AsKeyed)
	addLimitFlags(cmd.Flags(), &config.Limits, &quiet) // a reducer says nothing but what Hadoop needs
	return cmd
}

func newCommand(program join.Program, task, arguments string) *cobra.Command {
	name := []string{program.Name}
	if task != "" {
		name = program.Task(task)
	}
	cmd := &cobra.Command{
		Use: strings.TrimSpace(name[len(name)-1] + " " + arguments), Long: help(program, task), DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usage.Errorf("it takes no argument, such as %q; it reads standard input", args[0])
			}
			return nil
		},
	}
	cmd.Flags().SortFlags = false
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return withOwners(program, err) })
	return cmd
}

// sourceArgs catches "--header 1,3", which is a switch and then a source.
func sourceArgs(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if cmd.Flags().Changed("header") && appendCounts(new([]int), arg) == nil {
			if _, err := os.Stat(arg); err != nil {
				return usage.Errorf("there is no file %s; to name the sources that have a header, write --header=%[1]s", arg)
			}
		}
	}
	return nil
}

func streams(cmd *cobra.Command) streaming.Streams {
	return streaming.Streams{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Getenv: os.Getenv}
}

// untilInterrupted returns on a signal even if a task is waiting on a pipe. A task leaves nothing to clean up.
func untilInterrupted(cmd *cobra.Command, run func(context.Context) error) error {
	done := make(chan error, 1)
	go func() { done <- run(cmd.Context()) }()
	select {
	case err := <-done:
		return err
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	}
}
