package e2e

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestResumeAfterKillServerAgentsAreSuspendedAndTheirGatesWithdrawn(t *testing.T) {
	s := harness.New(t)
	s.Exec("done", "exit 0")
	s.WaitState("done", api.Exited)
	s.StandIn("stopped")
	s.Must("stop", "stopped")
	gate := asking(s, "alice", "Overwrite the config? [y/N] ")
	s.Must("kill-server")

	for name, suspended := range map[string]bool{"alice": true, "done": false, "stopped": false} {
		if a := s.Agent(name); a.State != api.Exited || a.Suspended != suspended || a.Project != "shop" {
			t.Errorf("%s is %+v", name, a)
		}
	}
	s.WaitGates(0)
	s.Refuses("", "approve", gate.ID)
	if audit := harness.JSON[[]api.AuditEntry](s, "audit"); len(audit) != 1 || audit[0].Outcome != api.Withdrawn {
		t.Errorf("the audit log has %+v", audit)
	}

	s.Must("restart", "alice")
	again := s.WaitGate()
	a := s.Agent("alice")
	if again.ID == gate.ID || a.Suspended {
		t.Errorf("alice is %+v, and her gate %+v", a, again)
	}
}

func TestResumeNoEnvironmentIsKeptOnDiskAndARestartNamesWhatItLacks(t *testing.T) {
	const secret = "value-that-is-secret"
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), gooseKind)
	install(s, "goose-cli", goose)
	s.Setenv("GOOSE_KEY", secret)
	s.Setenv("DEPLOY_TOKEN", secret)
	s.Must("new", "goose", "--name", "alice", "--", "--fast")
	s.Must("new", "shell")
	s.WaitState("alice", api.Idle)
	wantNotOnDisk(t, s, secret)
	s.Must("kill-server")
	wantNotOnDisk(t, s, secret)

	s.Setenv("GOOSE_KEY", "")
	s.Setenv("DEPLOY_TOKEN", "")
	s.Refuses("GOOSE_KEY", "restart", "alice")

	// A variable that the kind does not require is named, and stops nothing.
	s.Setenv("GOOSE_KEY", "another")
	s.Write("goose.args", "")
	result := s.Run("restart", "alice")
	if said := result.Stdout + result.Stderr + s.Agent("alice").Warning; result.Code != 0 || !strings.Contains(said, "DEPLOY_TOKEN") {
		t.Errorf("nothing names DEPLOY_TOKEN: %s", result)
	}
	if args := s.WaitLine("goose.args"); args != "session --plain --fast" {
		t.Errorf("goose was given %q", args)
	}
}

func wantNotOnDisk(t *testing.T, s *harness.Sandbox, text string) {
	t.Helper()
	s.Check(filepath.WalkDir(s.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(s.Read(path), text) {
			t.Errorf("%s holds %q", path, text)
		}
		return err
	}))
}
