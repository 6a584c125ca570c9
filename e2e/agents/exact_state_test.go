//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

func TestStateStaysExactThroughEscAndAnAPIError(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), staysExact)
}

func staysExact(t *testing.T, c cli) {
	s := startAgent(t, c, promptsOff, fakemodel.On("think hard", fakemodel.Stall{}), fakemodel.On("go wrong", fakemodel.Fail("scripted failure")), sayHello)

	s.Must("send", "alice", "think hard")
	s.waitModelGets("[User] think hard")
	if a := s.WaitState("alice", api.Running); !a.Exact || !strings.Contains(a.Task, "think hard") {
		t.Errorf("alice is %+v", a)
	}
	s.interrupt(c, "alice")
	if a := s.WaitState("alice", api.Idle); !a.Exact || a.Mark != "" {
		t.Errorf("after Esc, alice is %+v", a)
	}

	// Some put the interrupted prompt back in their input box.
	if s.Must("send", "alice", "go wrong") != "delivered" {
		s.Must("keys", "alice", "C-u")
	}
	if prompt := s.waitModelGets("go wrong"); strings.Contains(prompt, "think hard") {
		t.Fatalf("two prompts merged: %q", prompt)
	}
	s.WaitScreen("alice", "scripted failure")
	if c.kind == qwen.kind { // it does not wait for its hook to report a failure
		s.Until("the reason is known", func() bool { return strings.Contains(s.Agent("alice").Error, "scripted failure") })
	}
	if a := s.WaitState("alice", api.Idle); !a.Exact || a.Mark != api.Failed {
		t.Errorf("after an API error, alice is %+v", a)
	}

	s.Must("send", "alice", "say hello")
	s.WaitScreen("alice", "Hello there.")
	if a := s.WaitState("alice", api.Idle); a.Mark != api.Finished {
		t.Errorf("after a turn, alice is %+v", a)
	}
}

func (s testEnv) interrupt(c cli, name string) {
	s.t.Helper()
	for _, key := range c.interrupt {
		s.Must("keys", name, key)
	}
}
