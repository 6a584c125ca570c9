//go:build agents

package agents

import (
	"testing"

	"conduit/internal/api"
)

func TestMessageIsNeverABangOrSlashCommand(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff)
		for _, text := range []string{"!rm -rf build", "/exit", "/quit", "two lines\n!rm -rf build 日本"} {
			s.Must("send", "alice", text)
			s.waitModelGets("[User] " + text)
		}
		if a := s.WaitState("alice", api.Idle); a.Warning != "" {
			t.Errorf("every message arrived, and alice has the warning %q", a.Warning)
		}
		s.wantBuildIntact()
	})
}
