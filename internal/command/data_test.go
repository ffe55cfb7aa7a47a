package command_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

// dataShell returns a shell whose folder links to the files of a public data set.
func dataShell(t *testing.T, set string) shell {
	t.Helper()
	dir := clustertest.Data(t, set)
	s := newShell(t)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		require.NoError(t, os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(s.dir, entry.Name())))
	}
	return s
}

func (s shell) table(line string) [][]string {
	s.Helper()
	text, _ := s.run(0, line)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(s, err)
	return rows
}

func TestWordNet(t *testing.T) {
	s := dataShell(t, "wordnet")
	count := func(text string) int { return strings.Count(text, "\n") - 1 }
	whole, _ := s.run(0, "stjoin nouns.tsv")
	assert.Equal(t, 87_818, count(whole))
	piped, _ := s.run(0, "cat nouns.tsv | stjoin-map | sort | stjoin-reduce")
	sameRows(t, whole, piped)
	distinct, _ := s.run(0, "stjoin --distinct nouns.tsv")
	assert.Equal(t, 87_527, count(distinct))
	ancestors, _ := s.run(0, "stjoin --ancestors nouns.tsv")
	assert.Equal(t, 743_241, count(ancestors))
	assert.Positive(t, strings.Count(ancestors, "\t18\n"))
	assert.Zero(t, strings.Count(ancestors, "\t19\n"))
}

const (
	airports  = "-k airport_ident -k airport_ident -k associated_airport runways.csv airport-frequencies.csv navaids.csv"
	countries = "-k code -k iso_country countries.csv regions.csv"
)

func TestOurAirports(t *testing.T) {
	s := dataShell(t, "ourairports")
	for arguments, want := range map[string]int{
		"-k airport_ident runways.csv airport-frequencies.csv": 49_403,
		airports:             52_453,
		"--anti " + airports: 31_900,
		countries:            3_987,
		countries + " -k iso_country navaids.csv": 369_233,
	} {
		rows, report := s.run(0, "datajoin --select 1 --output-header none --report report.json "+arguments)
		assert.Equal(t, want, strings.Count(rows, "\n"), report)
		text, _ := s.run(0, "cat report.json")
		var account struct {
			Written int `json:"rows_written"`
			Sources []struct {
				Read, Matched, Unmatched, Rejected int
				EmptyKey                           int `json:"empty_key"`
			}
		}
		require.NoError(t, json.Unmarshal([]byte(text), &account))
		assert.Equal(t, want, account.Written)
		for _, source := range account.Sources {
			assert.Equal(t, source.Read, source.Matched+source.Unmatched+source.EmptyKey+source.Rejected, report)
		}
	}
	assert.Contains(t, s.table("datajoin --select countries.code,countries.name "+countries), []string{"NA", "Namibia"})
	_, report := s.run(0, "datajoin countries.csv regions.csv")
	assert.Contains(t, report, "try -k code -k iso_country")
}

func TestKindsAgreeWithDuckDB(t *testing.T) {
	const (
		tables = `WITH a AS (FROM read_csv('runways.csv', all_varchar = true)),
			b AS (FROM read_csv('airport-frequencies.csv', all_varchar = true)),
			c AS (FROM read_csv('navaids.csv', all_varchar = true)) `
		ab, ac, cb = "a.airport_ident = b.airport_ident", "a.airport_ident = c.associated_airport", "c.associated_airport = b.airport_ident"
		columns    = `SELECT a.* REPLACE (coalesce(a.airport_ident, b.airport_ident, c.associated_airport) AS airport_ident),
			b.* EXCLUDE (airport_ident), c.* EXCLUDE (associated_airport) `
		full = columns + "FROM a FULL JOIN b ON " + ab + " FULL JOIN c ON coalesce(a.airport_ident, b.airport_ident) = c.associated_airport"
	)
	for kind, query := range map[string]string{
		"":                columns + "FROM a JOIN b ON " + ab + " JOIN c ON " + ac,
		"--left":          columns + "FROM a LEFT JOIN b ON " + ab + " LEFT JOIN c ON " + ac,
		"--right":         columns + "FROM c LEFT JOIN a ON " + ac + " LEFT JOIN b ON " + cb,
		"--full":          full,
		"--min-sources=2": full + " WHERE (a.id IS NOT NULL)::INT + (b.id IS NOT NULL)::INT + (c.id IS NOT NULL)::INT >= 2",
		"--semi":          "FROM a SEMI JOIN b ON " + ab + " SEMI JOIN c ON " + ac,
		"--anti":          "FROM a ANTI JOIN b ON " + ab + " ANTI JOIN c ON " + ac,
	} {
		t.Run("datajoin"+kind, func(t *testing.T) {
			if _, err := exec.LookPath("duckdb"); err != nil {
				t.Skip("duckdb is not on the PATH")
			}
			s := dataShell(t, "ourairports")
			// DuckDB reads both results, since the two quote different fields.
			s.run(0, fmt.Sprintf("datajoin %s %s -o ours.csv", kind, airports))
			s.write("query.sql", []byte("CREATE TABLE theirs AS "+tables+query+`;
				CREATE TABLE ours AS FROM read_csv('ours.csv', all_varchar = true, header = true, delim = ',', quote = '"', escape = '"');
				SELECT (SELECT count(*) > 0 FROM ours), (SELECT count(*) FROM ours) - (SELECT count(*) FROM theirs),
					(SELECT count(*) FROM (FROM ours EXCEPT ALL FROM theirs));`))
			assert.Equal(t, [][]string{{"true", "0", "0"}}, s.table("duckdb -bail -csv -noheader <query.sql"), "any rows, rows too many, wrong rows")
		})
	}
}

func TestCSVSpectrum(t *testing.T) {
	s := dataShell(t, "csv-spectrum")
	files, err := filepath.Glob(filepath.Join(s.dir, "csvs", "*.csv"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".csv")
		text, err := os.ReadFile(filepath.Join(s.dir, "json", name+".json"))
		require.NoError(t, err)
		var want, got []map[string]string
		require.NoError(t, json.Unmarshal(text, &want))
		// Every row is in no empty list. A CR is hidden from encoding/csv, which would drop it.
		rows := s.table(fmt.Sprintf(`datajoin --header --anti csvs/%s.csv /dev/null | tr '\r' '\001'`, name))
		require.NotEmpty(t, rows, name)
		for _, row := range rows[1:] {
			cells := map[string]string{}
			for i, column := range rows[0] {
				cells[column] = strings.ReplaceAll(row[i], "\x01", "\r")
			}
			got = append(got, cells)
		}
		assert.Equal(t, want, got, name)
	}
}
