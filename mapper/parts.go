package mapper

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"streamjoin/internal/input"
	"streamjoin/internal/reading"
	"streamjoin/internal/streaming"
	"streamjoin/internal/usage"
	"streamjoin/internal/wire"
)

// arguments returns the parts of a mapper in a shell pipe.
func (m *mapper) arguments(ctx context.Context, storage *input.Storage) ([]part, error) {
	args := m.Files
	if len(args) == 0 {
		args = []string{input.Stdin}
	}
	if m.Source > 0 {
		return m.oneSource(ctx, storage, args)
	}
	sources, err := reading.Find(ctx, storage, m.Program, args)
	if err != nil {
		return nil, err
	}
	if !m.Program.Self && len(sources) < 2 && !m.tagsFiles() {
		return nil, usage.Errorf("cannot tell which source these rows are; name all sources as arguments, as in '%s a.csv b.csv', "+
			"or run it once for each with --source N", strings.Join(m.Program.Task("map"), " "))
	}
	found, err := m.survey.All(ctx, sources)
	parts := make([]part, len(found))
	for i, source := range found {
		switch parts[i] = (part{source, wire.NumberTag(i), len(found)}); {
		case m.Program.Self:
			parts[i].tag = wire.NumberTag(0)
		case m.tagsFiles():
			parts[i].tag, parts[i].sources = wire.NameTag(source.Name), 0
		}
	}
	return parts, err
}

// oneSource reads all arguments as the source that the user named.
func (m *mapper) oneSource(ctx context.Context, storage *input.Storage, args []string) ([]part, error) {
	sources, err := storage.FindAll(ctx, args, false)
	if err != nil {
		return nil, err
	}
	var parts []part
	for _, source := range sources {
		found, err := m.survey.One(ctx, source, m.Source-1)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{Source: found, tag: wire.NumberTag(m.Source - 1)})
	}
	return parts, nil
}

func (m *mapper) tagsFiles() bool { return m.Program.Hooks != nil && m.Program.Hooks.Tag != nil }

// hadoopSplit returns the one part of a mapper that Hadoop feeds.
func (m *mapper) hadoopSplit(ctx context.Context) ([]part, error) {
	const wholeJob = "run the whole job with --hadoop"
	switch {
	case len(m.Files) > 0:
		return nil, usage.Errorf("under Hadoop a mapper reads standard input; name files with -input")
	case m.Reading.NamesColumns():
		return nil, usage.Errorf("under Hadoop most mappers never see the header, so give columns by number, with --header; or %s", wholeJob)
	}
	source := input.FromReader("standard input", m.Stdin)
	if file := m.task.File(); file != "" {
		source.Arg, source.Files[0].Path = file, file
	}
	p, index, err := m.identify(source)
	if err != nil {
		return nil, err
	}
	m.survey.MidFile = m.task.Start() > 0
	p.Source, err = m.survey.One(ctx, source, index)
	switch {
	case p.Source != nil && p.Head.CutWrongly(source.Encoding):
		return nil, fmt.Errorf("%s: %w; convert it to UTF-8, or %s", source.Arg, input.ErrNotLines, wholeJob)
	case err != nil:
		return nil, err
	case m.Program.Self && m.Reading.Child == "" && m.Reading.Parent == "" && !slices.Equal(p.Table.Key, []int{0, 1}):
		return nil, fmt.Errorf("%s: under Hadoop most mappers never see this header; pass --child %d --parent %d, or %s",
			source.Arg, p.Table.Key[0]+1, p.Table.Key[1]+1, wholeJob)
	}
	return []part{p}, nil
}

// identify finds out which source a Hadoop split belongs to, and names it.
func (m *mapper) identify(source *input.Source) (p part, index int, err error) {
	if m.Source > 0 {
		return part{tag: wire.NumberTag(m.Source - 1)}, m.Source - 1, nil
	}
	if m.tagsFiles() && m.task.File() != "" {
		source.Name, err = m.Program.Hooks.TagOf(m.task.File())
		return part{tag: wire.NameTag(source.Name)}, 0, err
	}
	inputs := m.task.Inputs()
	index, isDir, err := m.task.Input()
	switch {
	case m.Program.Self:
		// Which input it is matters only to options that differ among them.
		if err != nil && !m.Reading.DiffersBySource() {
			return part{tag: wire.NumberTag(0)}, 0, nil
		} else if err == nil {
			err = m.Reading.CheckCount(len(inputs))
		}
		return part{tag: wire.NumberTag(0)}, index, err
	case errors.Is(err, streaming.ErrNoInput):
		return p, 0, fmt.Errorf("%w; name its source with --source N", err)
	case err != nil:
		return p, 0, err
	case len(inputs) > 1:
		source.Name = input.Stem(inputs[index])
		p = part{tag: wire.NumberTag(index), sources: len(inputs)}
		return p, index, errors.Join(input.CheckNotParts(inputs), m.Reading.CheckCount(len(inputs)))
	case !isDir:
		return p, 0, fmt.Errorf("%s is the only source; give one -input for each source, or one directory whose files are the sources", inputs[0])
	case m.Reading.DiffersBySource():
		return p, 0, usage.Errorf("with one input directory a mapper cannot know its source's number; give each option once, or one -input for each source")
	}
	source.Name = input.Stem(source.Arg)
	return part{tag: wire.NameTag(path.Base(source.Arg))}, 0, nil
}
