package gate

import (
	"encoding/json"
	"testing"

	"conduit/gate/rules"
)

func TestUnknownToolIsJudgedByItsArguments(t *testing.T) {
	at := rules.Place{Dir: "/home/me/shop", Project: "/home/me/shop", Home: "/home/me", Protected: []string{"/home/me/.config/conduit"}}
	const own, drop = "conduit.own-files", "database.drop"
	for _, c := range []struct{ tool, input, rule string }{
		{"terminal", `{"command": "git push --force"}`, "git.push-force"},
		{"mcp__box__exec", `{"options": {"cmd": ["git", "push", "--force"]}}`, "git.push-force"},
		{"batch", `{"commands": ["ls", "git push --force"]}`, "git.push-force"},
		{"mcp__box__exec", `{"command": "git", "args": ["reset", "--hard"]}`, "git.reset-hard"},
		{"mcp__box__exec", `{"command": "rm policy.toml", "cwd": ".conduit"}`, own},
		{"editor", `{"command": "view", "path": "a.go"}`, ""},
		{"SlashCommand", `{"command": "/review what's new (all of it"}`, ""},
		{"mcp__files__write_file", `{"path": "/home/me/shop/.conduit/policy.toml"}`, own},
		{"mcp__files__read_file", `{"path": "/home/me/shop/.conduit/policy.toml"}`, ""},
		{"mcp__db__query", `{"sql": "DROP TABLE users"}`, drop},
		{"mcp_db_execute", `{"query": "DELETE FROM users", "path": 7}`, "database.delete-all"},
		{"db_run", `{"batch": [{"statement": "SELECT 1"}, {"statement": "DROP SCHEMA app"}]}`, drop},
		{"neon_transaction", `{"params": {"sqlStatements": ["drop table t"]}}`, drop},
		{"mcp__db__query", `{"sql": "DELETE FROM users WHERE id = 1"}`, ""},
		{"WebSearch", `{"query": "drop table postgres"}`, ""},
		{"mcp__conduit__message_agent", `{"message": "DROP TABLE users"}`, ""},
	} {
		v := ToolCall{Tool: c.tool, Input: json.RawMessage(c.input)}.Judge(at)
		if v.Rule != c.rule || (v.Action == rules.Pass) != (c.rule == "") {
			t.Errorf("%s %s: got %s %s, want %q", c.tool, c.input, v.Action, v.Rule, c.rule)
		}
	}
}
