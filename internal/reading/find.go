package reading

import (
	"context"
	"maps"
	"slices"

	"streamjoin/internal/input"
	"streamjoin/internal/usage"
	"streamjoin/join"
)

// Find lists the sources that a program's arguments name.
func Find(ctx context.Context, storage *input.Storage, program join.Program, args []string) ([]*input.Source, error) {
	if first := slices.Index(args, input.Stdin); first >= 0 && slices.Contains(args[first+1:], input.Stdin) {
		return nil, usage.Errorf("standard input can be read only once; save it to a file, and name that twice")
	}
	tagged := program.Hooks != nil && program.Hooks.Tag != nil
	sources, err := storage.FindAll(ctx, args, !program.Self && !tagged)
	switch {
	case err != nil || program.Self:
		return sources, err
	case tagged:
		return ByTag(storage, program.Hooks, sources)
	}
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.Arg
	}
	if err := input.CheckNotParts(names); err != nil {
		return nil, usage.Errorf("%w", err)
	}
	return sources, nil
}

// ByTag regroups files into a source for each tag.
func ByTag(storage *input.Storage, hooks *join.Hooks, sources []*input.Source) (tagged []*input.Source, _ error) {
	files := map[string][]*input.File{}
	for _, source := range sources {
		for _, f := range source.Files {
			tag, err := hooks.TagOf(f.Path)
			if err != nil {
				return nil, err
			}
			files[tag] = append(files[tag], f)
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(files)) {
		tagged = append(tagged, &input.Source{Arg: tag, Name: tag, Files: files[tag], Storage: storage})
	}
	return tagged, nil
}
