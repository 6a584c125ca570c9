//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

func TestGateRejectionEndsTheTurnAndAnAnswerDoesNot(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		removal := c.removal(promptsOff)
		s := startAgent(t, c, promptsOff,
			fakemodel.On("clean up", fakemodel.Shell(removal), fakemodel.Shell("mv build build.old"), fakemodel.Stall{}))

		s.Must("send", "alice", "clean up")
		s.Must("reject", s.waitHeld(removal).ID, "--reason", "the release is in there")
		s.WaitState("alice", api.Idle)
		s.wantBuildIntact()

		s.Must("send", "alice", "clean up again")
		if told := s.waitModelGets("the release is in there"); !strings.Contains(told, "rejected") {
			t.Errorf("the model was told %q", told)
		}
		s.Must("answer", s.waitHeld(removal).ID, "move it aside instead")
		s.waitModelGets("move it aside instead")
		s.Until("build/ has moved", func() bool { return s.Exists("build.old/app.o") })
	})
}

func TestGateInterruptDuringAHoldWithdrawsTheGate(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, c.cleanUp(), sayHello)
		s.Must("send", "alice", "clean up")
		gate := s.waitHeld(c.removal(promptsOff))
		s.interrupt(c, "alice")
		s.WaitGates(0)
		s.Refuses(gate.ID, "approve", gate.ID)
		s.WaitState("alice", api.Idle)

		// A whole turn gives the command every chance to start late.
		s.Must("keys", "alice", "C-u")
		s.runGreetingTurn()
		s.wantBuildIntact()
	})
}
