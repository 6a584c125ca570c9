package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// wantReceived types keys, and then a full stop to know that they have all arrived.
func wantReceived(t *testing.T, s *harness.Sandbox, tty *harness.TTY, a *harness.StandIn, typed, want string) {
	t.Helper()
	earlier := a.Received()
	tty.Type(typed + ".")
	s.Until("the keys have arrived", func() bool { return strings.Count(a.Received(), ".") > strings.Count(earlier, ".") })
	if got := strings.TrimPrefix(a.Received(), earlier); got != want+"." {
		t.Errorf("%.80q arrived as %d bytes, %.80q; want %.80q", typed, len(got), got, want)
	}
}

func TestInputOnARussianOrKoreanLayout(t *testing.T) {
	const ctrlC, koreanCtrlC, prefix = "\x1b[1089::99;5u", "\x1b[12618::99;5u", "\x1b[1080::98;5u"
	s := harness.New(t)
	alice := s.StandIn("alice")
	tty := attachWithoutTmux(s, alice, 100, 30)
	wantReceived(t, s, tty, alice, ctrlC+koreanCtrlC+"\x1b[27;5;1089~"+"\x1b[1092::97;3u\x1b[1092:1060:97;4u"+"да", "\x03\x03\x03\x1ba\x1bAда")
	alice.Show("\x1b[>1u")
	wantReceived(t, s, tty, alice, ctrlC, "\x1b[99;5u")
	alice.Show("\x1b[>5u")
	wantReceived(t, s, tty, alice, ctrlC, ctrlC)

	tty.Type(prefix + "ч") // x
	tty.WaitFor("Stop alice")
	tty.Type("н") // y
	s.WaitState("alice", "exited")
}

func TestInputPastedWithoutBracketsAllArrivesAndDecidesNothing(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	tty := attachWithoutTmux(s, alice, 100, 30)
	var pasted strings.Builder
	for i := range 100 {
		fmt.Fprintf(&pasted, "Line %d,\t%s\r", i, strings.Repeat("yes 日本 ", 16))
	}
	wantReceived(t, s, tty, alice, pasted.String(), pasted.String())
	wantReceived(t, s, tty, alice, strings.Repeat("\t", 12_000), strings.Repeat("\t", 12_000))

	tty.Type("\x15") // leaves no draft
	alice.Print("$ git push --force origin main\n")
	s.WaitGate()
	tty.Type("\x02g")
	tty.WaitFor("approve")
	open := func() bool { return len(s.Gates()) == 1 }
	s.Throughout(time.Second, "the gate is open", open)
	tty.Type("you pasted this by mistake")
	s.Throughout(time.Second, "the gate is open", open)
	tty.Type("y")
	s.WaitGates(0)

	tty.Type("\x02x")
	tty.WaitFor("Stop alice")
	tty.Type("you pasted this by mistake")
	s.Throughout(time.Second, "alice runs", func() bool { return s.Agent("alice").State != api.Exited })
	tty.Type("y")
	s.WaitState("alice", api.Exited)
}

func TestInputFocusAndTheWheelReachAProgramThatWantsThem(t *testing.T) {
	const wheel = "\x1b[<64;12;11M"
	s := harness.New(t)
	alice := s.StandIn("alice")
	tty := attachWithoutTmux(s, alice, 100, 30)
	wantReceived(t, s, tty, alice, "\x1b[O\x1b[I", "")
	alice.Show("\x1b[?1004h\x1b[?1049hfull screen\n")
	tty.WaitFor("full screen")
	wantReceived(t, s, tty, alice, "\x1b[O\x1b[I", "\x1b[O\x1b[I")
	wantReceived(t, s, tty, alice, wheel, "\x1b[A\x1b[A\x1b[A")
	alice.Show("\x1b[?1007l")
	wantReceived(t, s, tty, alice, wheel, "")
}

func TestTerminalClearedFromOutsideIsDrawnAgain(t *testing.T) {
	s := harness.New(t)
	startStandIns(s, "alice")
	term := s.Attach(80, 24)
	for _, keys := range []string{"\x02\x0c", "\x1b[O\x1b[I"} {
		term.WaitFor("I am alice", "1 idle")
		s.Finish(s.Command("sh", "-c", `printf '\033[2J' >`+term.Format("#{pane_tty}")))
		term.WaitGone("I am alice")
		term.Type(keys)
	}
	term.WaitFor("I am alice")
}

func TestTerminalThatNamesItselfGetsTrueColour(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice").Show("\x1b[48;2;0;40;0madded\x1b[m\n")
	term := s.Terminal(80, 24, "env", "-u", "COLORTERM", "-u", "TMUX", "TERM=xterm-256color", "conduit")
	s.Until("the line is dark green", func() bool { return strings.Contains(term.Styled(), "48;2;0;40;0m") })
}

func TestTerminalColoursReachAnAgentStartedBeforeAnyAttach(t *testing.T) {
	s := harness.New(t)
	s.TerminalColors("#000000", "#ffffff")
	s.Write("ask", `stty raw -echo; printf '\033]11;?\a'; exec cat >told`)
	term := s.Terminal(80, 24, "sh", "-c", `: >told; conduit new exec -- sh ask; echo started; read line; echo "$line" >next; cat`)
	term.WaitFor("started")
	s.Until("the agent is told of white", func() bool { return strings.Contains(s.Read("told"), "rgb:ffff/ffff/ffff") })
	term.Type("mine\r")
	if line := s.WaitLine("next"); line != "mine" {
		t.Errorf("the shell read %q", line)
	}
}
