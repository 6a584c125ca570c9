package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestHostsOneTerminalDecidesGatesOnTwoServersThroughACutLink(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	s.Write(s.Paths().ConfigFile(), box.Entry())
	alice := s.StandIn("alice")
	bob := box.StandIn("bob")
	bob.Show("I am bob\n")
	term := s.Attach(120, 36)
	term.WaitFor("alice")
	term.Keys("C-b", "s")
	term.WaitFor("⇄ box  connected", "box:shop", "bob")
	term.Shoot("machines")
	term.Type("bob\r")
	term.WaitFor("I am bob")
	term.Type("before\r")
	bob.WaitReceived("before\r")

	// Both gates are number 1 on their own server.
	_, proceedHere := aboutToDelete(s, alice)
	s.WaitGate()
	proceedHere()
	farCommand, proceedThere := aboutToDelete(box.Sandbox, bob)
	box.WaitGate()
	proceedThere()
	term.WaitFor("alice printed", "1 of 2", listening)
	term.Keys("Right")
	term.WaitFor("box:bob printed", "2 of 2", listening)
	term.Shoot("machines-gate")

	box.Cut()
	term.WaitFor("alice printed", listening)
	term.Keys("n")
	s.WaitGates(0)
	term.WaitFor("Connection lost", "link lost")
	term.Shoot("machines-lost")
	term.Type("y lost\r")
	term.Keys("C-b", "s")
	term.WaitFor("⇄ box  ✗")
	term.Shoot("machines-lost-list")
	term.Keys("Escape")

	box.Restore()
	term.WaitFor("box:bob printed", listening)
	if !farCommand.Frozen() || !box.Exists(artifact) {
		t.Fatal("a key pressed while the link was cut has decided the gate")
	}
	term.Keys("y")
	box.Until("build/ is deleted on the box", func() bool { return !box.Exists("build") })
	term.WaitGone("printed")
	term.Type("after\r")
	if got := bob.WaitReceived("after\r"); got != "before\rafter\r" {
		t.Errorf("bob received %q", got)
	}
	if !s.Exists(artifact) {
		t.Error("the command that was rejected here has run")
	}
	if audit := box.Must("audit", "--json"); !strings.Contains(audit, "ssh from 127.0.0.1") {
		t.Errorf("the box's audit log does not say where the decision came from:\n%s", audit)
	}
}

func TestHostsAgentIsStartedOnAListedMachineThatHasNoProjectYet(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	s.Write(s.Paths().ConfigFile(), box.Entry())
	term := s.Attach(100, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "s")
	term.WaitFor("⇄ box  connected")
	if projects := box.Must("project", "ls", "--json"); strings.TrimSpace(projects) != "[]" {
		t.Errorf("being listed has given the box a project: %s", projects)
	}
	term.Type("box\r")
	term.WaitFor("README.md")
	term.Keys("Tab")
	term.WaitFor("New agent in box", "shell")
	term.Shoot("machines-new")
	term.Click(term.Find("shell"))
	term.Keys("Enter")
	box.Until("the box has the shell", func() bool { return len(box.Agents()) == 1 })
	term.WaitFor("box:shop")
	term.Type("touch made\r")
	box.Until("the shell has run there", func() bool { return box.Exists("made") })
	if len(s.Agents()) != 0 {
		t.Error("an agent was started here too")
	}
}

func TestHostsListedMachineThatCannotBeReachedIsNamedAndStopsNothing(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[[host]]\nname = \"pod\"\nvia = \"env PATH=/nowhere\"\n")
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(100, 30)
	term.WaitFor("I am alice", "pod has no conduit", "install")
	term.Shoot("machines-missing")
	term.Type("hello")
	alice.WaitReceived("hello")
}
