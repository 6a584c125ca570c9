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

func TestFlagsCountEachTurnOnce(t *testing.T) {
	line := func(id, kind, content string) string {
		return `{"uuid":"` + id + `","sessionId":"s","cwd":"/shop","type":"` + kind + `","message":{"content":` + content + "}}\n"
	}
	transcript := line("1", "user", `"Fix it"`) +
		line("2", "assistant", `[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"go test | tail"}}]`) +
		line("3", "user", `[{"type":"tool_result","tool_use_id":"a","content":"--- FAIL: TestAge"}]`) +
		line("4", "assistant", `[{"type":"text","text":"All tests pass."}]`)
	var out strings.Builder
	got, err := flagAll(strings.NewReader(transcript+transcript), &out)
	if err != nil || got.turns != 1 || !strings.Contains(out.String(), "go test failed: FAIL TestAge") {
		t.Errorf("got %v, %v, %s", got, err, out.String())
	}
}
