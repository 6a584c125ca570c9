package e2e

import (
	"strconv"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestKeysTypesAsTmuxSendKeysDoes(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.Must("keys", "alice", "héllo wörld", "Enter", "C-c", "Tab", "Up", "M-x", "BSpace", "Space", "Escape", "end.")
	if got, want := alice.WaitReceived("end."), "héllo wörld\r\x03\t\x1b[A\x1bx\x7f \x1bend."; got != want {
		t.Errorf("alice received %q, want %q", got, want)
	}
}

func TestKeysRunInAShellPane(t *testing.T) {
	s := harness.New(t)
	name := s.Must("new", "shell")
	s.Must("keys", name, "echo $((6 * 7))th", "Enter")
	s.WaitScreen(name, "42th")
}

func TestCapturePrintsTheRenderedScreenALineARow(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `printf 'wrong\r\033[1;31mright\033[m\033[3;5H日本 0123456789abcdef'`, "--size", "20x4")
	s.WaitState("alice", api.Exited)
	if got, want := s.Must("capture", "alice"), "right\n\n    日本 0123456789a\nbcdef"; got != want {
		t.Errorf("capture printed %q, want %q", got, want)
	}
}

func TestCaptureHistoryHoldsTenThousandLines(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "seq 12000", "--size", "40x10")
	s.WaitState("alice", api.Exited)
	if screen := s.Screen("alice"); !strings.HasPrefix(screen, "11992\n") {
		t.Errorf("without --history, capture printed:\n%s", screen)
	}
	lines := strings.Fields(s.Must("capture", "alice", "--history"))
	if len(lines) < 10000 {
		t.Fatalf("history has %d lines", len(lines))
	}
	for i, line := range lines {
		if want := strconv.Itoa(12001 - len(lines) + i); line != want {
			t.Fatalf("line %d of history is %q, want %q", i, line, want)
		}
	}
}

func TestPaneProgramsQueriesAreAnsweredWithNoTerminalAttached(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Print("\x1b[3;7H\x1b[6n\x1b[c")
	alice.WaitReceived("\x1b[3;7R\x1b[?")
}
