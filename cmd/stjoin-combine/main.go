// Stjoin-combine is the self-join's combiner.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Combine(join.SelfJoin())))
}
