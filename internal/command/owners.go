package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"streamjoin/join"
)

// withOwners adds the commands that do take a flag to the error of one that does not.
func withOwners(program join.Program, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	programs := []join.Program{join.SelfJoin(), join.DataJoin()}
	if !program.Self {
		slices.Reverse(programs)
	}
	if program.Hooks != nil {
		programs = []join.Program{program}
	}
	name := unknown.GetSpecifiedName()
	for _, p := range programs {
		var owners []string
		for _, cmd := range []*cobra.Command{Map(p), Reduce(p), Whole(p)} {
			if cmd.Flags().Lookup(name) != nil || len(name) == 1 && cmd.Flags().ShorthandLookup(name) != nil {
				owners = append(owners, cmd.Name())
			}
		}
		if owners != nil {
			return fmt.Errorf("%w; it belongs to %s", err, strings.Join(owners, " and "))
		}
	}
	return err
}
