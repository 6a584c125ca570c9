package e2e

import (
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestCrashKilledServerKeepsProcessScreenHistoryAndModes(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice", "--size", "60x10")
	alice.Do("seq 500")
	alice.Show("\x1b[?1h\x1b[6n")
	reply := alice.WaitReceived("R")
	pid := s.Agent("alice").PID
	holder := s.Server().HolderPID
	history := s.Must("capture", "alice", "--history")

	s.Crash()

	if s.Agent("alice").PID != pid || s.Server().HolderPID != holder {
		t.Error("the agent or the holder is a new process")
	}
	if now := s.Must("capture", "alice", "--history"); now != history {
		t.Errorf("history was:\n%s\nand is:\n%s", history, now)
	}
	s.Must("keys", "alice", "Up", "over")
	if got, want := alice.WaitReceived("over"), reply+"\x1bOAover"; got != want {
		t.Errorf("alice received %q, want %q: no second reply, and the key in her mode", got, want)
	}
	alice.Show("still here")
}

func TestCrashOpenGatesSurviveAKilledServerAndDecidedOnesStayClosed(t *testing.T) {
	s := harness.New(t)
	carol := s.StandIn("carol")
	carol.Print("git push --force\n")
	s.Must("approve", s.WaitGate().ID)
	command, proceed := aboutToDelete(s, s.StandIn("alice"))
	screen := s.WaitGate()
	proceed()
	prompt := asking(s, "bob", "Overwrite the config? [y/N] ")
	sendWaits(t, s, "bob", "hello")

	s.Crash()

	s.WaitState("carol", api.Idle)
	if gates := s.Gates(); len(gates) != 2 || gates[0].ID != screen.ID || gates[1].ID != prompt.ID {
		t.Fatalf("gates were %s and %s, and are %+v", screen.ID, prompt.ID, gates)
	}
	if !command.Frozen() || !s.Exists(artifact) {
		t.Fatal("the crash let the command go")
	}
	s.Must("approve", screen.ID)
	s.Must("approve", prompt.ID)
	s.Until("build/ is deleted", func() bool { return !s.Exists("build") })
	s.Until("bob has his answer and his message", func() bool { return s.Read("bob.answer") == "y\n[User] hello\n" })
}

func TestCrashExitWhileTheServerIsDownIsCollected(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `echo $$ >pid; until [ -e go ]; do sleep 0.05; done; echo last words; exit 7`)
	alice := s.WaitPID("pid")
	server := harness.Process(s.Server().PID)
	server.Signal(syscall.SIGSTOP)
	defer server.Kill()
	s.Write("go", "")
	s.Until("alice has exited", func() bool { return !alice.Alive() })
	server.Kill()

	if code := s.WaitState("alice", api.Exited).ExitCode; code == nil || *code != 7 {
		t.Errorf("exit_code = %v, want 7", code)
	}
	s.WaitScreen("alice", "last words")
}

func TestCrashAttachedTerminalRidesOutAKilledServer(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := watch(s, alice, 120, 30)
	s.Crash()
	alice.Print("after the crash\n")
	term.WaitFor("watch me", "after the crash")
	term.Type("hello")
	alice.WaitReceived("hello")
}

func TestServerRestartLeavesAgentsRunning(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	before := s.Server()
	s.Must("server", "restart")
	if after := s.Server(); after.PID == before.PID || after.HolderPID != before.HolderPID || after.Version == "" {
		t.Errorf("the server was %+v and is %+v", before, after)
	}
	alice.Show("still here")
}
