package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"streamjoin/internal/delimited"
	"streamjoin/internal/hadoop"
	"streamjoin/internal/input"
	"streamjoin/internal/reading"
	"streamjoin/internal/usage"
)

// survey finds the sources, and looks at their opening rows.
func (r *run) survey(ctx context.Context) error {
	sources, err := r.find(ctx)
	if err != nil {
		return err
	}
	if !r.Program.Self && len(sources) < 2 && r.Program.Hooks == nil {
		return usage.Errorf("a join needs two sources or more, or one directory whose files are the sources")
	}
	if _, err := r.Shape.Spec(len(sources)); err != nil && !r.Program.Self {
		return err
	}
	survey := reading.Survey{Options: &r.Reading, Program: r.Program, Unless: delimited.HeaderIfEvident}
	r.sources, err = survey.All(ctx, sources)
	return err
}

func (r *run) find(ctx context.Context) ([]*input.Source, error) {
	var args []string
	for _, source := range r.Sources {
		if source.Reader == nil {
			args = append(args, r.cluster.Qualify(source.Name))
		}
	}
	if len(args) < len(r.Sources) {
		return r.findBesideReaders(ctx, args)
	}
	if err := r.checkLastArgument(ctx, args); err != nil {
		return nil, err
	}
	return reading.Find(ctx, r.storage, r.Program, args)
}

func (r *run) findBesideReaders(ctx context.Context, args []string) ([]*input.Source, error) {
	sources, err := r.storage.FindAll(ctx, args, false)
	for i, source := range r.Sources {
		if source.Reader != nil && err == nil {
			read := input.FromReader(source.Name, source.Reader)
			if read.Name = input.Stem(source.Name); source.Name == "" {
				read.Arg = fmt.Sprintf("source %d", i+1)
				read.Files[0].Path = read.Arg
			}
			sources = slices.Insert(sources, i, read)
		}
	}
	if hooks := r.Program.Hooks; err == nil && hooks != nil && hooks.Tag != nil {
		return reading.ByTag(r.storage, hooks, sources)
	}
	return sources, err
}

// checkLastArgument catches the habit of naming the output last, as Hadoop's own examples do.
func (r *run) checkLastArgument(ctx context.Context, args []string) error {
	last := args[len(args)-1]
	if r.Output != "" || len(args) < 2 || last == input.Stdin {
		return nil
	}
	info, err := r.storage.Stat(ctx, last)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := r.storage.Find(ctx, last); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w, or if it is to be the output, name it with -o", err)
		}
	}
	if err != nil || !info.IsDir() || !r.holdsResult(ctx, last) {
		return nil // whatever is wrong will be found in its turn
	}
	return usage.Errorf("%s holds an earlier result, and every argument is an input; name the output with -o, "+
		"or pass -o - to read it and write to standard output", last)
}

func (r *run) holdsResult(ctx context.Context, dir string) bool {
	if _, err := r.storage.Stat(ctx, dir+"/"+hadoop.ResultMark); err == nil {
		return true
	}
	source, err := r.storage.Find(ctx, dir)
	if err != nil {
		return false
	}
	head, _ := source.Head(ctx) // no text is no result
	return bytes.HasPrefix(head.Text, []byte("grandchild\tgrandparent\n"))
}
