package reducer_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"streamjoin/join"
	"streamjoin/mapper"
	"streamjoin/reducer"
)

// A reducer takes a mapper's lines in any order, so no sort need come between.
func Example() {
	ctx := context.Background()
	var lines bytes.Buffer
	err := mapper.Run(ctx, mapper.Config{
		Program: join.SelfJoin(),
		Streams: mapper.Streams{Stdin: strings.NewReader("Tom Lucy\nLucy David\n"), Stdout: &lines},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(lines.String())

	err = reducer.Run(ctx, reducer.Config{Program: join.SelfJoin(), Streams: reducer.Streams{Stdin: &lines, Stdout: os.Stdout}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Lucy	1+Tom
	// David	1+Lucy
	// Tom	2+Lucy
	// Lucy	2+David
	// grandchild	grandparent
	// Tom	David
}
