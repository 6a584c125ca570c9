package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestTUITmuxHabitsMoveTheFocus(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob", "carol", "dave")
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	for _, step := range [][2]string{
		{"Right", "2 bob"}, {"Down", "3 carol"}, {"n", "4 dave"}, {"o", "1 alice"}, {";", "4 dave"}, {"p", "3 carol"}, {"2", "2 bob"},
	} {
		term.Keys("C-b", step[0])
		term.WaitFor("▸ " + step[1])
	}
	term.Keys("C-Space", "z")
	sized(s, agents[1], 120, 38)
	term.Keys("C-b", "C-b", "x")
	if got := agents[1].WaitReceived("x"); got != "\x02x" || agents[0].Received() != "" {
		t.Errorf("bob got %q and alice %q", got, agents[0].Received())
	}
}

func TestTUISplitOpensAShellThatGetsWhatIsTypedAhead(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	term.Type("\x02\"pwd >where\r")
	if dir := s.WaitLine("where"); dir != s.Project || alice.Received() != "" {
		t.Errorf("the shell is in %s, and alice got %q", dir, alice.Received())
	}
	sized(s, alice, 118, 17)
}

func TestTUIFirstShellGetsWhatIsTypedAhead(t *testing.T) {
	s := harness.New(t)
	term := s.Attach(120, 40)
	term.WaitFor("No agents here yet")
	term.Type("\x02%echo $((6*7)) >answer\r")
	if answer := s.WaitLine("answer"); answer != "42" {
		t.Errorf("the shell wrote %q", answer)
	}
}

func TestTUIKeysCanBeRebound(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[ui]\nprefix = [\"ctrl+a\"]\n[keys]\ndetach = [\"q\"]\n")
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(120, 40)
	term.WaitFor("ctrl+a then", "q detach")
	term.Keys("C-b", "C-a", "q")
	term.WaitFor("Detached")
	alice.WaitReceived("\x02")
}

func TestTUIOneProjectOrAllAtOnce(t *testing.T) {
	s := harness.New(t)
	startStandIns(s, "alice")
	s.StandIn("bob", "--dir", s.Repository("blog")).Show("I am bob\n")
	term := s.Attach(120, 40)
	if screen := term.WaitFor("I am alice", "2 idle"); strings.Contains(screen, "bob") {
		t.Error("another project's agent is shown")
	}
	term.Keys("C-b", "s")
	term.WaitFor("All projects", "blog", "bob")
	term.Shoot("projects")
	term.Type("all\r")
	term.WaitFor("shop/alice", "blog/bob", "I am alice", "I am bob")
	term.Keys("C-b", "d")
	term.WaitExit()
	s.Attach(160, 40).WaitFor("all projects", "I am alice", "I am bob")
}

func TestTUIFailedAgentStaysMarkedUntilItIsSeen(t *testing.T) {
	s := harness.New(t)
	startStandIns(s, "alice")
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	s.Exec("bob", "exit 3")
	term.WaitFor("✗ failed", "1 failed")
	term.Keys("C-b", "g")
	term.WaitFor("▸ 2 bob", "exited 3")
	term.WaitGone("failed")
}
