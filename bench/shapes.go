package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"streamjoin/bench/internal/digest"
	"streamjoin/bench/internal/gen"
)

// A shape is one job, spelled for us and for each peer. Queries call the inputs
// a, b and c.
//
// Without its sniffer DuckDB knows no file's size, and holds the right side of a
// join in memory. So queries put the larger table on the left, and the anti join,
// which cannot be turned round, pays for the sniffer.
type shape struct {
	name    string
	inputs  []gen.Table
	command string   // ours, without inputs and output
	sql     []string // ways to ask DuckDB, of which the fastest counts
	polars  string   // an expression for a LazyFrame
	header  bool     // whether the result has one
	sniff   bool     // whether DuckDB runs its sniffer
	serial  string   // an input that DuckDB refuses to read in parallel
	stdin   bool     // whether the last input comes through a pipe
}

const grandparents = `a.join(a, left_on="parent", right_on="child").select(grandchild="child", grandparent="parent_right")`

// The two main joins, on which the limits and the tasks are measured too.
var (
	selfJoin = shape{
		name: "self-join", inputs: tables(gen.People), command: "stjoin --no-header", header: true,
		sql: selfJoinSQL(""), polars: grandparents,
	}
	customersOrders = inner("customers-orders", gen.Customers, gen.Orders)
)

var shapes = []shape{
	selfJoin,
	{
		name: "distinct", inputs: tables(gen.People), command: "stjoin --no-header --distinct", header: true,
		sql: selfJoinSQL("DISTINCT "), polars: grandparents + ".unique()",
	},
	{
		name: "ancestors", inputs: tables(gen.Taxonomy), command: "stjoin --no-header --ancestors", header: true,
		sql: ancestorsSQL, polars: "ancestors(a)",
	},
	customersOrders,
	inner("zipf", gen.Customers, gen.ZipfOrders),
	inner("large-large", gen.Invoices, gen.Payments),
	inner("large-tiny", gen.Orders, gen.Products),
	inner("many-many", gen.Calls, gen.Tickets),
	inner("few-matches", gen.Customers, gen.StrayOrders),
	{
		name: "left", inputs: tables(gen.Customers, gen.Orders), command: "datajoin --no-header --left",
		sql:    []string{"SELECT a.*, b.* EXCLUDE customer FROM b RIGHT JOIN a USING (customer)"},
		polars: `a.join(b, on="customer", how="left")`,
	},
	{
		name: "full", inputs: tables(gen.Customers, gen.Orders), command: "datajoin --no-header --full",
		sql:    []string{"SELECT customer, a.* EXCLUDE customer, b.* EXCLUDE customer FROM b FULL JOIN a USING (customer)"},
		polars: `a.join(b, on="customer", how="full", coalesce=True)`,
	},
	{
		name: "anti", inputs: tables(gen.Customers, gen.Orders), command: "datajoin --no-header --anti", sniff: true,
		sql:    []string{"SELECT * FROM a ANTI JOIN b USING (customer)"},
		polars: `a.join(b, on="customer", how="anti")`,
	},
	inner("three-sources", gen.Customers, gen.Cards, gen.Orders),
	inner("composite-key", gen.Stock, gen.Sales),
	inner("long-keys", gen.Pages, gen.Visits),
	{
		name: "ignore-case", inputs: tables(gen.Users, gen.Logins), command: "datajoin --no-header -i",
		sql:    []string{"SELECT a.*, b.* EXCLUDE email FROM b JOIN a ON lower(a.email) = lower(b.email)"},
		polars: `a.join(b, on=pl.col("email").str.to_lowercase()).drop("email_right")`,
	},
	{
		name: "select", inputs: tables(gen.Accounts, gen.Survey), header: true,
		command: "datajoin --header -k customer --select name,city,q1,q23,q48",
		sql:     []string{"SELECT name, city, q1, q23, q48 FROM b JOIN a USING (customer)"},
		polars:  `a.join(b, on="customer").select("name", "city", "q1", "q23", "q48")`,
	},
	serially(inner("quoted", gen.QuotedCustomers, gen.Reviews), gen.Reviews),
	inner("gzip", gen.Customers, gen.Orders.Compressed(gen.Gzip)),
	inner("zstd", gen.Customers, gen.Orders.Compressed(gen.Zstd)),
	piped(inner("stdin", gen.Customers, gen.Orders)),
	inner("small-files", gen.Customers, gen.Orders.Split(1000)),
}

// The hierarchy has no cycle, so the first two queries may do without a guard
// against one.
var ancestorsSQL = []string{
	shortestRoutes("UNION ALL"),
	shortestRoutes("UNION"),
	`WITH RECURSIVE e AS MATERIALIZED (SELECT DISTINCT * FROM a),
	r(descendant, ancestor, generations) USING KEY (descendant, ancestor) AS (
		SELECT child, parent, 1 FROM e
		UNION ALL
		SELECT r.descendant, e.parent, r.generations + 1 FROM r JOIN e ON e.child = r.ancestor
		ANTI JOIN recurring.r known ON known.descendant = r.descendant AND known.ancestor = e.parent)
	FROM r`,
}

func shortestRoutes(union string) string {
	return `WITH RECURSIVE e AS MATERIALIZED (FROM a), r(descendant, ancestor, n) AS (
		SELECT child, parent, 1 FROM e ` + union + `
		SELECT r.descendant, e.parent, r.n + 1 FROM r JOIN e ON e.child = r.ancestor)
	SELECT descendant, ancestor, min(n) AS generations FROM r GROUP BY ALL`
}

// selfJoinSQL offers to parse the file twice, or once and keep it.
func selfJoinSQL(distinct string) []string {
	query := " (FROM a) SELECT " + distinct + "x.child AS grandchild, y.parent AS grandparent FROM e x JOIN e y ON x.parent = y.child"
	return []string{"WITH e AS NOT MATERIALIZED" + query, "WITH e AS MATERIALIZED" + query}
}

// inner makes the inner join of tables on the columns that the first two share.
func inner(name string, inputs ...gen.Table) shape {
	keys := slices.DeleteFunc(slices.Clone(inputs[0].Columns), func(column string) bool {
		return !slices.Contains(inputs[1].Columns, column)
	})
	list := strings.Join(keys, ", ")
	s := shape{name: name, inputs: inputs, command: "datajoin --no-header", polars: "a"}
	columns, joins := []string{"a.*"}, []string{alias(s.largest())}
	for i, input := range inputs {
		var numbers []string
		for _, key := range keys {
			numbers = append(numbers, strconv.Itoa(slices.Index(input.Columns, key)+1))
		}
		s.command += " -k " + strings.Join(numbers, ",")
		if i > 0 {
			columns = append(columns, fmt.Sprintf("%s.* EXCLUDE (%s)", alias(i), list))
			s.polars += fmt.Sprintf(".join(%s, on=%s)", alias(i), pythonList(keys))
		}
		if i != s.largest() {
			joins = append(joins, fmt.Sprintf("JOIN %s USING (%s)", alias(i), list))
		}
	}
	s.sql = []string{"SELECT " + strings.Join(columns, ", ") + " FROM " + strings.Join(joins, " ")}
	return s
}

func serially(s shape, input gen.Table) shape {
	s.serial = input.Name
	return s
}

func piped(s shape) shape {
	s.stdin = true
	return s
}

func tables(t ...gen.Table) []gen.Table { return t }

func alias(input int) string { return "abc"[input : input+1] }

// largest returns the number of the input with most rows; the last, if they tie.
func (s shape) largest() int {
	largest := 0
	for i, input := range s.inputs {
		if input.Rows >= s.inputs[largest].Rows {
			largest = i
		}
	}
	return largest
}

func (s shape) format() digest.Format { return digest.Format{Delimiter: s.inputs[0].Delimiter} }
