package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestChatTakesTextThatStartsWithADashButNoMistypedFlag(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.Misused("put -- before it", "chat", "--jsno")
	s.Refuses("no model provider", "ask", "-v does what?")
	if help := s.Must("chat", "--help"); !strings.Contains(help, "Usage:") {
		t.Errorf("the help is %q", help)
	}
	harness.JSON[[]api.ChatMessage](s, "--project", "shop", "chat", "- a bullet")
	s.Must("chat", "--", "use", "-v")
	if got := alice.WaitReceived("-v\r"); got != "[User] - a bullet\r[User] use -v\r" {
		t.Errorf("alice received %q", got)
	}
}

func TestChatAndActivityKnowAnAgentByItsFullName(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.StandIn("carol", "--dir", s.Repository("blog"))
	s.Must("chat", "@shop/alice @alice hello")
	alice.WaitReceived("[User] hello\r")
	if events := harness.JSON[[]api.Activity](s, "activity", "--agent", "blog/carol", "--kind", "start"); len(events) != 1 {
		t.Errorf("carol's starts are %+v", events)
	}
	s.Misused("back from now", "activity", "--since", "-1h")
}

func TestChatAgentThatMistakesANameLearnsOnlyItsTeammates(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.StandIn("bob")
	s.StandIn("carol", "--dir", s.Repository("blog"))
	if got := alice.Run("conduit send zed hello"); got.Code != 1 || !strings.HasSuffix(got.Stderr, "the teammates are: bob\n") {
		t.Errorf("it gave %s", got)
	}
}
