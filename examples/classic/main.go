// Classic is the DataJoin tutorial's program: it joins comma-separated files on
// their first field, and keeps the keys that at least two of them have.
package main

import (
	"bytes"
	"os"

	"streamjoin"
)

func main() {
	os.Exit(streamjoin.Main(streamjoin.Hooks{
		Tag: func(path string) string { return path },
		Key: func(_ string, record []byte) ([]byte, error) {
			key, _, _ := bytes.Cut(record, []byte(","))
			return key, nil
		},
		Combine: func(row []byte, tuple *streamjoin.Tuple) ([]byte, error) {
			if len(tuple.Records) < 2 {
				return nil, nil
			}
			row = append(row, tuple.Records[0]...)
			for _, record := range tuple.Records[1:] {
				row = append(row, record[len(tuple.Key):]...)
			}
			return row, nil
		},
	}))
}
