package command_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These joins are several times their budget, which is small to keep them quick.
const manyRows = 150_000

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

// sameRows does not print the rows, which are too many to read.
func sameRows(t *testing.T, want, got string) {
	t.Helper()
	wanted, found := sortedLines(want), sortedLines(got)
	for i := range min(len(wanted), len(found)) {
		if wanted[i] != found[i] {
			require.Equal(t, wanted[i], found[i], "sorted row %d", i)
		}
	}
	require.Zero(t, len(found)-len(wanted), "rows more than wanted")
}

func TestHotKey(t *testing.T) {
	s := newShell(t)
	s.write("L", numbered(manyRows, "h,%d"))
	s.write("R", []byte("h,x\n"))
	for line, row := range map[string]string{"L R": "h,%d,x", "--strategy repartition R L": "h,x,%d", "--semi L L": "h,%d"} {
		rows, report := s.run(0, "datajoin --memory 1MB "+line)
		sameRows(t, string(numbered(manyRows, row)), rows)
		assert.Contains(t, report, `hottest keys: "h"`)
	}
	s.holdsOnly("L", "R")
}

func TestSpilling(t *testing.T) {
	s := newShell(t)
	var shuffled []byte
	for _, key := range rand.New(rand.NewPCG(1, 2)).Perm(manyRows) {
		shuffled = fmt.Appendf(shuffled, "%d,right-hand %[1]d\n", key)
	}
	s.write("L", numbered(manyRows, "%d,left-hand %[1]d"))
	s.write("R", shuffled)
	const job = "datajoin --memory 2MB --threads 2 L R"
	rows, report := s.run(0, job)
	sameRows(t, string(numbered(manyRows, "%d,left-hand %[1]d,right-hand %[1]d")), rows)
	assert.Contains(t, report, "spilled")
	again, _ := s.run(0, job)
	assert.Zero(t, strings.Compare(rows, again), "a local run repeats byte for byte")
	piped, _ := s.run(0, "datajoin-map L R | datajoin-reduce --memory 2MB --format table")
	sameRows(t, rows, piped)
	s.holdsOnly("L", "R")
}

func TestRunawayJoin(t *testing.T) {
	s := newShell(t)
	s.write("L", numbered(100_000, "h,%d"))
	plan, _ := s.run(0, "datajoin --dry-run L L")
	assert.Contains(t, plan, "10,000,000,000 rows would be written")
	assert.Contains(t, plan, `hottest keys: "h"`)
	_, stderr := s.run(1, "datajoin --max-rows 1000 L L -o out")
	assert.Regexp(t, `--max-rows stopped the join.*"h"`, stderr)
	s.holdsOnly("L")
}

func TestEarliestBadRowIsNamed(t *testing.T) {
	s := newShell(t)
	good := numbered(manyRows, "%d,text that spreads rows over chunks")
	s.write("L", slices.Concat(good, []byte("short\n"), numbered(manyRows, "%d,one,too many")))
	_, stderr := s.run(1, "stjoin --threads 4 L")
	assert.Contains(t, stderr, fmt.Sprintf("L:%d: wrong number of fields: 1,", manyRows+1))
}

func TestCombinerShortensTheShuffle(t *testing.T) {
	s := newShell(t)
	s.write("L", numbered(1000, "customer-0001,%d"))
	plain, _ := s.run(0, "datajoin-map L L | sort")
	combined, _ := s.run(0, "datajoin-map L L | sort | datajoin-combine")
	assert.Less(t, len(combined), len(plain)*2/3)
}
