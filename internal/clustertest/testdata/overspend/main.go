// Overspend is a streaming task that holds more memory than a stock container
// allows, and succeeds if it is left alone.
package main

import (
	"bytes"
	"io"
	"log"
	"os"
	"runtime"
	"time"
)

func main() {
	held := bytes.Repeat([]byte{1}, 1200<<20)
	time.Sleep(30 * time.Second) // YARN looks every 3 s
	runtime.KeepAlive(held)
	if _, err := io.Copy(os.Stdout, os.Stdin); err != nil {
		log.Fatal(err)
	}
}
