// Stjoin-reduce is the self-join's reducer.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Reduce(join.SelfJoin())))
}
