package e2e

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
)

// startStandIns starts stand-ins that each say who they are.
func startStandIns(s *harness.Sandbox, names ...string) []*harness.StandIn {
	var all []*harness.StandIn
	for _, name := range names {
		all = append(all, s.StandIn(name))
		all[len(all)-1].Show("I am " + name + "\n")
	}
	return all
}

func sized(s *harness.Sandbox, agent *harness.StandIn, cols, rows int) {
	s.Until(fmt.Sprintf("%s is %dx%d", agent.Name, cols, rows), func() bool {
		c, r := agent.Size()
		return c == cols && r == rows
	})
}

func TestLayoutChangesWithSpace(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob", "carol", "dave")
	term := s.Attach(120, 40)
	for _, layout := range []struct {
		name       string
		shows      []string
		cols, rows int
	}{
		{"3-up", []string{"I am alice", "I am bob", "I am carol", "+1 more"}, 58, 36},
		{"grid", []string{"I am alice", "I am dave"}, 58, 17},
		{"canvas", []string{"I am alice", "I am dave"}, 54, 15},
		{"board", []string{"Needs you", "Working", "Idle 4", "Exited", "4 dave"}, 0, 0},
		{"1-up", []string{"I am alice", "+3 more"}, 118, 36},
		{"2-up", []string{"I am alice", "I am bob", "+2 more"}, 58, 36},
	} {
		term.WaitFor(append(layout.shows, layout.name)...)
		if layout.cols > 0 {
			sized(s, agents[0], layout.cols, layout.rows)
		}
		term.Shoot("layout-" + layout.name)
		term.Keys("C-b", "Space")
	}
}

func TestLayoutArrangementIsThereAgainOnAttach(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	term := s.Attach(120, 40)
	term.WaitFor("I am bob")
	term.Keys("C-b", "}", "C-b", "C-Left", "C-Left")
	sized(s, agents[0], 62, 36)
	term.Keys("C-b", "d")
	term.WaitFor("Your agents run on", "conduit attach")

	again := s.Attach(120, 40)
	again.WaitFor("▸ 2 alice")
	if x, _ := again.Find("I am alice"); x != 57 {
		t.Errorf("alice starts at column %d", x)
	}
}

func TestLayoutMouseMovesDividersAndCanvasPanes(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	term := s.Attach(120, 40)
	term.Click(term.Find("I am bob"))
	term.WaitFor("▸ 2 bob")
	term.Drag(60, 10, 80, 10)
	sized(s, agents[0], 78, 36)

	term.Keys("C-b", "Space", "C-b", "Space")
	term.WaitFor("canvas")
	x, y := term.Find("I am bob")
	term.Drag(x+20, y-1, x, y+9)
	term.Keys("C-b", "S-Down")
	s.Until("bob has moved", func() bool {
		toX, toY := term.Find("I am bob")
		return toX == x-20 && toY == y+11
	})
	term.Drag(x-20+54, y+11+15, x-20+40, y+11+10)
	sized(s, agents[1], 40, 10)
	term.Shoot("canvas-moved")
}

func TestLayoutCardOpensItsPane(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	term := s.Attach(120, 40)
	term.WaitFor("I am bob")
	term.Keys("C-b", "Space", "C-b", "Space", "C-b", "Space")
	term.WaitFor("Idle 2")
	term.Keys("Down", "Enter", "h", "i")
	agents[1].WaitReceived("hi")
	term.Keys("C-b", "z")
	term.WaitFor("Needs you")
}

func TestLayoutEverySizeOfTerminalWorks(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob", "carol")
	term := s.Attach(40, 24)
	term.WaitFor("▸ 1 alice", "3 carol", "screen guard", "help")
	term.Shoot("narrow")
	term.Resize(1, 1)
	sized(s, agents[0], 1, 1)
	term.Resize(200, 50)
	sized(s, agents[0], 84, 46)
	term.Keys("C-b", "?")
	term.WaitFor("Start here", "In a gate", "On a pane")
	term.Shoot("help-wide")
}
