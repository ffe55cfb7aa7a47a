// Stjoin-map is the self-join's mapper.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Map(join.SelfJoin())))
}
