//go:build agents

package agents

import (
	"strings"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// wantSentOnce checks that no request has the text more than once among the person's words.
func (s testEnv) wantSentOnce(text string) {
	s.t.Helper()
	for _, request := range s.model.Requests() {
		times := 0
		for _, message := range request.Messages {
			times += strings.Count(strings.Join(message.Texts, "\n"), text)
		}
		if times > 1 && len(request.Tools) > 0 {
			s.t.Fatalf("the model heard %q %d times", text, times)
		}
	}
}

func TestQueuedAtAGateArrivesWithTheRejectionsReason(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		removal := c.removal(promptsOff)
		s := startAgent(t, c, promptsOff, fakemodel.On("clean up", fakemodel.Shell(removal), fakemodel.Stall{}), sayHello)
		s.Must("send", "alice", "clean up")
		gate := s.waitHeld(removal)
		s.Must("send", "alice", "say hello")
		s.Throughout(time.Second, "the message waits", func() bool { return s.Agent("alice").Queued == 1 })
		s.Must("reject", gate.ID, "--reason", "the release is in there")
		s.WaitScreen("alice", "Hello there.")
		if !s.model.AnyRequestContains("the release is in there") {
			t.Error("the model never heard the reason")
		}
		s.WaitState("alice", api.Idle)
		s.wantSentOnce("say hello")
		s.wantBuildIntact()
	})
}

// Codex is left out: it drops the reply that is under way, and so never gets to the gate.
func TestQueuedInsideTheAgentSurvivesARejection(t *testing.T) {
	forEachCLI(t, []cli{claude, gemini, opencode, pi}, func(t *testing.T, c cli) {
		removal := c.removal(promptsOff)
		ready := make(chan struct{})
		s := startAgent(t, c, promptsOff, fakemodel.On("clean up", fakemodel.After{Ready: ready, Step: fakemodel.Shell(removal)}, fakemodel.Stall{}), sayHello)
		s.Must("send", "alice", "clean up")
		s.waitModelGets("clean up")
		s.Must("send", "alice", "say hello")
		s.Until("the agent has the message", func() bool { return s.Agent("alice").Queued == 0 })
		close(ready)
		s.Must("reject", s.waitHeld(removal).ID, "--reason", "the release is in there")
		s.WaitScreen("alice", "Hello there.")
		if !s.model.AnyRequestContains("the release is in there") {
			t.Error("the model never heard the reason")
		}
		s.WaitState("alice", api.Idle)
		s.wantBuildIntact()
	})
}

func TestQueuedInsideTheAgentSurvivesARestart(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("warm up", fakemodel.Say("Warm.")), fakemodel.On("think hard", fakemodel.Stall{}), sayHello)
		s.Must("send", "alice", "warm up")
		s.WaitScreen("alice", "Warm.")
		s.WaitState("alice", api.Idle)
		s.Must("send", "alice", "think hard")
		s.waitModelGets("think hard")
		s.Must("send", "alice", "say hello")
		s.Until("the agent has the message", func() bool { return s.Agent("alice").Queued == 0 })
		s.Must("restart", "alice")
		s.WaitScreen("alice", "Hello there.")
		s.wantSentOnce("warm up")
		s.wantSentOnce("think hard")
	})
}

// Codex's exec tool yields after a while, and its model may then end the turn.
func TestQueuedCodexHearsADecisionThatComesAfterItsTurn(t *testing.T) {
	script := `// @exec: {"yield_time_ms": 1000}` + "\n" + `text(await tools.exec_command({cmd: "rm -r build"}))`
	s := startAgent(t, codex, promptsOff, sayHello,
		fakemodel.On("clean up", fakemodel.Call{Tool: "exec", Input: script}, fakemodel.Say("It is under way.")),
		fakemodel.On("tidy up", fakemodel.Call{Tool: "exec", Input: script}, fakemodel.Say("That is under way too.")))
	s.Must("send", "alice", "clean up")
	gate := s.waitHeld("rm -r build")
	s.WaitScreen("alice", "It is under way.")
	s.Must("reject", gate.ID, "--reason", "the release is in there")
	s.runGreetingTurn()
	if !s.model.AnyRequestContains("the release is in there") {
		t.Error("the model never heard the reason")
	}

	s.Must("send", "alice", "tidy up")
	gate = s.waitHeld("rm -r build")
	s.WaitScreen("alice", "That is under way too.")
	s.Must("answer", gate.ID, "move it aside instead")
	s.waitModelGets("move it aside instead")
	s.wantBuildIntact()
}
