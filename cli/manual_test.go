package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/commands.md")

func TestTheManualListsEveryCommand(t *testing.T) {
	const path, begin, end = "../docs/commands.md", "<!-- generated -->\n", "<!-- end -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(string(page), begin)
	_, tail, _ := strings.Cut(rest, end)
	want := head + begin + commandTables(new(app).root()) + end + tail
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
			if c.GroupID == group.ID {
				commandRows(&b, c)
			}
		}
	}
	return b.String() + "\n"
}

func commandRows(b *strings.Builder, c *cobra.Command) {
	if c.Hidden {
		return
	}
	use := strings.TrimPrefix(c.Parent().CommandPath()+" "+c.Use, "conduit ")
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, _ := pflag.UnquoteUsage(f)
		word := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			word = "[" + word + "]"
		}
		use += " " + word
	})
	if c.Annotations[onlyHolds] == "" {
		fmt.Fprintf(b, "| `%s` | %s |\n", strings.ReplaceAll(use, "|", `\|`), c.Short)
	}
	for _, sub := range c.Commands() {
		commandRows(b, sub)
	}
}
