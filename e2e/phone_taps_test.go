package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestPhoneShowsOnePaneAndLeavesTheDesktopLayoutAlone(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob", "carol")
	desktop := s.Attach(120, 40)
	desktop.WaitFor("3-up")
	phone := viewing(s, 40, 20)
	if screen := phone.WaitFor("I am alice"); strings.Contains(screen, "I am bob") {
		t.Errorf("the phone shows several panes:\n%s", screen)
	}
	desktop.Keys("C-b", "Space", "C-b", "Space", "C-b", "Space")
	desktop.WaitFor("Idle 3")
	desktop.Keys("C-b", "d")
	desktop.WaitExit()

	phone.tap("3 carol")
	phone.WaitFor("I am carol")
	sized(s, agents[2], 38, 15)
	phone.tap("← detach")
	phone.WaitExit()

	// The board is saved now, and a phone still shows a pane.
	phone = viewing(s, 40, 12, "attach", "bob")
	phone.WaitFor("I am bob")
	phone.rotate(100, 24)
	phone.WaitFor("Idle 3", "▸ 2 bob")
	s.Attach(120, 40).WaitFor("Idle 3", "▸ 1 alice")
}

func TestPhoneGateIsFoundReadAndApprovedByTapsAlone(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	phone := viewing(e.Sandbox, 40, 12)
	phone.tap("≡ menu")
	phone.WaitFor("Palette")
	command := tourCommand + strings.Repeat("\necho more", 8) + "\necho the last line"
	e.askGate("1", command)

	phone.tap("◆ 1")
	phone.WaitFor("Needs you: 1")
	phone.Shoot("phone-needs")
	phone.tap("just now")
	phone.WaitFor("more below", listening)
	phone.Shoot("phone-gate")
	phone.tap("y Approve")
	phone.WaitFor("Not approved yet")
	phone.tap("Not approved yet")

	phone.rotate(90, 12)
	phone.WaitFor("Approve    n  Reject")
	phone.Shoot("phone-gate-sideways")
	phone.rotate(40, 20)
	phone.WaitFor("y Approve", "┃ rm -rf build")
	phone.reads("ely wants to run", strings.Split(command, "\n")...)
	phone.WaitFor(listening)
	e.WaitGate()
	phone.tap("y Approve")
	e.receives(`"id":"1","value":"run"`)
}
