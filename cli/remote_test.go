package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/cli/demo"
)

func walk(c *cobra.Command, path []string, visit func(c *cobra.Command, path []string)) {
	visit(c, path)
	for _, sub := range c.Commands() {
		walk(sub, append(slices.Clip(path), sub.Name()), visit)
	}
}

// Each command is given a prefix that fails in a way of its own. One that ends in
// any other way has not tried the other machine first.
func TestViaKeepsEveryCommandFromActingLocally(t *testing.T) {
	home := t.TempDir()
	t.Setenv("CONDUIT_HOME", filepath.Join(home, "conduit"))
	t.Chdir(home)
	unseen := map[string]bool{}
	for path := range inputs {
		unseen[path] = true
	}
	walk(new(app).root(), nil, func(c *cobra.Command, path []string) {
		delete(unseen, strings.Join(path, " "))
		if len(path) == 0 || slices.Contains(runsLocally, path[0]) || c.Annotations[groupOnly] != "" {
			return // the first two need a terminal, and have e2e tests
		}
		a := &app{out: io.Discard, args: slices.Concat([]string{"--via", "echo went there >&2; false"}, path)}
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
				a.args = append(a.args, "--"+f.Name+"=1")
			}
		})
		root := a.root()
		c, _, _ = root.Find(path)
		if !c.DisableFlagParsing {
			c.Args = cobra.ArbitraryArgs
		}
		root.SetArgs(append(a.args, "1"))
		want := "went there"
		switch {
		case path[0] == demo.StandInCommand:
			want = "runs only in" // it parses no flags at all
		case slices.Equal(path, []string{"host", "add"}):
			return // its --via is its own
		case localOnly[path[0]] != "" || c.Hidden && len(path) == 1:
			want = "takes no --host or --via"
		}
		if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("conduit %q: %v, want %q", a.args, err, want)
		}
	})
	if len(unseen) > 0 {
		t.Errorf("inputs names commands that do not exist: %v", unseen)
	}
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("a command wrote here: %v", left)
	}
}

func TestTargetStripRemovesOnlyItsOwnFlag(t *testing.T) {
	for line, want := range map[string]string{
		"--host box ls":                       "ls",
		"ls --json --host=box":                "ls --json",
		"--host box send a --host box":        "send a --host box",
		"reject 1 --reason --host --host box": "reject 1 --reason --host",
	} {
		if got := strings.Join(target{"host", "box"}.strip(strings.Fields(line)), " "); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}
