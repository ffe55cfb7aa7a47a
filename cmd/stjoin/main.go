// Stjoin gives every grandchild and grandparent in a table of children and parents.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

func main() {
	os.Exit(cli.Run(command.Whole(join.SelfJoin())))
}
