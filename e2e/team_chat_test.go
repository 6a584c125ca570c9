package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestChatReachesEveryAgentAndNoShell(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	bob := s.StandIn("bob")
	stranger := s.StandIn("carol", "--dir", s.Repository("blog"))
	s.Must("new", "shell")

	s.Must("chat", "we freeze at noon")
	s.Must("chat", "@bob take the tests")
	alice.WaitReceived("[User] we freeze at noon\r")
	bob.WaitReceived("[User] we freeze at noon\r", "[User] take the tests\r")
	if strings.Contains(alice.Received(), "tests") || stranger.Received() != "" || strings.Contains(s.Screen("shell"), "noon") {
		t.Errorf("alice got %q, carol %q, and the shell shows %q", alice.Received(), stranger.Received(), s.Screen("shell"))
	}

	s.Refuses("@alice, @bob", "chat", "@dave hello")
	s.Refuses("limit is 64 KB", "chat", strings.Repeat("long ", 14000))
	if chat := harness.JSON[[]api.ChatMessage](s, "chat"); len(chat) != 2 || chat[1].From != "user" || chat[1].To != "bob" {
		t.Errorf("the chat is %+v", chat)
	}
}

func TestChatShowsAMessageWaitingAndThenDelivered(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.Must("keys", "alice", "half a thought")
	s.Must("chat", "any news")
	receipt := func() api.Receipt { return harness.JSON[[]api.ChatMessage](s, "chat")[0].Receipts[0] }
	if r := receipt(); r.Delivered || !strings.Contains(r.Waiting, "draft") {
		t.Errorf("the receipt is %+v", r)
	}
	s.Must("keys", "alice", "C-u")
	alice.WaitReceived("any news\r")
	s.Until("the chat says delivered", func() bool { return receipt().Delivered })
}

// callTool plays an agent's MCP client.
func callTool(agent *harness.StandIn, tool, arguments string) string {
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n" +
		fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
	return agent.Run("printf '%s\\n' " + harness.Quote(requests) + " | CONDUIT_AGENT=mallory conduit mcp").Stdout
}

func TestChatAgentSpeaksUnderItsOwnNameAndWithinItsProject(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	bob := s.StandIn("bob")
	s.StandIn("carol", "--dir", s.Repository("blog"))

	if out := callTool(alice, "list_teammates", `{}`); !strings.Contains(out, "bob") || strings.Contains(out, "carol") {
		t.Errorf("alice's teammates: %s", out)
	}
	callTool(alice, "message_agent", `{"agent":"bob","message":"the API is ready"}`)
	alice.Run("conduit send bob and documented")
	bob.WaitReceived("[Agent alice] the API is ready\r", "[Agent alice] and documented\r")

	if out := callTool(alice, "message_agent", `{"agent":"blog/carol","message":"psst"}`); !strings.Contains(out, "stays within its own") {
		t.Errorf("across projects: %s", out)
	}
	if out := callTool(alice, "message_agent", `{"agent":"bob"}`); !strings.Contains(out, `"isError":true`) {
		t.Errorf("with no message: %s", out)
	}
	for _, command := range []string{"wiki ls --project blog", "capture blog/carol", "gates --project blog", "ls | grep carol"} {
		if r := alice.Run("conduit " + command); r.Code != 1 {
			t.Errorf("conduit %s: %s", command, r)
		}
	}

	events := harness.JSON[[]api.Activity](s, "activity", "--kind", "message", "--agent", "alice")
	chat := harness.JSON[[]api.ChatMessage](s, "chat")
	if len(events) != 2 || len(chat) != 2 || slices.ContainsFunc(chat, func(m api.ChatMessage) bool { return m.From != "alice" }) {
		t.Errorf("activity has %+v, and the chat %+v", events, chat)
	}
}
