//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// waitOwnQuestion requires that the only gate is alice's own question, and that she is not called done.
func (s testEnv) waitOwnQuestion() api.Gate {
	s.t.Helper()
	gate := s.WaitGate()
	if a := s.WaitState("alice", api.Gated); gate.Source != api.SourcePrompt || a.Mark != "" {
		s.t.Errorf("alice is %+v, and her gate %+v", a, gate)
	}
	return gate
}

func TestStateTrustPromptIsWaitingAndThenIdle(t *testing.T) {
	s := newTestEnv(t)
	s.Must("new", "claude", "--name", "alice", "--dir", s.Repository("stranger"))
	s.Must("approve", s.waitOwnQuestion().ID)
	s.waitGuarded("alice")
	if a := s.Agent("alice"); a.Mark != "" {
		t.Errorf("with no turn taken, alice is %+v", a)
	}
}

func TestStateSubagentsPermissionPromptIsWaitingAndThenIdle(t *testing.T) {
	task := map[string]string{"description": "Make", "prompt": "make a file"}
	s := startAgent(t, claude, promptsOn,
		fakemodel.On("hand it over", fakemodel.Call{Tool: "Agent", Input: task}),
		fakemodel.On("make a file", fakemodel.Shell("touch made"), fakemodel.Say("Made.")))
	s.Must("send", "alice", "hand it over")
	s.WaitScreen("alice", claude.dialog)
	gate := s.waitOwnQuestion()
	if !strings.Contains(gate.Text, "touch made") {
		t.Errorf("the gate is %+v", gate)
	}
	s.Must("approve", gate.ID)
	s.Until("the file is made", func() bool { return s.Exists("made") })
	s.waitGuarded("alice")
}

func TestStateModelAndTheConversationComeBackAfterAPowerCut(t *testing.T) {
	s := newTestEnv(t, sayHello, fakemodel.On("once more", fakemodel.Say("Hello again.")))
	s.claude("alice", bypass, "--model", "haiku")
	s.runGreetingTurn()
	s.Until("Claude Code has saved the turn", func() bool {
		return s.Finish(s.Command("grep", "-rq", "Hello there.", s.Home+"/.claude/projects")).Code == 0
	})
	// All is stopped first, so that nothing gets to act on another's death.
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, p := range s.Processes() {
			p.Signal(signal)
		}
	}
	s.Until("all has ended", func() bool { return len(s.Processes()) == 0 })

	if a := s.Agent("alice"); !a.Suspended {
		t.Errorf("alice is %+v", a)
	}
	s.Must("restart", "alice")
	s.waitGuarded("alice")
	if command := harness.Process(s.Agent("alice").PID).Command(); !strings.Contains(command, "--model haiku") {
		t.Errorf("alice runs as %s", command)
	}
	s.Must("send", "alice", "once more")
	s.WaitScreen("alice", "Hello again.")
	if !slices.ContainsFunc(s.model.Requests(), func(r fakemodel.Request) bool {
		return harness.ContainsAll(fmt.Sprint(r), "Hello there.", "once more")
	}) {
		t.Error("the conversation began afresh")
	}
}
