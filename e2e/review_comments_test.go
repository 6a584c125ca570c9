package e2e

import (
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

// openReview attaches a terminal, and opens the diff of the one agent.
func openReview(s *harness.Sandbox) *harness.Terminal {
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "v")
	term.WaitFor("Counts matter.")
	return term
}

func typeComment(term *harness.Terminal, on, text string) {
	term.Click(term.Find(on))
	term.Keys("c")
	term.WaitFor("Comment  on")
	term.Type(text)
	term.WaitFor(text)
}

func TestReviewCommentsOutliveTheTerminal(t *testing.T) {
	for name, leave := range map[string]func(*harness.Sandbox, *harness.Terminal){
		"detach": func(_ *harness.Sandbox, term *harness.Terminal) { term.Keys("C-b", "d") },
		"hang-up": func(s *harness.Sandbox, _ *harness.Terminal) {
			for _, client := range s.Running("conduit") {
				client.Signal(syscall.SIGHUP)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			alice, _ := withWorkToReview(t, s)
			term := openReview(s)
			typeComment(term, "item.Count", "Can this overflow?")
			term.Keys("Enter")
			term.WaitFor("1 comment to send")
			typeComment(term, "Counts matter.", "Half a thought")
			leave(s, term)
			term.WaitExit()

			term = openReview(s)
			term.WaitFor("2 comments to send", "┃ Can this overflow?", "┃ Half a thought")
			term.Keys("C-b", "d")
			term.WaitExit()
			s.Crash()

			term = openReview(s)
			term.WaitFor("2 comments to send")
			term.Keys("s")
			alice.WaitReceived("cart/total.go:6", "Can this overflow?", "Half a thought")
			term.WaitFor("2 comments to alice")

			s.Must("rm", "--force", "alice")
			if chat := s.Must("chat"); strings.Contains(chat, "unsent") {
				t.Errorf("sent comments were still stored:\n%s", chat)
			}
		})
	}
}

func TestReviewCommentsOfARemovedAgentMoveToTheChat(t *testing.T) {
	s := harness.New(t)
	withWorkToReview(t, s)
	bob := s.StandIn("bob")
	term := s.Attach(120, 30, "attach", "alice")
	term.WaitFor("alice")
	term.Keys("C-b", "v")
	term.WaitFor("Counts matter.")
	typeComment(term, "item.Count", "Can this overflow?")
	term.Keys("Enter", "C-b", "d")
	term.WaitExit()

	s.Must("rm", "--force", "alice")
	if chat := s.Must("chat"); !harness.ContainsAll(chat, "unsent review", "cart/total.go:6", "Can this overflow?") || bob.Received() != "" {
		t.Errorf("bob got %q, and the chat is:\n%s", bob.Received(), chat)
	}
}
