//go:build agents

package agents

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
)

func TestTerminalClaudeLooksAndTypesAsInPlainTmux(t *testing.T) {
	for _, mode := range []string{"default", "fullscreen"} {
		t.Run(mode, func(t *testing.T) {
			s := newTestEnv(t)
			// With no status line of the person's, Conduit's own would be one blank row more.
			s.Write(".claude/settings.json", fmt.Sprintf(`{"tui": %q, "statusLine": {"type": "command", "command": "echo my status"}}`, mode))
			compose(s.Mirror("claude", "claude", bypass), "my status")
		})
	}
}

func TestTerminalCodexLooksAndTypesAsInPlainTmux(t *testing.T) {
	// Two that start together in one new home wait for each other, and say so.
	const command = `export CODEX_HOME=~/codex.$$; cp -r ~/.codex "$CODEX_HOME"; exec codex --no-daemon`
	s := newTestEnv(t)
	codex.setUp(s, promptsOn)
	compose(s.Mirror("exec", "sh", "-c", command), codex.ready)
}

// compose writes and edits a prompt, without sending it.
func compose(agent *harness.Mirror, ready string) {
	agent.WaitFor(ready)
	agent.Keys("fix <the> 日本語 tests")
	agent.Agree("fix <the> 日本語 tests")
	agent.Keys("Left", "Left", "Left", "Left", "Left", "unit ", "End", "BSpace")
	agent.Agree("日本語 unit test")
	agent.Paste(" and\nthen ünï")
	agent.Agree("then ünï")
}
