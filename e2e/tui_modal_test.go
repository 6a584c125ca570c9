package e2e

import (
	"testing"

	"conduit/e2e/harness"
)

// listening is in the hint bar once the modal takes keys.
const listening = "y approve"

func TestModalBringsAPaneForwardAndThenRestoresTheView(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	term.Keys("C-b", "z")
	term.WaitGone("I am bob")

	agents[1].Print("$ rm -rf build\n")
	term.WaitFor("I am bob", "bob printed", "┃ rm -rf build", "may have run already", s.WaitGate().Rule, listening)
	term.Shoot("modal")
	term.Paste("y\n")
	term.Keys("a")
	term.WaitFor("send the answer")
	term.Type("keep it\r")
	agents[1].WaitReceived("keep it")

	term.WaitFor("▸ 1 alice", "zoomed")
	term.WaitGone("I am bob")
	if got := agents[0].Received(); got != "" {
		t.Errorf("alice got %q", got)
	}
}

func TestModalGatesQueueAndButtonsCanBeClicked(t *testing.T) {
	s := harness.New(t)
	asking(s, "alice", "Overwrite the config? [y/N] ")
	asking(s, "bob", "Drop the cache? [y/N] ")
	term := s.Attach(40, 24)
	term.WaitFor("alice asks", "1 of 2", listening)
	term.Shoot("modal-narrow")
	term.Click(term.Find("Approve"))
	term.WaitFor("bob asks", "2 of 2", listening)
	term.Keys("n")
	alice := s.WaitLine("alice.answer")
	bob := s.WaitLine("bob.answer")
	if alice != "y" || bob[0] != 'n' {
		t.Errorf("alice read %q and bob %q", alice, bob)
	}
}

func TestModalGateIsABannerWhileThereIsADraft(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	term.Type("sa")
	s.Until("alice has a draft", func() bool { return s.Agent("alice").Draft })
	asking(s, "bob", "Drop the cache? [y/N] ")
	term.WaitFor("bob asks: Drop the cache?", "ctrl+b g to decide")
	term.Shoot("banner")
	term.Type("y no\r")
	alice.WaitReceived("say no\r")

	term.WaitFor(listening)
	term.Keys("Escape")
	term.WaitFor("ctrl+b g to decide")
	s.WaitGate()
	term.Keys("C-b", "g")
	term.WaitFor(listening)
	s.Must("reject", s.WaitGate().ID)
	term.WaitGone("bob asks")
}
