package clustertests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

var kinds = []string{"--left", "--right", "--full", "--semi", "--anti", "--min-sources=2"}

type airportSource struct{ file, key, number string }

type airportJoin struct {
	sources []airportSource
	kind    string
	rows    int
}

var (
	byAirport = []airportSource{{"runways.csv", "airport_ident", "3"}, {"airport-frequencies.csv", "airport_ident", "3"}, {"navaids.csv", "associated_airport", "20"}}
	byCountry = []airportSource{{"countries.csv", "code", "2"}, {"regions.csv", "iso_country", "6"}, {"navaids.csv", "iso_country", "10"}}

	airportJoins = map[string]airportJoin{
		"frequencies":     {byAirport[:2], "", 49403},
		"navaids":         {byAirport, "", 52453},
		"neither":         {byAirport, "--anti", 31900},
		"regions":         {byCountry[:2], "", 3987},
		"country navaids": {byCountry, "", 369233},
	}
)

func (j airportJoin) args(t *testing.T) []string {
	args := strings.Fields(j.kind)
	for _, s := range j.sources {
		args = append(args, "-k", s.key, clustertest.Data(t, "ourairports/"+s.file))
	}
	return args
}

func TestClusterOurAirports(t *testing.T) {
	t.Parallel()
	for name, c := range airportJoins {
		t.Run(name, func(t *testing.T) {
			strategy := "--strategy=repartition"
			if len(c.sources) == 2 {
				strategy = "--strategy=auto"
			}
			eachIO(t, func(t *testing.T, u *user, io string) {
				assert.EqualValues(t, c.rows, u.agrees(datajoin, c.args(t), io, strategy, splitSize+"2000000").RowsWritten)
			})
		})
	}
}

func TestClusterWordNet(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		nouns := clustertest.Data(t, "wordnet/nouns.tsv")
		assert.EqualValues(t, 87527, u.agrees(stjoin, []string{nouns, "--distinct"}, io).RowsWritten)
		assert.EqualValues(t, 87818, u.onYARN().agrees(stjoin, []string{nouns}, io, splitSize+"1000000").RowsWritten)
	})
}

func TestClusterWordNetAncestors(t *testing.T) {
	u := newUser(t)
	report := u.agrees(stjoin, []string{clustertest.Data(t, "wordnet/nouns.tsv"), "--ancestors"}, direct)
	assert.EqualValues(t, 743241, report.RowsWritten)
	assert.Empty(t, report.Cycles)
}

func TestClusterWordNetDepth(t *testing.T) {
	u := newUser(t)
	assert.Positive(t, u.agrees(stjoin, []string{clustertest.Data(t, "wordnet/nouns.tsv"), "--depth=3"}, pipes).RowsWritten)
}

func TestClusterCycleIsNamed(t *testing.T) {
	u := newUser(t)
	report := u.agrees(stjoin, []string{u.write("loop.csv", "a,b\nb,a\nkid,a\n"), "--ancestors"}, pipes)
	assert.EqualValues(t, 4, report.RowsWritten)
	assert.NotEmpty(t, report.Cycles)
	assert.Subset(t, []string{"a", "b"}, report.Cycles)
}

func TestClusterKinds(t *testing.T) {
	t.Parallel()
	for _, kind := range append([]string{""}, kinds...) {
		for _, strategy := range []string{"repartition", "broadcast"} {
			if strategy == "broadcast" && kind == "--min-sources=2" {
				continue // like --full, it falls back
			}
			t.Run(cmp.Or(kind, "inner")+" "+strategy, func(t *testing.T) {
				eachIO(t, func(t *testing.T, u *user, io string) {
					args := append(u.threeTables(), strings.Fields("-k k --fill=? "+kind)...)
					report := u.agrees(datajoin, args, io, "--strategy="+strategy, splitSize+"400")
					assert.Positive(t, report.RowsWritten)
					assert.Equal(t, strategy == "broadcast" && kind != "--full", report.Strategy == "broadcast")
				})
			})
		}
	}
}

func TestClusterSkew(t *testing.T) {
	eachIO(t, func(t *testing.T, u *user, io string) {
		var left strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&left, "hot,%[1]d\n%[1]d,cold\n", i)
		}
		args := []string{"--full", u.put("left", left.String()), u.put("right", "hot,x\nlonely,y\n"+table(19_000, "%d,z"))}
		if io == pipes {
			args = append(args, u.put("third", "0,t\n")) // it lacks the hot key, whose rows are then unmatched in it
		}
		want, wantRows := u.must(u.local(datajoin, append(args, "--report=report.json")...)), u.report()
		r := u.must(u.hadoop(datajoin, append(args, io, "--reducers=8", "--report=report.json", "-o", u.hdfs.URL("out"))...))
		assert.Contains(t, r.stderr, `hot keys were spread over all reducers: "hot"`)
		sameRows(t, want.stdout, u.merged("out"))
		for i, source := range u.report().Sources {
			assert.Equal(t, wantRows.Sources[i].Matched, source.Matched)
			assert.Equal(t, wantRows.Sources[i].Unmatched, source.Unmatched)
		}
		var written []int
		for _, part := range u.parts("out") {
			written = append(written, len(rows(part)))
		}
		require.Len(t, written, 8)
		assert.LessOrEqual(t, float64(slices.Max(written)), 1.5*float64(wantRows.RowsWritten)/8)
	})
}
