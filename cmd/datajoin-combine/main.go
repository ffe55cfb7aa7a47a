// Datajoin-combine is the multi-source join's combiner.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Combine(join.DataJoin())))
}
