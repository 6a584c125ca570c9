package adapter

import (
	"encoding/json"
	"testing"

	"conduit/gate/rules"
)

func TestClaudeToolsThatActLikeCommandsAreJudged(t *testing.T) {
	for _, c := range []struct{ tool, input, rule string }{
		{"PowerShell", `{"command": "Remove-Item -Recurse -Force '.\\my src'"}`, "filesystem.rm-recursive"},
		{"PowerShell", `{"command": "if (Test-Path a) { git reset --hard }"}`, "git.reset-hard"},
		{"PowerShell", `{"command": "Get-ChildItem -Recurse | Where-Object { $_.Length -gt 1 }"}`, ""},
		{"ExitWorktree", `{"action": "remove", "discard_changes": true}`, "git.worktree-force-remove"},
		{"ExitWorktree", `{"action": "remove"}`, ""},
		{"ExitWorktree", `{"action": "keep", "discard_changes": true}`, ""},
	} {
		call := claudeTools.read(c.tool, json.RawMessage(c.input), "/home/me/shop")
		if got := call.Judge(rules.Place{}).Rule; got != c.rule {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, got, c.rule)
		}
	}
}
