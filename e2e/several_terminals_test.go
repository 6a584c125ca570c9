package e2e

import (
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

// watch attaches a terminal and waits until it shows the stand-in.
func watch(s *harness.Sandbox, a *harness.StandIn, cols, rows int, flags ...string) *harness.Terminal {
	a.Print("watch me\n")
	term := s.Attach(cols, rows, append([]string{"attach", a.Name}, flags...)...)
	term.WaitFor("watch me")
	return term
}

func TestClientsTwoTerminalsShowAndTypeAtOneAgent(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	desktop := watch(s, alice, 120, 30)
	laptop := watch(s, alice, 120, 30)
	alice.Print("news for both\n")
	desktop.WaitFor("news for both")
	laptop.WaitFor("news for both")
	desktop.Type("one ")
	alice.WaitReceived("one ")
	laptop.Type("two")
	alice.WaitReceived("one two")
}

func TestClientsPanesFollowTheTerminalLastUsed(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	width := func() int { cols, _ := alice.Size(); return cols }
	long := strings.Repeat("0123456789", 10)

	desktop := watch(s, alice, 160, 40)
	wide := width()
	alice.Show(long + strings.Repeat("\n", 50))
	phone := watch(s, alice, 65, 35)
	s.Until("the pane fits the phone", func() bool { return width() <= 65 })
	desktop.Type("a")
	s.Until("the pane fits the desk", func() bool { return width() == wide })
	phone.Type("b")
	s.Until("the pane fits the phone again", func() bool { return width() <= 65 })

	phone.Close()
	s.Until("the pane fits the desk again", func() bool { return width() == wide })
	if history := s.Must("capture", "alice", "--history"); !strings.Contains(history, long) {
		t.Errorf("history is not full width again:\n%s", history)
	}
}

func TestClientsTheLastUsedKeepsItsPlaceWhenItReturnsLate(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	alice := s.StandIn("alice")
	width := func() int { cols, _ := alice.Size(); return cols }
	desktop := watch(s, alice, 160, 40)
	client := s.Running("conduit attach alice")[0]
	wide := width()
	watch(s, alice, 65, 35)
	desktop.Type("a")
	s.Until("the pane fits the desk", func() bool { return alice.Received() == "a" && width() == wide })
	alice.Print("typed\n")
	desktop.WaitFor("typed")

	client.Signal(syscall.SIGSTOP)
	defer client.Signal(syscall.SIGCONT)
	s.Must("server", "restart")
	s.Until("the phone stands in", func() bool { return width() <= 65 })
	client.Signal(syscall.SIGCONT)
	s.Until("the pane fits the desk again", func() bool { return width() == wide })
}

func TestClientsReadOnlyTerminalNeitherTypesNorResizes(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice", "--size", "50x12")
	viewer := watch(s, alice, 160, 40, "--read-only")
	viewer.Type("ignored")
	if cols, rows := alice.Size(); cols != 50 || rows != 12 {
		t.Errorf("the pane became %dx%d", cols, rows)
	}
	viewer.Keys("C-b", "d")
	viewer.WaitExit()
	s.Must("keys", "alice", "over")
	if got := alice.WaitReceived("over"); got != "over" {
		t.Errorf("alice received %q", got)
	}
}

func TestClientsTerminalThatStopsReadingHoldsNobodyUp(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	alice := s.StandIn("alice")
	stalled := watch(s, alice, 200, 50)
	client := s.Running("conduit attach alice")[0]
	client.Signal(syscall.SIGSTOP)
	defer client.Signal(syscall.SIGCONT)
	other := watch(s, alice, 200, 50)

	// Many different screens, slowly enough that each is a frame: more than a socket holds.
	alice.Do("for i in $(seq 80); do head -c 6000 /dev/urandom | base64 | tr -d '\\n'; sleep 0.02; done; echo; echo all printed")
	other.WaitFor("all printed")

	client.Signal(syscall.SIGCONT)
	stalled.WaitFor("all printed")
}
