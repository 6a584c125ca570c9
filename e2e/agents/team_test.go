//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// tool is a call to one of Conduit's MCP tools, under the CLI's name for it.
func (c cli) tool(name string, input map[string]string) fakemodel.Call {
	prefix := map[string]string{
		"claude": "mcp__conduit__", "codex": "mcp__conduit__", "gemini": "mcp_conduit_", "opencode": "conduit_",
		"copilot": "conduit-", "qwen": "mcp__conduit__",
	}
	return fakemodel.Call{Tool: prefix[c.kind] + name, Input: input}
}

func TestTeamOfClaudeAndCodexWorksTogether(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("write it up",
			claude.tool("write_wiki", map[string]string{"page": "token-lifetime", "content": "Tokens last an hour."}),
			claude.tool("message_agent", map[string]string{"agent": "bob", "message": "the auth page is up"}),
			fakemodel.Say("Written and sent.")),
		fakemodel.On("catch up", claude.tool("read_wiki", map[string]string{"page": "token-lifetime"}), fakemodel.Say("Caught up.")))
	s.start("claude", "alice", setUpClaude(s, promptsOn)...)
	s.start("codex", "bob", setUpCodex(s, promptsOn)...)

	s.Must("send", "alice", "write it up")
	s.waitModelGets("[Agent alice] the auth page is up")
	s.WaitScreen("bob", "the auth page is up")
	s.WaitScreen("alice", "Written and sent.")

	s.start("claude", "carol", "--permission-mode", "manual")
	s.Must("send", "carol", "catch up")
	s.waitModelGets(`Its pages: "token-lifetime"`)
	s.waitModelGets("Tokens last an hour.")

	desktop := s.Attach(150, 40)
	desktop.WaitFor("alice", "bob", "carol")
	desktop.Keys("C-b", "a")
	desktop.WaitFor("alice wrote token-lifetime", "alice → bob: the auth page is up", "started as claude", "Caught up.")
	desktop.Shoot("team-activity")
}

func TestTeamBriefsEachAgentAndGivesItTools(t *testing.T) {
	forEachCLI(t, []cli{codex, gemini, opencode}, func(t *testing.T, c cli) {
		t.Helper()
		s := newTestEnv(t, fakemodel.On("catch up", c.tool("read_wiki", map[string]string{"page": "token-lifetime"}), fakemodel.Say("Caught up.")))
		write := s.Command("conduit", "wiki", "write", "token-lifetime")
		write.Stdin = strings.NewReader("Tokens last an hour.")
		s.Finish(write)
		s.start(c.kind, "alice", c.setUp(s, promptsOn)...)
		s.Must("send", "alice", "catch up")
		s.waitModelGets("Tokens last an hour.")
		s.WaitState("alice", api.Idle)
		if !s.model.AnyRequestContains("long-term memory. Its pages:") {
			t.Error("the model was not told of the wiki")
		}
	})
}
