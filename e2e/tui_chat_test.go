package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestChatShowsHowEachMessageGetsOn(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		agents := startStandIns(s, "alice", "bob", "bea")
		term := s.Attach(cols, 36)
		term.WaitFor("I am alice")
		term.Keys("C-b", "m")
		term.WaitFor("Nothing has been said")

		term.Type("@carol hi\r")
		term.WaitFor("› @carol hi", "@alice,")
		term.Keys("C-u")
		term.Type("@b")
		term.WaitFor("@bea  @bob")
		term.Type("o\tjust you\r")
		agents[1].WaitReceived("[User] just you\r")
		term.WaitFor("user → bob", "✓ delivered to bob")

		agents[1].Print("Running: git push --force\n")
		agents[2].Print("Running: git push --force\n")
		s.WaitGates(2)
		term.Type("lunch\r")
		term.WaitFor("✓ delivered to alice", "◌ bob waiting", "◌ bea waiting")
		s.Must("stop", "bea")
		s.Must("rm", "bea")
		term.WaitFor("✗ bea failed")
		agents[0].Run(`conduit send bob "$(printf 'see \033[2J this')"`)
		term.Type("@")
		term.WaitFor("alice → bob", "see ␛[2J this", "@alice  @bob")
		term.Shoot(fmt.Sprint("chat-", cols))

		s.Must("approve", s.WaitGate().ID)
		term.WaitFor("✓ delivered to alice, bob")
		if got := agents[0].Received(); got != "[User] lunch\r" {
			t.Errorf("alice received %q", got)
		}
	})
}

func TestChatKeepsItsScrollPosition(t *testing.T) {
	s := harness.New(t)
	term := s.Attach(80, 20)
	term.WaitFor("No agents here yet")
	s.Must("chat", "the first"+strings.Repeat("\nmore", 20))
	term.Keys("C-b", "m")
	term.WaitFor("no agent was running")
	term.Keys("PageUp", "PageUp")
	before := term.WaitFor("the first", "↓ ")
	s.Must("chat", "the second")
	s.Until("the count below grows", func() bool { return term.Screen() != before })
	term.WaitFor("the first")
	term.Type("the third\r")
	term.WaitFor("the second", "│ the third")
}
