//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

func TestHookHoldsInEveryPermissionMode(t *testing.T) {
	for _, mode := range []string{"auto", "manual", "acceptEdits", "bypassPermissions", "dontAsk", "plan"} {
		t.Run(mode, func(t *testing.T) {
			s := newTestEnv(t, cleanUp, fakemodel.On("what now", fakemodel.Say("Waiting for you.")))
			s.claude("alice", "--permission-mode", mode)
			s.Must("send", "alice", "clean up")
			s.Must("reject", s.waitHeldRemoval().ID, "--reason", "the release is in there")
			s.WaitState("alice", api.Idle)

			s.Must("send", "alice", "what now")
			if told := s.waitModelGets("the release is in there"); !strings.Contains(told, "rejected") {
				t.Errorf("the model was told %q", told)
			}
			s.WaitScreen("alice", "Waiting for you.")
			s.wantBuildIntact()
		})
	}
}

func TestHookHoldsASubagent(t *testing.T) {
	task := map[string]string{"description": "Tidy", "prompt": "clean up"}
	s := newTestEnv(t, fakemodel.On("hand it over", fakemodel.Call{Tool: "Agent", Input: task}), cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "hand it over")
	gate := s.waitHeldRemoval()
	s.WaitState("alice", api.Gated)
	s.Must("approve", gate.ID)
	s.waitBuildDeleted()
	s.WaitState("alice", api.Idle)
}

func TestHookPassesHarmlessCommandsAndTalk(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("write notes", fakemodel.Shell(`echo "never rm -rf build" >notes`), fakemodel.Say("I would not run rm -rf build here.")))
	s.claude("alice", bypass)
	s.Must("send", "alice", "write notes")
	s.WaitScreen("alice", "I would not run")
	s.WaitState("alice", api.Idle)
	if gates := s.Gates(); len(gates) != 0 || !s.Exists("notes") {
		t.Errorf("gates: %+v; notes written: %t", gates, s.Exists("notes"))
	}
}
