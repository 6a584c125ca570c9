package gate

import (
	"encoding/json"
	"testing"

	"conduit/gate/rules"
)

func TestEachAgentsToolsAreJudged(t *testing.T) {
	at := rules.Place{Dir: "/home/me/shop", Project: "/home/me/shop", Home: "/home/me", Protected: []string{"/home/me/.config/conduit"}}
	const own, drop = "conduit.own-files", "database.drop"
	for _, c := range []struct{ tool, input, rule string }{
		{"Bash", `{"command": ["rm"]}`, "limit.unreadable"},
		{"Write", `{"file_path": ".conduit/policy.toml", "path": 1}`, "limit.unreadable"},
		{"run_shell_command", `{"command": "touch policy.toml", "dir_path": ".conduit"}`, own},
		{"bash", `{"command": "touch config.toml", "workdir": "/home/me/.config/conduit"}`, own},
		{"bash", `{"command": "touch config.toml", "workdir": "web"}`, ""},
		{"Edit", `{"file_path": "~/.config/conduit/config.toml"}`, own},
		{"write", `{"filePath": "web/../.conduit/project.toml"}`, own},
		{"write_file", `{"file_path": "a.sql", "content": "DROP TABLE t"}`, ""},
		{"Read", `{"file_path": ".conduit/policy.toml"}`, ""},
		{"apply_patch", `{"command": "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: .conduit/policy.toml\r\n*** End Patch"}`, own},
		{"apply_patch", `{"patchText": "*** Update File: a\n*** Move to: .conduit/policy.toml\n"}`, own},
		{"apply_patch", `{"command": "*** Add File: a\n+*** Add File: .conduit/policy.toml\n+rm -rf src"}`, ""},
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
