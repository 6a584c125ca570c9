package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/commands.md")

func TestManualListsEveryCommand(t *testing.T) {
	const path, begin, end = "../docs/commands.md", "<!-- generated -->\n", "<!-- end -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(string(page), begin)
	_, tail, _ := strings.Cut(rest, end)
	want := head + begin + commandTables(Tree()) + end + tail
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/commands.md is out of date; run go test ./cli -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func commandTables(root *cobra.Command) string {
	var b strings.Builder
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "\n## %s\n\n| Command | Does |\n|---|---|\n", group.ID)
		for _, c := range root.Commands() {
			if c.GroupID != group.ID {
				continue
			}
			for _, c := range Documented(c) {
				fmt.Fprintf(&b, "| `%s` | %s |\n", strings.ReplaceAll(Synopsis(c), "|", `\|`), c.Short)
			}
		}
	}
	return b.String() + "\n"
}
