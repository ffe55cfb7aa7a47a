// Hdfsutil stages files on HDFS and fetches them.
package main

import (
	"os"

	"streamjoin/internal/cli"
	"streamjoin/internal/hdfscli"
)

func main() {
	os.Exit(cli.Run(hdfscli.Command()))
}
