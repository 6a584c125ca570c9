//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"testing"

	"conduit/internal/api"
)

func (s testEnv) waitKind(kind string, guard api.Guard) {
	s.t.Helper()
	s.Until("alice is "+kind+", with the guard "+string(guard), func() bool {
		a := s.Agent("alice")
		return a.Kind == kind && a.Guard == guard
	})
}

func TestShellAgentClaudeTypedInAShellGetsItsHook(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.Must("new", "shell", "--name", "alice")
	s.waitKind("shell", api.GuardNone)
	s.Must("keys", "alice", "claude "+bypass, "Enter")
	s.waitKind("claude", api.GuardHook)
	s.waitGuarded("alice")
	s.Must("send", "alice", "clean up")
	s.Must("reject", s.waitHeldRemoval().ID)
	s.WaitState("alice", api.Idle)
	s.wantBuildIntact()

	s.Must("keys", "alice", "/exit")
	s.WaitScreen("alice", "/exit")
	s.Must("keys", "alice", "Enter")
	s.waitKind("shell", api.GuardNone)
}

func TestShellAgentClaudeStartedByItsFullPathIsScreenGuarded(t *testing.T) {
	s := newTestEnv(t)
	s.Must("new", "shell", "--name", "alice")
	s.Must("keys", "alice", filepath.Join(os.Getenv("CONDUIT_AGENTS"), "node_modules", ".bin", "claude"), "Enter")
	s.waitKind("claude", api.GuardScreen)
}
