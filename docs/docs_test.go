// Package docs has no code. Its tests run the commands and programs that the manual shows.
package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamjoin/internal/clustertest"
)

var (
	consolePattern = regexp.MustCompile("(?ms)^(<!-- on the Docker node -->\n)?```console\n(.*?)^```$")
	programPattern = regexp.MustCompile("(?ms)^```go\n(package main\n.*?)^```\n\n```output\n(.*?)^```$")
	linkPattern    = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
)

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob("*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, name := range append(names, "../README.md", "../bench/README.md") {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	return texts
}

type example struct{ command, output string }

func examples(page string, onCluster bool) (all []example) {
	for _, block := range consolePattern.FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			if command, output, _ := strings.Cut(text, "\n"); (block[1] != "") == onCluster {
				all = append(all, example{command, strings.TrimSuffix(output, "\n")})
			}
		}
	}
	return all
}

// install builds every executable, and returns an environment that has them.
func install(t *testing.T) []string {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-o", bin, "./cmd/...", "./examples/...")
	build.Dir, build.Env = "..", append(os.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return append(build.Env, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

// run runs a page's examples in one shell, and returns the output of each.
func run(t *testing.T, dir string, env []string, all []example, redirect string) []string {
	const end = "\n-- end --\n"
	var script strings.Builder
	for _, e := range all {
		if file, ok := strings.CutPrefix(e.command, "cat "); ok && !strings.Contains(file, " ") {
			fmt.Fprintf(&script, "[ -e %s ] || cat >%[1]s <<'END'\n%s\nEND\n", file, e.output)
		}
		fmt.Fprintf(&script, "{ %s; } %s </dev/null || exit\nprintf -- %q\n", e.command, redirect, end)
	}
	var stderr strings.Builder
	shell := exec.Command("bash", "-c", script.String())
	shell.Dir, shell.Env, shell.Stderr = dir, env, &stderr
	out, err := shell.Output()
	require.NoError(t, err, "%s%s", out, &stderr)
	outputs := strings.Split(string(out), end)
	for i := range outputs {
		outputs[i] = strings.TrimSuffix(outputs[i], "\n")
	}
	return outputs
}

func TestCommandsGiveTheOutputShown(t *testing.T) {
	env := install(t)
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	for name, page := range pages(t) {
		all, dir := examples(page, false), root
		if name != "../README.md" { // which uses "go run", and writes no file
			dir = t.TempDir()
			for _, link := range []string{"testdata", "examples"} {
				require.NoError(t, os.Symlink(filepath.Join(root, link), filepath.Join(dir, link)))
			}
		}
		for i, output := range run(t, dir, env, all, "2>&1")[:len(all)] {
			assert.Equal(t, all[i].output, output, "%s: %s", name, all[i].command)
		}
	}
}

func TestClusterCommandsGiveTheRowsShown(t *testing.T) {
	clustertest.Require(t)
	env, sorted := install(t), func(text string) []string { return slices.Sorted(strings.SplitSeq(text, "\n")) }
	ran := 0
	for name, page := range pages(t) {
		all := examples(page, true)
		for i, output := range run(t, "..", env, all, "")[:len(all)] {
			if ran++; all[i].output != "" {
				assert.Equal(t, sorted(all[i].output), sorted(output), "%s: %s", name, all[i].command)
			}
		}
	}
	assert.NotZero(t, ran)
}

func TestProgramsBuildInAModuleOfTheirOwn(t *testing.T) {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	programs := programPattern.FindAllStringSubmatch(pages(t)["go-api.md"], -1)
	require.NotEmpty(t, programs)
	for _, program := range programs {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program[1]), 0o600))
		// The checkout's requirements stand in for "go mod tidy", which may want the network.
		outputs := run(t, dir, append(os.Environ(), "CGO_ENABLED=0", "CLONE="+root), []example{
			{command: `cp "$CLONE"/go.mod "$CLONE"/go.sum . && go mod edit -module myjoin -require streamjoin@v0.0.0 -replace "streamjoin=$CLONE"`},
			{command: "go run ."},
		}, "")
		assert.Equal(t, program[2], outputs[1]+"\n")
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for name, page := range pages(t) {
		for _, link := range linkPattern.FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(name), link[1]))
			assert.NoError(t, err, name)
		}
	}
}
