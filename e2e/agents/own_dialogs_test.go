//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

func TestDialogIsARoutineGateThatNoMessageApproves(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		var touch fakemodel.Step = fakemodel.Shell("touch made")
		if c.kind == codex.kind {
			// Codex asks about a harmless command only if it is to leave the sandbox.
			touch = fakemodel.Call{Tool: "exec_command", Input: map[string]string{
				"cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "May I?",
			}}
		}
		s := startAgent(t, c, promptsOn, fakemodel.On("make a file", touch), fakemodel.On("any news", fakemodel.Say("None yet.")))
		s.Must("send", "alice", "make a file")
		gate := s.WaitGate()
		if gate.Source != api.SourcePrompt || !gate.Routine || !strings.Contains(gate.Text, "touch made") {
			t.Errorf("the gate is %+v", gate)
		}
		if out := s.Must("send", "alice", "any news"); !strings.HasPrefix(out, "waiting: ") {
			t.Errorf("send printed %q", out)
		}
		s.WaitScreen("alice", c.dialog)
		s.Must("reject", gate.ID)
		s.WaitScreen("alice", "None yet.")
		if s.Exists("made") {
			t.Fatal("the command ran")
		}

		s.Must("send", "alice", "make a file")
		s.Must("approve", s.WaitGate().ID)
		s.Until("the file is made", func() bool { return s.Exists("made") })
	})
}
