package command

import (
	"strings"

	"streamjoin/join"
)

// help returns the opening of a command's help. An empty task is the whole job.
func help(program join.Program, task string) string {
	switch {
	case program.Self:
		return selfJoinHelp[task]
	case program.Hooks == nil:
		return dataJoinHelp[task]
	}
	return strings.ReplaceAll(customHelp[task], "NAME", program.Name)
}

const combinerHelp = `

Merges neighbouring plain shuffle lines of one key into fewer, shorter lines.
Packed lines pass through. Running it any number of times changes no result.`

var selfJoinHelp = map[string]string{
	"": `Examples:
  stjoin family.txt
  stjoin --child id --parent mother,father --null NA pedigree.csv -o pairs.csv
  stjoin --ancestors family.txt
  stjoin --hadoop family.txt -o hdfs:///user/me/out

Joins a table of child and parent rows with itself, and writes every grandchild
with each of their grandparents. A FILE is a file, a quoted glob, a directory,
an hdfs:// URL, or - for standard input.`,
	"map": `Examples:
  cat family.txt | stjoin-map | sort | stjoin-reduce
  hadoop jar hadoop-streaming.jar -input in -output out -mapper stjoin-map -reducer stjoin-reduce

Writes each child and parent row twice: keyed by its parent with tag 1, and
keyed by its child with tag 2.`,
	"combine": `Examples:
  cat family.txt | stjoin-map | sort | stjoin-combine | stjoin-reduce` + combinerHelp,
	"reduce": `Examples:
  cat family.txt | stjoin-map | sort | stjoin-reduce
  hadoop jar hadoop-streaming.jar -input in -output out -mapper stjoin-map -reducer stjoin-reduce

Crosses each person's children with their parents. In a pipe, the lines may come
in any order.`,
}

var dataJoinHelp = map[string]string{
	"": `Examples:
  datajoin customers.csv orders.csv
  datajoin --left -k id -k customer customers.csv orders/ -o result.csv
  datajoin --anti -i subscribers.csv bounced.txt
  datajoin --hadoop hdfs:///data/customers hdfs:///data/orders -o hdfs:///user/me/out

Joins two or more tables on a key. A row of the result is the first source's row
whole, then each later source's without its key. A SOURCE is a file, a quoted
glob, a directory of parts, an hdfs:// URL, or - for standard input.`,
	"map": `Examples:
  datajoin-map customers.csv orders.csv | sort | datajoin-reduce
  { datajoin-map --source 1 <customers.csv; datajoin-map --source 2 <orders.csv; } | datajoin-reduce
  hadoop jar hadoop-streaming.jar -input customers -input orders -output out -mapper datajoin-map -reducer datajoin-reduce

Writes each row under its key, tagged with its source. Under Hadoop each -input
is a source, or else each file of the only one.`,
	"combine": `Examples:
  datajoin-map customers.csv orders.csv | sort | datajoin-combine | datajoin-reduce` + combinerHelp,
	"reduce": `Examples:
  datajoin-map customers.csv orders.csv | sort | datajoin-reduce --left --format table
  hadoop jar hadoop-streaming.jar -input customers -input orders -output out -mapper datajoin-map -reducer datajoin-reduce

Crosses the sources' rows of each key. In a pipe, the lines may come in any order.`,
}

var customHelp = map[string]string{
	"": `Examples:
  NAME a.csv b.csv -o result.txt
  NAME --hadoop a.csv b.csv -o hdfs:///user/me/out
  NAME map a.csv b.csv | sort | NAME reduce

Joins the lines of its sources by this program's own rules. A SOURCE is a file,
a quoted glob, a directory, an hdfs:// URL, or - for standard input.`,
	"map": `Examples:
  NAME map a.csv b.csv | sort | NAME reduce

Writes each record under its key, tagged with its source.`,
	"combine": `Examples:
  NAME map a.csv b.csv | sort | NAME combine | NAME reduce` + combinerHelp,
	"reduce": `Examples:
  hadoop jar hadoop-streaming.jar -files NAME -input in -output out -mapper 'NAME map' -reducer 'NAME reduce'

Crosses the sources' records of each key.`,
}
