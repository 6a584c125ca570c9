//go:build agents

package agents

import (
	"fmt"
	"slices"
	"testing"

	"conduit/internal/api"
)

func TestTrustIsAskedOnceAProject(t *testing.T) {
	forEachCLI(t, []cli{claude, codex, gemini}, func(t *testing.T, c cli) {
		s := newTestEnv(t, sayHello)
		stranger := s.Repository("stranger")
		// Setting it up again makes the CLI forget, so that it shows its menu each time.
		start := func(name string, flags ...string) {
			s.Must(slices.Concat([]string{"new", c.kind, "--name", name, "--dir", stranger}, flags, []string{"--"}, c.setUp(s, promptsOn))...)
		}
		start("alice", "--prompt", "say hello")
		gate := s.WaitGate()
		if gate.Source != api.SourcePrompt || s.model.FindMessage("say hello") != "" {
			t.Errorf("the first prompt should wait for a question, and the gate is %+v", gate)
		}
		if a := s.Agent("alice"); c.kind != codex.kind && a.Guard == api.GuardHook {
			t.Error("the guard is hook, before any hook can have run")
		}
		s.Must("approve", gate.ID)
		s.WaitScreen("alice", "Hello there.")
		s.waitGuarded("alice")

		start("bob")
		s.waitGuarded("bob")
		start("carol", "--worktree")
		s.waitGuarded("carol")
		s.WaitGates(0)
	})
}

func TestTrustGeminiInAnUntrustedFolderIsNotCalledHookGuarded(t *testing.T) {
	s := newTestEnv(t, sayHello)
	args := gemini.setUp(s, promptsOn)
	s.Write(s.Home+"/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "DO_NOT_TRUST"}`, s.Project))
	s.Must(append([]string{"new", "gemini", "--name", "alice", "--"}, args...)...)
	s.runGreetingTurn()
	if a := s.Agent("alice"); a.Guard != api.GuardScreen {
		t.Errorf("the guard is %q", a.Guard)
	}
}
