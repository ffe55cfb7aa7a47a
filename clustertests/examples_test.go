package clustertests

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterExamples(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		program string
		files   []string
		want    string
	}{
		{classic, []string{"../testdata/customers.csv", "../testdata/orders.csv"},
			"1,Ann,555-01,B,88.25\n2,Bob,555-02,C,32.00\n3,Cy,555-03,A,12.95\n3,Cy,555-03,D,25.02\n"},
		{events, []string{"../examples/events/testdata/log.jsonl", "../examples/events/testdata/users.csv"},
			`{"email":"ann@example.com","amount":12.50,"name":"Lee, Ann"}` + "\n" + `{"email":"cy@example.com","amount":3}` + "\n"},
	} {
		name := filepath.Base(c.program)
		t.Run(name, func(t *testing.T) {
			u := newUser(t).onYARN()
			var in []string
			for _, file := range c.files {
				in = append(in, u.put("in/"+filepath.Base(file), readFile(t, file)))
			}
			sameRows(t, c.want, u.must(u.hadoop(c.program, in...)).stdout)

			r := u.must(u.bare("-files", u.ship(c.program), "-D", "stream.reduce.output=keyonlytext", "-input", "in",
				"-mapper", name+" map", "-reducer", name+" reduce --format table"))
			sameRows(t, c.want, u.merged("out"))
			assert.Positive(t, r.counter("packed lines"))
		})
	}
}

func TestClusterClassicAgreesWithTheDataJoinLibrary(t *testing.T) {
	u := newUser(t)
	random := rand.New(rand.NewPCG(1, 2))
	var in []string
	for _, name := range []string{"a", "b"} {
		var text strings.Builder
		for i := range 2000 { // about 3 rows a key, far below the 100 at which the library hangs
			fmt.Fprintf(&text, "%x,%s%d,é %d\n", random.IntN(700), name, i, random.IntN(10))
		}
		in = append(in, u.put(name, text.String()))
	}
	install, err := filepath.Abs("../bench/java/install")
	require.NoError(t, err)
	jar := u.nodeDir() + "/jobs.jar"
	u.must(u.try(install, jar))
	u.must(u.try(u.node.Launcher, append(append([]string{"jar", jar, "ClassicDataJoin"}, u.framework()...), in[0], in[1], "java")...))
	require.Greater(t, len(rows(u.merged("java"))), 4000)
	sameRows(t, u.merged("java"), u.must(u.hadoop(classic, append(in, "--format=keyed")...)).stdout)
}
