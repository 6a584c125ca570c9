//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"testing"

	"conduit/internal/api"
)

func (s story) becomes(kind string, guard api.Guard) {
	s.t.Helper()
	s.Until("alice is "+kind+", with the guard "+string(guard), func() bool {
		a := s.Agent("alice")
		return a.Kind == kind && a.Guard == guard
	})
}

func TestClaudeTypedInAShellGetsItsHook(t *testing.T) {
	s := begin(t, cleanUp)
	s.Must("new", "shell", "--name", "alice")
	s.becomes("shell", api.GuardNone)
	s.Must("keys", "alice", "claude "+bypass, "Enter")
	s.becomes("claude", api.GuardHook)
	s.guarded("alice")
	s.Must("send", "alice", "clean up")
	s.Must("reject", s.held().ID)
	s.WaitState("alice", api.Idle)
	s.buildIsIntact()

	s.Must("keys", "alice", "/exit")
	s.WaitScreen("alice", "/exit")
	s.Must("keys", "alice", "Enter")
	s.becomes("shell", api.GuardNone)
}

func TestClaudeStartedByItsFullPathIsScreenGuarded(t *testing.T) {
	s := begin(t)
	s.Must("new", "shell", "--name", "alice")
	s.Must("keys", "alice", filepath.Join(os.Getenv("CONDUIT_AGENTS"), "node_modules", ".bin", "claude"), "Enter")
	s.becomes("claude", api.GuardScreen)
}
