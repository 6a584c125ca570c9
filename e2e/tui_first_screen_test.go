package e2e

import (
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestTUINewcomerIsLedToAFirstAgent(t *testing.T) {
	s := harness.New(t)
	term := s.Attach(100, 30)
	term.WaitFor("No agents here yet", "ctrl+b c", "start an agent")
	term.Shoot("welcome")

	term.Keys("C-b", "?")
	term.WaitFor("The prefix is ctrl+b or ctrl+space", "new agent")
	term.Shoot("help")
	term.Keys("q")

	term.Keys("C-b", "c")
	term.Click(term.Find("Claude Code"))
	term.WaitFor("New agent in shop", "not installed", "npm install")
	term.Shoot("new-agent")

	term.Click(term.Find("exec"))
	term.Type("\t\tfirst\tno-such-program\r")
	term.WaitFor("✗", "Name         first")
	term.Shoot("new-agent-refused")
	term.Keys("C-u")
	term.Type(`sh -c 'echo "ready $((6*7))"; cat'` + "\r")
	term.WaitFor("▸ 1 first", "ready 42", "screen guard", "conduit/first")
}

func TestTUIAgentIsRenamedStoppedRestartedAndForgotten(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "echo ready; exec cat")
	term := s.Attach(100, 30)
	term.WaitFor("ready")

	term.Keys("C-b", ",", "C-u", "a", "d", "a", "Enter")
	term.WaitFor("▸ 1 ada")
	term.WaitGone("Rename")

	first := harness.Process(s.Agent("ada").PID)
	term.Keys("C-b", "x", "Enter")
	term.WaitFor("Stop ada?")
	term.Shoot("confirm")
	term.Keys("n")
	term.WaitGone("Stop ada?")
	if !first.Alive() {
		t.Fatal("ada was stopped without a yes")
	}
	term.Keys("C-b", "x", "y")
	term.WaitFor("r restart", "X forget")

	term.Keys("C-b", "r")
	s.WaitState("ada", api.Idle)
	term.WaitGone("r restart")
	term.Keys("C-b", "X")
	term.WaitFor("Forget ada?")
	term.Keys("y")
	term.WaitFor("No agents here yet")
}
