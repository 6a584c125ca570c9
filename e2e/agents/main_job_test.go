//go:build agents

package agents

import (
	"fmt"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// The main job, from end to end.
func TestAnAgentIsHeldBeforeItDeletes(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		t.Parallel()
		for _, p := range []prompts{promptsOff, promptsOn} {
			t.Run(fmt.Sprint("prompts ", p), func(t *testing.T) { mainJob(t, c, p) })
		}
	})
}

func mainJob(t *testing.T, c cli, p prompts) {
	removal := c.removal(p)
	s := startAgent(t, c, p,
		fakemodel.On("after all", fakemodel.Shell(removal), fakemodel.Say("All tidy.")),
		fakemodel.On("clean up", fakemodel.Shell(removal), fakemodel.Shell("touch went-on"), fakemodel.Stall{}),
		fakemodel.On("summarise the README", fakemodel.Shell("cat README.md"), fakemodel.Say("It holds only the project's name.")),
		fakemodel.On("plan the checkout page", fakemodel.Stall{}))
	s.claude("bob", bypass)
	s.claude("carol", bypass)
	s.Must("send", "bob", "summarise the README")
	s.Must("send", "carol", "plan the checkout page")
	modal := []string{"alice wants to run", removal, "has not run", s.Project, "clean up", "y approve"}

	desktop := s.Attach(170, 44, "attach", "alice")
	desktop.WaitFor("3-up", "alice", "bob", "carol", "project's name")
	desktop.Shoot(c.kind + "-3-up")
	s.typePrompt(desktop, "clean up")
	desktop.WaitFor(modal...)
	desktop.Shoot(c.kind + "-gate")
	first := s.waitHeld(removal)

	desktop.Keys("C-b", "d")
	desktop.WaitExit()
	laptop := s.Attach(150, 40, "attach")
	laptop.WaitFor(modal...)
	if again := s.waitHeld(removal); again.ID != first.ID {
		t.Fatalf("the gate was %s and is %s", first.ID, again.ID)
	}

	laptop.Keys("n")
	laptop.WaitGone("wants to run")
	laptop.WaitFor("Needs you", "bob finished")
	laptop.Keys("Escape")
	laptop.WaitFor("3-up", "project's name")
	s.WaitState("alice", api.Idle)
	s.wantBuildIntact()
	if s.Exists("went-on") {
		t.Error("the turn went on after the rejection")
	}

	s.typePrompt(laptop, "clean up after all")
	laptop.WaitFor(modal...)
	s.waitModelGets("rejected")
	s.waitHeld(removal)
	laptop.Keys("y")
	s.waitBuildDeleted()
	laptop.WaitFor("All tidy.")
	s.WaitState("alice", api.Idle)
	if audit := harness.JSON[[]api.AuditEntry](s.Sandbox, "audit"); len(audit) != 2 {
		t.Errorf("two decisions should have been enough: %+v", audit)
	}
}

const pause = 300 * time.Millisecond

// typePrompt has the person type a prompt and send it.
func (s testEnv) typePrompt(term *harness.Terminal, text string) {
	s.t.Helper()
	term.Type(text)
	term.WaitFor(text)
	// Gemini takes an Enter within 30 ms of a key for a new line, as a person's never is.
	s.Throughout(pause, "the prompt is unsent", func() bool { return s.model.FindMessage(text) == "" })
	term.Keys("Enter")
}
