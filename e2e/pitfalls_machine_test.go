package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// startIdleProcesses starts processes that have nothing to do with Conduit, and last as long as the test.
func startIdleProcesses(t *testing.T, s *harness.Sandbox, n int) {
	t.Helper()
	cmd := s.Command("sh", "-c", fmt.Sprintf("exec 3<&0; for i in $(seq %d); do read end <&3 & done; echo >crowded; wait", n))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	end, err := cmd.StdinPipe()
	s.Check(err)
	ended := s.Start(cmd)
	t.Cleanup(func() {
		end.Close()
		if result := ended(); result.Code != 0 {
			t.Errorf("the crowd: %s", result)
		}
	})
	s.WaitLine("crowded")
}

func TestServerSleepsWithThirtyIdlePanes(t *testing.T) {
	s := harness.Alone(t) // the crowd would slow the other tests
	s.NeedsLinux()
	for i := range 30 {
		switch name := fmt.Sprint("pane", i); i % 3 {
		case 0:
			s.Exec(name, "echo ready; exec cat")
		case 1:
			s.Must("new", "shell", "--name", name)
		default:
			s.Hooked(name).Ask("ls")()
		}
	}
	tty := s.TTY(200, 50, "attach", "pane0")
	tty.WaitFor("ready")
	server := s.Server()
	startIdleProcesses(t, s, 3000)

	// Anything that polls more often than this keeps the wait from ending.
	const stillness = 6 * time.Second
	type counts struct{ holder, server, client, bytes int }
	var last counts
	var since time.Time
	s.Until("no thread wakes and no byte is sent", func() bool {
		now := counts{harness.Process(server.HolderPID).WakeUps(), harness.Process(server.PID).WakeUps(), tty.Client.WakeUps(), tty.Written()}
		if now != last {
			last = now
			since = time.Now()
			t.Logf("%+v", now)
		}
		return time.Since(since) > stillness
	})
	if min(last.holder, last.server, last.client) == 0 {
		t.Skip("skipped: this kernel does not count wake-ups")
	}
	tty.Type("awake")
	tty.WaitFor("awake")
}

func TestServerSurvivesReplacingItsBinary(t *testing.T) {
	s := harness.New(t)
	installed := s.Root + "/installed/conduit"
	// As a package manager does, this puts a new file in the old one's place.
	upgrade := func() {
		shellIn(t, s, s.Root, "mkdir -p installed; cp "+harness.Quote(s.Command("conduit").Path)+" next; mv next installed/conduit")
	}
	upgrade()
	s.Setenv("PATH", s.Root+"/installed:"+s.Getenv("PATH"))
	old := s.Hooked("old")
	before := s.Server()
	upgrade()

	for name, agent := range map[string]*harness.Hooked{"old": old, "new": s.Hooked("new")} {
		if passed := agent.Ask("ls")(); passed.Code != 0 {
			t.Errorf("the %s agent's hook refused a harmless command: %s", name, passed)
		}
		held := agent.Ask("git push --force origin main")
		gate := s.WaitGate()
		if r := s.Finish(s.Command(installed, "approve", gate.ID)); r.Code != 0 || gate.Source != api.SourceHook {
			t.Errorf("approving %+v: %s", gate, r)
		}
		if approved := held(); !strings.Contains(approved.Stdout, `"allow"`) {
			t.Errorf("the %s agent's hook answered: %s", name, approved)
		}
	}
	s.Terminal(120, 30, installed).WaitFor("old", "new")
	if now := s.Server(); now.PID != before.PID {
		t.Errorf("the server was %+v and is %+v", before, now)
	}
}
