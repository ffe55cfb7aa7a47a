package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"streamjoin/bench/internal/measure"
)

// A peer is another program that can do the jobs. Peers read every column as
// text, since we change no value, and are free to reorder rows.
type peer struct {
	name        string
	program     string
	versionArgs string
	scripts     func(program string, j job) []string // alternatives, of which the fastest counts
	timesItself bool                                 // whether it prints its seconds, without start-up
	version     string
}

func knownPeers(duckdb, python string) []peer {
	return []peer{
		{name: "DuckDB", program: duckdb, versionArgs: "--version", scripts: duckDBScripts},
		{
			name: "Polars", program: python, versionArgs: `-c 'import polars; print(polars.__version__)'`,
			scripts: polarsScripts, timesItself: true,
		},
	}
}

func (p *peer) findVersion(ctx context.Context) error {
	result, err := measure.Run(ctx, shellescape.Quote(p.program)+" "+p.versionArgs)
	if err != nil {
		return fmt.Errorf("cannot run %s: %w\nInstall the peers with\n"+
			"  micromamba create -n peers -c conda-forge duckdb-cli polars && micromamba activate peers\n"+
			"or name them with --duckdb and --python, or choose others with --peers", p.name, err)
	}
	p.version, _, _ = strings.Cut(strings.TrimPrefix(result.Stdout, "v"), " ")
	return nil
}

func duckDBScripts(program string, j job) []string {
	var views, scripts []string
	for i, input := range j.inputs {
		views = append(views, fmt.Sprintf(`%s AS NOT MATERIALIZED (FROM read_csv(%s, auto_detect = %t, parallel = %t, header = %t, `+
			`delim = '%c', quote = '"', escape = '"', new_line = '\n', columns = {%s: 'VARCHAR'}))`,
			alias(i), sqlString(j.glob(i)), j.sniff, input.Name != j.serial, input.Header, input.Delimiter, strings.Join(input.Columns, ": 'VARCHAR', ")))
	}
	for _, query := range j.sql {
		sql := fmt.Sprintf("SET preserve_insertion_order = false; SET temp_directory = %s; "+
			"COPY (WITH %s FROM (%s)) TO %s (FORMAT csv, HEADER %t, DELIMITER '%c')",
			sqlString(j.output+".spill"), strings.Join(views, ", "), query, sqlString(j.output), j.header, j.format().Delimiter)
		scripts = append(scripts, j.feed(shellescape.QuoteCommand([]string{program, "-init", "/dev/null", "-c", sql})))
	}
	return scripts
}

func sqlString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

//go:embed polars_peer.py
var polarsPrelude string

func polarsScripts(program string, j job) []string {
	var scripts []string
	for _, engine := range []string{"streaming", "in-memory"} {
		lines := []string{polarsPrelude, fmt.Sprintf("pl.Config.set_engine_affinity(%q)", engine)}
		for i, input := range j.inputs {
			lines = append(lines, fmt.Sprintf("%s = scan(%q, %s, %q, header=%s)",
				alias(i), j.glob(i), pythonList(input.Columns), input.Delimiter, pythonBool(input.Header)))
		}
		lines = append(lines, fmt.Sprintf("sink(%s, %q, %q, header=%s, engine=%q)",
			j.polars, j.output, j.format().Delimiter, pythonBool(j.header), engine))
		scripts = append(scripts, j.feed(shellescape.QuoteCommand([]string{program, "-c", strings.Join(lines, "\n")})))
	}
	return scripts
}

func pythonList(names []string) string { return `["` + strings.Join(names, `", "`) + `"]` }

func pythonBool(b bool) string {
	if b {
		return "True"
	}
	return "False"
}
