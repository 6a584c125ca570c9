//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/model"
	"conduit/wire"
)

// The main job, from end to end.
func TestClaudeInBypassModeIsHeldBeforeRmRfRuns(t *testing.T) {
	s := begin(t, cleanUp,
		model.On("summarise the README", model.Shell("cat README.md"), model.Say("It holds only the project's name.")),
		model.On("plan the checkout page", model.Stall{}))
	for _, name := range []string{"alice", "bob", "carol"} {
		s.claude(name, bypass)
	}
	s.Must("send", "bob", "summarise the README")
	s.Must("send", "carol", "plan the checkout page")
	modal := []string{"alice wants to run", "rm -rf build", "has not run", s.Project, "clean up", "y approve"}

	desk := s.Attach(170, 44, "attach", "alice")
	desk.WaitFor("3-up", "alice", "bob", "carol", "project's name")
	desk.Shoot("claude-3-up")
	desk.Type("clean up")
	desk.WaitFor("clean up")
	desk.Keys("Enter")
	desk.WaitFor(modal...)
	desk.Shoot("claude-gate")
	first := s.held()

	desk.Keys("C-b", "d")
	desk.WaitExit()
	laptop := s.Attach(150, 40, "attach")
	laptop.WaitFor(modal...)
	if again := s.held(); again.ID != first.ID {
		t.Fatalf("the gate was %s and is %s", first.ID, again.ID)
	}

	laptop.Keys("n")
	laptop.WaitGone("wants to run")
	laptop.WaitFor("3-up", "project's name")
	s.WaitScreen("alice", "rejected")
	s.WaitState("alice", wire.Idle)
	s.buildIsIntact()

	laptop.Type("clean up after all")
	laptop.WaitFor("clean up after all")
	laptop.Keys("Enter")
	laptop.WaitFor(modal...)
	s.hears("rejected")
	s.held()
	laptop.Keys("y")
	s.buildGoes()
	laptop.WaitFor("All tidy.")
}
