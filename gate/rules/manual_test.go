package rules

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table in docs/gates.md")

func TestManualListsEveryRule(t *testing.T) {
	const path, mark = "../../docs/gates.md", "<!-- The rest is written by `go test ./gate/rules -run Manual -update`. -->\n\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), mark)
	// example is a command that the rule holds or, for a limit, its reason.
	example := func(r Rule) string {
		for _, command := range r.Hold {
			if !strings.ContainsAny(command, "`\n") {
				return "`" + strings.ReplaceAll(command, "|", `\|`) + "`"
			}
		}
		return r.Reason
	}
	var want strings.Builder
	want.WriteString(prose + mark + "| Rule | Holds, for example |\n|---|---|\n")
	for _, r := range All() {
		fmt.Fprintf(&want, "| `%s` | %s |\n", r.ID, example(r))
	}
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want.String() {
		t.Error("docs/gates.md is out of date; run `go test ./gate/rules -run Manual -update`")
	}
}
