//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// hooks returns the `conduit hook` processes that are running.
func (s testEnv) hooks() []harness.Process {
	return slices.DeleteFunc(s.Processes(), func(p harness.Process) bool {
		words := strings.Fields(p.Command())
		return len(words) < 2 || words[1] != "hook"
	})
}

func TestHookHoldOutlastsAKilledServer(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	before := s.waitHeldRemoval()
	s.Crash()
	after := s.waitHeldRemoval()
	a := s.Agent("alice")
	if after.ID != before.ID || a.Guard != api.GuardHook {
		t.Fatalf("the gate was %s and is %s; the guard is %s", before.ID, after.ID, a.Guard)
	}
	s.Must("approve", before.ID)
	s.waitBuildDeleted()
	if a := s.WaitState("alice", api.Idle); !a.Exact {
		t.Error("the state is no longer exact")
	}
}

func TestHookKilledLetsNothingThrough(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	s.waitHeldRemoval()
	for _, hook := range s.hooks() {
		hook.Kill()
	}
	s.WaitScreen("alice", "All tidy.")
	s.WaitGates(0)
	s.wantBuildIntact()
}

func TestHookLetsNothingThroughWhenServerAndHolderAreKilled(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "clean up")
	s.waitHeldRemoval()
	server := s.Server()
	// In this order neither gets to act on the other's death.
	harness.Process(server.HolderPID).Signal(syscall.SIGSTOP)
	harness.Process(server.PID).Kill()
	harness.Process(server.HolderPID).Kill()
	s.Until("the agent and its hook have ended", func() bool { return len(s.Processes()) == 0 })
	s.wantBuildIntact()
}

// An agent's terminal goes with the holder, so this one is started in another
// terminal, with the very arguments and environment that Conduit gave the first.
func TestHookThatFindsNoServerRefuses(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, c.cleanUp())
		launch := func(part string) []string {
			return strings.Split(strings.TrimSuffix(s.Read(fmt.Sprintf("/proc/%d/%s", s.Agent("alice").PID, part)), "\x00"), "\x00")
		}
		command := slices.Concat([]string{"env"}, launch("environ"), launch("cmdline"))
		harness.Process(s.Server().HolderPID).Kill() // on which the server ends every agent, and itself
		s.Until("all of Conduit has ended", func() bool { return len(s.Processes()) == 0 })

		s.prompt(s.Terminal(100, 30, command...), c, "clean up").WaitFor("All tidy.")
		s.wantBuildIntact()
		s.Refuses("", "server", "status")
	})
}
