// Datajoin-reduce is the multi-source join's reducer.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Reduce(join.DataJoin())))
}
