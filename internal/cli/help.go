package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A plainSwitch hides that its value is a boolean, for which pflag's help would
// add "[=true|false]" to the flag's name. The flag is parsed as before.
type plainSwitch struct{ pflag.Value }

func tidySwitches(cmd *cobra.Command) {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = plainSwitch{flag.Value}
			}
		})
	}
	for _, sub := range cmd.Commands() {
		tidySwitches(sub)
	}
}
