package e2e

import (
	"testing"
	"time"

	"github.com/gofrs/flock"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestSlowDiskStopsNoPaneAndNoGuard(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	hooked := s.Hooked("api")
	guarded := s.StandIn("web")
	s.Exec("echo", "exec cat")
	term := s.Attach(120, 40, "attach", "echo")
	term.WaitFor("3 echo")
	term.Type("before")
	s.WaitScreen("echo", "before")

	lock := flock.New(s.Paths().In("gates.json.lock"))
	s.Check(lock.Lock())
	defer lock.Close()
	s.Write(artifact, "compiled\n")
	verdict := hooked.Ask("git push --force origin main")
	held := s.WaitGate()
	approval := s.Start(s.Command("conduit", "approve", held.ID))

	// The approval cannot be recorded, so it has no effect. All else goes on.
	s.Throughout(4*time.Second, "the gate stays open", func() bool { return len(s.Gates()) == 1 })
	s.Must("keys", "echo", "+during")
	s.WaitScreen("echo", "before+during")
	guarded.Print("Running: rm -rf build\n")
	process := harness.Process(s.WaitState("web", api.Gated).PID)
	s.Until("the other agent is frozen", process.Frozen)

	s.Check(lock.Unlock())
	if r := approval(); r.Code != 0 {
		t.Errorf("approve: %s", r)
	}
	if r := verdict(); !harness.ContainsAll(r.Stdout, "allow") {
		t.Errorf("the hook got %s", r)
	}
}
