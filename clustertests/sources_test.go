package clustertests

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterSourcesOnHDFS(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		u.put("parts/part-00000", "k,p\n1,a\n2,b\n")
		u.put("parts/part-00001", "k,p\n3,c")
		u.put("parts/_SUCCESS", "not a row\n")
		u.put("hive/dt=2024%2F01/000000_0", "k,h\n1,x\n")
		u.put("hive/dt=2025/000000_0", "k,h\r\n2,y\r\n3,z\r\n")
		twice := u.put("twice.tsv", "\uFEFFk\tboss\tnote\n1\t2\t\n2\t3\t\n3\t1\t\n")
		args := []string{
			"-kk", u.hdfs.URL("parts"), "-kk", u.hdfs.URL("hive"), "-kk", u.put("packed.csv.gz", gzipped(t, "k,g\n1,i\n2,j\n3,k\n")),
			"-kk", u.put("mac.csv", "k,m\r1,q\r2,r\r3,s\r"), "-kk", twice, "-kboss", twice, "--output-delimiter=tab",
		}
		report := u.agrees(datajoin, args, io, "--strategy=repartition", "-Dmapreduce.job.maps=2")
		assert.EqualValues(t, 3, report.RowsWritten)
		assert.Contains(t, strings.Join(report.Notes, "\n"), "one mapper per file")
	})
}

func TestClusterLocalSources(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		u.stdin = "k,s\n1,a\n2,b\n"
		u.write("hive/dt=1/part-0", "k,h\n1,x\n")
		u.write("hive/dt=2/part-0", "k,h\n2,y\n")
		args := []string{"-kk", "-", "hive", u.write("packed.csv.gz", gzipped(t, "k,g\n1,i\n2,j\n")), u.write("wide.txt", utf16(t, "k\tw\r\n1\té\r\n2\tਊ\r\n")),
			u.write("titled.csv", "A title that is longer than a split,\nand a second line,\nk,n\n1,5\n2,6\n"), u.write("bytes.csv", "k,b\n1,\xff\x00\n2,\\\n")}
		assert.EqualValues(t, 2, u.agrees(datajoin, args, io, "--strategy=repartition", splitSize+"20").RowsWritten)
	})
}

func TestClusterUTF16OnHDFS(t *testing.T) {
	u := newUser(t)
	args := []string{"--strategy=repartition", u.put("wide.txt", utf16(t, table(50, "%d\tਊ"))), u.put("keys", table(50, "%d,x"))}
	assert.EqualValues(t, 50, u.agrees(datajoin, args, direct, splitSize+"300").RowsWritten)
	u.fails(u.hadoop(datajoin, append(args, pipes)...), "wide.txt", "convert it to UTF-8")
}

func TestClusterEmptySource(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		u.put("none/_SUCCESS", "")
		args := []string{"--header", u.put("a", "k,v\n1,a\n"), u.put("b", "k,w\n1,b\n"), u.hdfs.URL("none")}
		assert.Zero(t, u.agrees(datajoin, args, io).RowsWritten)
		assert.Zero(t, u.agrees(stjoin, args[3:], io).RowsWritten)
	})
}

func TestClusterOddNamesAndEarlierOutput(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		const odd, column = `a b,c%41 'd' "e" #[f]{g}$`, `it's 100% "k"`
		const header = `"it's 100% ""k""","x, y"` + "\n"
		u.put(odd+" dir/"+odd, header+"1,a\n2,b\n")
		left, right, out := u.hdfs.URL(odd+" dir"), u.put(odd+".csv", header+"1,c\n"), u.hdfs.URL(odd+" out")
		u.must(u.hadoop(datajoin, io, "--strategy=repartition", "-k", column, left, right, "-o", out))
		sameRows(t, u.must(u.local(datajoin, "-k", column, left, right)).stdout, u.merged(odd+" out"))

		assert.EqualValues(t, 1, u.agrees(datajoin, []string{"-k", column, out, u.write(odd, header+"1,d\n")}, io).RowsWritten)
		r := u.hadoop(datajoin, left, out)
		assert.Equal(t, 2, r.status)
		assert.Contains(t, r.stderr, "name the output with -o")
	})
}

func TestClusterLineBreaksInFields(t *testing.T) {
	u := newUser(t)
	args := []string{u.put("left", table(30, "%d,\"a\n2,b\r\n3,\rc\"")), u.put("right", table(9, "%d,x\ry")), "--strategy=repartition"}
	report := u.agrees(datajoin, args, direct, splitSize+"97")
	assert.EqualValues(t, 9, report.RowsWritten)
	assert.Empty(t, report.Notes, "every cut was moved to the start of a row")
	u.fails(u.hadoop(datajoin, append(args, pipes, splitSize+"300")...), "/left", "direct I/O")
}

func TestClusterPipesRefuseALoneCR(t *testing.T) {
	u := newUser(t)
	u.fails(u.hadoop(datajoin, pipes, "--strategy=repartition", u.put("left", "0,z\n1,a\r2\n"), u.put("right", "1,x\n2,y\n")), "carriage return", "direct I/O")
}

func TestClusterCutInsideQuotesRerunsOnWholeFiles(t *testing.T) {
	u := newUser(t)
	// The opening shows no quote, and the field's lines look like rows.
	left := u.put("left", table(12_000, "%d,plain")+"7,\""+table(12_000, "%d,quoted")+"\"\n")
	report := u.agrees(datajoin, []string{left, u.put("right", "7,x\n")}, direct, splitSize+"100000")
	assert.EqualValues(t, 2, report.RowsWritten)
	assert.Contains(t, report.Notes, "a file could not be cut into ranges, so each had one mapper")
}

func TestClusterOtherSchemeGoesThroughHadoop(t *testing.T) {
	u := newUser(t)
	dir := u.nodeDir()
	// On YARN the tasks run as another user, and the launcher must be able to move what they write.
	u.node.Shell(t, "cd "+dir+"; mkdir in; printf 'a b\\nb c\\n' >'in/a b'; chmod -R a+rwX .")
	u.env = append(u.env, "HADOOP_NAMENODE=") // the launcher is asked for the file system
	u.must(u.hadoop(stjoin, "file://"+dir+"/in", "-o", "file://"+dir+"/out", "--report=report.json"))
	assert.Equal(t, "pipes", u.report().IO)
	assert.Equal(t, "in\nout\ngrandchild\tgrandparent\na\tc\n", u.node.Shell(t, "cd "+dir+"; ls -A; cat out/part-*"))
}

func TestClusterCompressedOutput(t *testing.T) {
	u := newUser(t)
	args := append(define("mapreduce.output.fileoutputformat.compress=true", "mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec"),
		u.write("family.txt", readFile(t, "../testdata/family.txt")), "-o", u.hdfs.URL("out"))
	u.fails(u.hadoop(stjoin, append(args, direct)...), "the output is to be compressed")
	u.must(u.hadoop(stjoin, args...))
	r, err := gzip.NewReader(strings.NewReader(u.cat("out/part-00000.gz")))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	sameRows(t, familyPairs, string(text))
}

func TestClusterLocalRunsUseHDFS(t *testing.T) {
	u := newUser(t)
	family := readFile(t, "../testdata/family.txt")
	in := u.put("in/family.txt", family)
	u.must(u.local(stjoin, u.hdfs.URL("in"), "-o", "hdfs:///user/"+u.name+"/pairs"))
	sameRows(t, familyPairs, u.cat("pairs"))

	u.must(u.local(datajoin, u.put("a.csv", "1,a\n"), u.write("b.csv", "1,b\n"), "-o", u.hdfs.URL("pairs")))
	assert.Equal(t, "1,a,b\n", u.cat("pairs"))

	for _, output := range []string{in, "hdfs:///user/" + u.name + "/in/../in/family.txt", "hdfs://127.0.0.1:8020/user/" + u.name + "/in"} {
		for _, r := range []run{u.local(stjoin, in, "-o", output), u.local(datajoin, in, in, "-o", output), u.hadoop(stjoin, in, "--force", "-o", output)} {
			assert.Equal(t, 2, r.status)
			assert.Contains(t, r.stderr, "would replace the input")
		}
	}
	assert.Equal(t, family, u.cat("in/family.txt"))
}
