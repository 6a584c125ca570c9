//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/model"
	"conduit/wire"
)

func TestStateStaysExactThroughEscAndAnAPIError(t *testing.T) {
	s := begin(t, model.On("think hard", model.Stall{}), model.On("go wrong", model.Fail("scripted failure")), model.On("say hello", model.Say("Hello there.")))
	s.claude("alice", bypass)

	s.Must("send", "alice", "think hard")
	s.hears("[User] think hard")
	if a := s.WaitState("alice", wire.Running); !a.Exact || !strings.Contains(a.Task, "think hard") {
		t.Errorf("alice is %+v", a)
	}
	s.Must("keys", "alice", "Escape")
	if a := s.WaitState("alice", wire.Idle); !a.Exact || a.Mark != "" {
		t.Errorf("after Esc, alice is %+v", a)
	}

	// Claude has put the interrupted prompt back in its input box.
	if s.Must("send", "alice", "go wrong") != "delivered" {
		s.Must("keys", "alice", "C-u")
	}
	if prompt := s.hears("go wrong"); strings.Contains(prompt, "think hard") {
		t.Fatalf("two prompts merged: %q", prompt)
	}
	s.WaitScreen("alice", "scripted failure")
	if a := s.WaitState("alice", wire.Idle); !a.Exact || a.Mark != wire.Failed {
		t.Errorf("after an API error, alice is %+v", a)
	}

	s.Must("send", "alice", "say hello")
	s.WaitScreen("alice", "Hello there.")
	if a := s.WaitState("alice", wire.Idle); a.Mark != wire.Finished {
		t.Errorf("after a turn, alice is %+v", a)
	}
}

func TestEscDuringAHoldWithdrawsTheGate(t *testing.T) {
	s := begin(t, cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	gate := s.held()
	s.Must("keys", "alice", "Escape")
	s.WaitGates(0)
	s.Refuses(gate.ID, "approve", gate.ID)
	s.WaitState("alice", wire.Idle)
	s.buildIsIntact()
}

func TestClaudesOwnDialogIsARoutineGateThatNoMessageApproves(t *testing.T) {
	s := begin(t, model.On("make a file", model.Shell("touch made")), model.On("any news", model.Say("None yet.")))
	s.claude("alice", "--permission-mode", "manual")
	s.Must("send", "alice", "make a file")
	gate := s.WaitGate()
	if gate.Source != wire.SourcePrompt || !gate.Routine || !strings.Contains(gate.Text, "touch made") {
		t.Errorf("the gate is %+v", gate)
	}
	if out := s.Must("send", "alice", "any news"); !strings.HasPrefix(out, "waiting: ") {
		t.Errorf("send printed %q", out)
	}
	s.Must("reject", gate.ID)
	s.WaitScreen("alice", "None yet.")
	if s.Exists("made") {
		t.Fatal("the command ran")
	}

	s.Must("send", "alice", "make a file")
	s.Must("approve", s.WaitGate().ID)
	s.Until("the file is made", func() bool { return s.Exists("made") })
}

func TestTheTrustDialogIsAGateThatTheFirstPromptWaitsFor(t *testing.T) {
	s := begin(t, model.On("say hello", model.Say("Hello there.")))
	s.Must("new", "claude", "--name", "alice", "--dir", s.Repository("stranger"), "--prompt", "say hello")
	gate := s.WaitGate()
	if a := s.Agent("alice"); gate.Source != wire.SourcePrompt || a.Guard == wire.GuardHook {
		t.Errorf("before any hook has run, the gate is %+v and the guard %s", gate, a.Guard)
	}
	s.Must("approve", gate.ID)
	s.WaitScreen("alice", "Hello there.")
}
