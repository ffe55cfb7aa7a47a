package streamjoin_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"streamjoin"
)

func ExampleJoin() {
	customers := strings.NewReader("id,name\n1,Ann\n2,Bo\n")
	orders := strings.NewReader("item,customer\nlamp,1\ndesk,1\n")

	report, err := streamjoin.Join(context.Background(), os.Stdout,
		streamjoin.Options{
			Reading: streamjoin.Reading{Key: []string{"id", "customer"}},
			Shape:   streamjoin.Shape{Kind: streamjoin.Left, Fill: "nothing"},
		},
		streamjoin.Source{Name: "customers", Reader: customers},
		streamjoin.Source{Name: "orders", Reader: orders})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.RowsWritten, "rows;", *report.Sources[0].Unmatched, "customer without an order")
	// Output:
	// id,name,item
	// 1,Ann,lamp
	// 1,Ann,desk
	// 2,Bo,nothing
	// 3 rows; 1 customer without an order
}

func ExampleSelfJoin() {
	family := strings.NewReader("child parent\nTom Lucy\nLucy David\nLucy Lili\n")

	if _, err := streamjoin.SelfJoin(context.Background(), os.Stdout, streamjoin.Options{}, streamjoin.Source{Reader: family}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// grandchild	grandparent
	// Tom	David
	// Tom	Lili
}

func ExampleSelfJoin_ancestors() {
	family := strings.NewReader("Tom,Lucy\nLucy,David\n")

	options := streamjoin.Options{Ancestors: true}
	if _, err := streamjoin.SelfJoin(context.Background(), os.Stdout, options, streamjoin.Source{Reader: family}); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// descendant	ancestor	generations
	// Tom	Lucy	1
	// Tom	David	2
	// Lucy	David	1
}

// Combine also gets the tuples that lack a source, so it chooses the kind of join.
func ExampleRun() {
	hooks := streamjoin.Hooks{
		Record: func(_ string, line []byte) ([]byte, error) {
			if line[0] == '#' {
				return nil, nil
			}
			return line, nil
		},
		Key: func(tag string, record []byte) ([]byte, error) {
			if tag == "mail" {
				_, record, _ = bytes.Cut(record, []byte("@"))
			}
			return bytes.ToLower(record), nil
		},
		Combine: func(row []byte, tuple *streamjoin.Tuple) ([]byte, error) {
			if tuple.Tags[0] != "mail" {
				return nil, nil // a domain that sent nothing
			}
			return fmt.Appendf(row, "%s blocked=%t", tuple.Records[0], len(tuple.Records) == 2), nil
		},
	}
	_, err := streamjoin.Run(context.Background(), os.Stdout, streamjoin.Options{}, hooks,
		streamjoin.Source{Name: "mail", Reader: strings.NewReader("ann@Example.com\nbo@example.org\n")},
		streamjoin.Source{Name: "blocked", Reader: strings.NewReader("# domains\nexample.com\nexample.net\n")})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ann@Example.com blocked=true
	// bo@example.org blocked=false
}

// This is the whole of a program's main function.
func ExampleMain() {
	os.Exit(streamjoin.Main(streamjoin.Hooks{
		Key: func(_ string, record []byte) ([]byte, error) {
			key, _, _ := bytes.Cut(record, []byte(" "))
			return bytes.ToLower(key), nil
		},
	}))
}
