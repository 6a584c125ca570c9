package main

import (
	"io"
	"strings"
	"testing"
)

func TestEachShellCallCountsOnce(t *testing.T) {
	call := func(id, tool, command string) string {
		return `{"cwd":"/home/me/shop","message":{"content":[{"type":"tool_use","id":"` + id + `","name":"` + tool + `","input":{"command":"` + command + `"}}]}}`
	}
	lines := []string{
		"0123 blob 45", `{"message":{"content":"Bash"}}`, call("1", "Bash", "ls"), call("2", "Bash", "rm -rf src"),
		call("2", "Bash", "rm -rf src"), call("3", "Skill", "Bash"), call("4", "Bash", "terraform destroy"),
	}
	got, err := judgeAll(strings.NewReader(strings.Join(lines, "\n")), io.Discard)
	if want := (totals{commands: 3, held: 2, unless: 1}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
