package command_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"streamjoin/internal/cli"
	"streamjoin/internal/command"
	"streamjoin/join"
)

const testdata = "../../testdata"

// TestMain puts the eight commands on the PATH, for scripts and Go tests alike.
func TestMain(m *testing.M) {
	commands := map[string]func(){}
	for _, program := range []join.Program{join.SelfJoin(), join.DataJoin()} {
		for suffix, build := range map[string]func(join.Program) *cobra.Command{
			"": command.Whole, "-map": command.Map, "-combine": command.Combine, "-reduce": command.Reduce,
		} {
			commands[program.Name+suffix] = func() { os.Exit(cli.Run(build(program))) }
		}
	}
	// Under the race detector every command would wait a second before it exits.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE")); err != nil {
		panic(err)
	}
	testscript.Main(m, commands)
}

// TestScripts runs testdata/script. $EXAMPLES holds the classic examples, and
// scripts have these commands too, in whose text Go's escapes count:
//
//	write FILE TEXT          writes the text as it is
//	lines LINE...            the last command wrote just these lines
//	rows LINE...             likewise, in any order
//	fails STATUS COMMAND...  the command exits with this status
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs(testdata)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testdata, "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"write": func(ts *testscript.TestScript, _ bool, args []string) {
				name := ts.MkAbs(args[0])
				ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
				ts.Check(os.WriteFile(name, []byte(unescape(ts, args[1])), 0o644))
			},
			"lines": compareLines(func([]string) {}),
			"rows":  compareLines(slices.Sort),
			"fails": fails,
		},
		Condition: func(condition string) (bool, error) {
			if condition != "en_US" {
				return false, errors.New("no such condition")
			}
			locales, _ := exec.Command("locale", "-a").Output() // no list, no locale
			return strings.Contains(strings.ToLower(string(locales)), "en_us.utf"), nil
		},
	})
}

func unescape(ts *testscript.TestScript, text string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return plain
}

func compareLines(arrange func([]string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		var want []string
		for _, arg := range args {
			want = append(want, unescape(ts, arg)+"\n")
		}
		got := slices.Collect(strings.Lines(ts.ReadFile("stdout")))
		arrange(want)
		arrange(got)
		if !slices.Equal(want, got) {
			ts.Fatalf("want %q\n got %q", want, got)
		}
	}
}

func fails(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}
