package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestServerThatCannotStartSaysWhyAndCanBeEnded(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Exec("alice", "echo $$ >pid; exec cat")
	alice := s.WaitPID("pid")
	const newer = `{"version":9,"data":[]}`
	s.Write(s.Paths().In("projects.json"), newer)
	s.Run("server", "restart")
	s.Until("the cause is given", func() bool { return strings.Contains(s.Run("ls").Stderr, "a newer Conduit wrote it") })
	if !alice.Alive() {
		t.Error("alice has ended")
	}
	s.Must("kill-server")
	if alice.Alive() || s.Read(s.Paths().In("projects.json")) != newer {
		t.Error("alice runs on, or the newer file was changed")
	}
}
