package clustertests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

var dataJoinTasks = []string{"-mapper", "datajoin-map", "-reducer", "datajoin-reduce"}

func TestClusterBareLineWordForWord(t *testing.T) {
	u := newUser(t).onYARN()
	u.put("in/family.txt", readFile(t, "../testdata/family.txt"))
	r := u.must(u.try(u.node.Launcher, strings.Fields("jar hadoop-streaming.jar -input in -output out -mapper stjoin-map -reducer stjoin-reduce")...))
	u.yarnJob(r.stderr)
	sameRows(t, familyPairs, u.merged("out"))
}

func TestClusterBareWordNet(t *testing.T) {
	t.Parallel()
	for _, wire := range []string{"packed", "plain"} {
		t.Run(wire, func(t *testing.T) {
			u, nouns := newUser(t), clustertest.Data(t, "wordnet/nouns.tsv")
			args := []string{"-mapper", "stjoin-map --wire plain"}
			if wire == "packed" {
				args = []string{"-files", u.onYARN().ship("./cmd/stjoin-map") + "," + u.ship("./cmd/stjoin-reduce"), "-mapper", "stjoin-map"}
			}
			r := u.must(u.bare(append(args, "-numReduceTasks", "3", "-input", u.put("in", readFile(t, nouns)),
				"-combiner", "stjoin-combine", "-reducer", "stjoin-reduce")...))
			sameRows(t, u.must(u.local(stjoin, nouns)).stdout, u.merged("out"))
			assert.Len(t, u.parts("out"), 3)
			assert.Equal(t, "grandchild\tgrandparent\n", rows(u.parts("out")[0])[0])
			assert.Equal(t, 87818, r.counter("rows written"))
			assert.Positive(t, r.counter(wire+" lines"))
			if wire == "packed" {
				assert.Zero(t, r.counter("plain lines"))
				assert.Less(t, r.counter("Map output records"), r.counter("rows read")/10)
			} else {
				assert.Less(t, r.counter("Combine output records"), r.counter("Combine input records")*2/3)
			}
		})
	}
}

func TestClusterBareSeparatorAndOneDirectory(t *testing.T) {
	u := newUser(t)
	u.put("in/customers.csv", readFile(t, "../testdata/customers.csv"))
	u.put("in/orders.csv", readFile(t, "../testdata/orders.csv"))
	u.must(u.bare(append([]string{"-D", "mapred.textoutputformat.separator==", "-input", "in", "-combiner", "datajoin-combine"}, dataJoinTasks...)...))
	sameRows(t, "1=1,Ann,555-01,B,88.25\n2=2,Bob,555-02,C,32.00\n3=3,Cy,555-03,A,12.95\n3=3,Cy,555-03,D,25.02\n", u.merged("out"))
}

func TestClusterBareOurAirports(t *testing.T) {
	t.Parallel()
	for name, c := range airportJoins {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			args, mapper := define("stream.reduce.output=keyonlytext"), "datajoin-map --header"
			for _, s := range c.sources {
				args = append(args, "-input", u.put(s.file, readFile(t, clustertest.Data(t, "ourairports/"+s.file))))
				mapper += " -k " + s.number
			}
			r := u.must(u.bare(append(args, "-mapper", mapper, "-reducer", "datajoin-reduce --format table "+c.kind)...))
			assert.Equal(t, c.rows, r.counter("rows written"))
			sameRows(t, u.must(u.local(datajoin, c.args(t)...)).stdout, u.merged("out"))
		})
	}
}

func TestClusterBareKindsAndHeaders(t *testing.T) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			u := newUser(t)
			in := u.threeTables()
			args := define("stream.reduce.output=keyonlytext")
			if kind == "--full" {
				args = append(args, define("mapreduce.job.reduces=3", "mapreduce.job.maps=5")...)
			}
			u.must(u.bare(append(args, "-input", in[0], "-input", in[1], "-input", in[2],
				"-mapper", "datajoin-map --header", "-reducer", "datajoin-reduce --format table --fill=? "+kind)...))
			want := u.must(u.local(datajoin, append(in, "--header", "--fill=?", kind)...)).stdout
			sameRows(t, want, u.merged("out"))
			assert.Equal(t, rows(want)[0], rows(u.parts("out")[0])[0])
		})
	}
}

func TestClusterBareEmptySourceEmptiesAnInnerJoin(t *testing.T) {
	u := newUser(t)
	u.put("none/_SUCCESS", "")
	r := u.must(u.bare(append([]string{"-input", u.put("a", "1,a\n"), "-input", u.put("b", "1,b\n"), "-input", "none"}, dataJoinTasks...)...))
	assert.Equal(t, 1, r.counter("source 2 rows unmatched"))
	assert.Empty(t, u.merged("out"))
}

func TestClusterBareRefusals(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options     []string
		left, flags string
		want        string
	}{
		"key fields":   {options: define("stream.num.map.output.key.fields=2"), want: "the job sets stream.num.map.output.key.fields"},
		"partitioner":  {options: []string{"-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"}, want: "partitioner.class"},
		"input format": {options: []string{"-inputformat", "org.apache.hadoop.mapred.lib.CombineTextInputFormat"}, want: "input.format.class"},
		"read twice":   {options: []string{"-input", "l*"}, want: "is in two inputs"},
		"table":        {flags: " --format table", want: "stream.reduce.output=keyonlytext"},
		"line break":   {left: "2,\"a\n3,b\"\n", want: "run the whole job with --hadoop"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			r := u.bare(slices.Concat(c.options, []string{"-input", u.put("left", "1,a\n"+c.left), "-input", u.put("right", "1,x\n3,y\n"),
				"-mapper", "datajoin-map", "-reducer", "datajoin-reduce" + c.flags})...)
			require.NotZero(t, r.status, r.stderr)
			assert.Contains(t, u.logs(r), c.want)
		})
	}
}

func TestClusterStatusLinesKeepASlowReducerAlive(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"slow", "silent"} {
		t.Run(fault, func(t *testing.T) {
			u := newUser(t).onYARN()
			// In an uber job no JVM's start counts against the timeout, as it would on a busy machine.
			args := define("fault="+fault, "mapreduce.task.timeout=5000", "mapreduce.task.timeout.check-interval-ms=500", "mapreduce.job.maps=1")
			// Each of these rows takes the reducer a millisecond, and none gives a result.
			r := u.bare(append(args, "-files", u.ship(faulty), "-input", u.put("a", table(8000, "%d,a")), "-input", u.put("b", "x,b\n"),
				"-mapper", "faulty map", "-reducer", "faulty reduce")...)
			if fault == "slow" {
				assert.Equal(t, 8000, u.must(r).counter("source 1 rows unmatched"))
			} else {
				assert.NotZero(t, r.status)
				assert.Regexp(t, `_r_000000_0.*task timeout set: 5s, taskTimedOut: true`, u.logs(r))
			}
		})
	}
}
