package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

func TestTerminalIsLeftAsItWasFound(t *testing.T) {
	for name, leave := range map[string]func(*harness.Sandbox, *harness.Terminal){
		"detach":      func(_ *harness.Sandbox, term *harness.Terminal) { term.Keys("C-b", "d") },
		"a signal":    func(s *harness.Sandbox, _ *harness.Terminal) { s.WaitPID("client").Signal(syscall.SIGTERM) },
		"kill-server": func(s *harness.Sandbox, _ *harness.Terminal) { s.Must("kill-server") },
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			term := s.Terminal(100, 30, "sh", "-c", `stty -g >before; sh -c 'echo $$ >client; exec conduit'; stty -g >after; cat`)
			term.WaitFor("No agents here yet")
			leave(s, term)
			if before, after := s.WaitLine("before"), s.WaitLine("after"); before != after {
				t.Errorf("the line settings were %s and are %s", before, after)
			}
			s.Until("the modes are reset", func() bool {
				return term.Format("#{alternate_on}#{mouse_any_flag}#{mouse_sgr_flag}#{cursor_flag}") == "0001"
			})
		})
	}
}

func TestTerminalColoursAreFollowed(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice", "bob")[0]
	term := s.Attach(100, 30)
	term.WaitFor("I am alice", "2 idle")
	dark := term.Styled()

	// This is a terminal's report that its colours are black on white.
	term.Type("\x1b]10;rgb:0000/0000/0000\a\x1b]11;rgb:ffff/ffff/ffff\a")
	s.Until("the theme has changed", func() bool { return term.Styled() != dark })
	term.Shoot("light")
	term.Type("x")
	alice.WaitReceived("x")
	alice.Print("\x1b]11;?\a")
	alice.WaitReceived("rgb:ffff/ffff/ffff")
}

func TestTerminalNoColorShowsFocusByShape(t *testing.T) {
	s := harness.New(t)
	s.Setenv("NO_COLOR", "yes")
	startStandIns(s, "alice", "bob")
	term := s.Attach(100, 30)
	term.WaitFor("┏━ ▸ 1 alice", "╭─ 2 bob", "I am bob")
	term.Shoot("no-color")
	if colour := regexp.MustCompile(`\x1b\[([0-9]+;)*(3[0-8]|4[0-8]|9[0-7])[;m]`).FindString(term.Styled()); colour != "" {
		t.Errorf("the screen has the colour %q", colour)
	}
}

func TestTerminalWideCharactersLeaveBordersStraightAndTheCursorInPlace(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice", "bob")[0]
	term := s.Attach(100, 30)
	sized(s, alice, 48, 26)
	alice.Print("\x1b[2J\x1b[H日本語 ｶﾅ")
	term.WaitFor("│日本語 ｶﾅ" + strings.Repeat(" ", 39) + "│")
	if x, y, visible := term.Cursor(); x != 10 || y != 2 || !visible {
		t.Errorf("the cursor is at %d,%d, visible: %v", x, y, visible)
	}
}

func TestTerminalHoverReachesOnlyAProgramThatAsksForIt(t *testing.T) {
	const hover = "\x1b[<35;6;5M"
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	agents[0].Show("\x1b[?1003h\x1b[?1006h")
	term := s.Attach(100, 30)
	s.Until("the terminal reports hover", func() bool { return term.Format("#{mouse_all_flag}") == "1" })
	term.Type(hover)
	agents[0].WaitReceived("\x1b[<35;5;3M")

	term.Keys("C-b", "n")
	s.Until("it reports only drags", func() bool { return term.Format("#{mouse_all_flag}#{mouse_button_flag}") == "01" })
	term.Type("\x1b[<35;60;5Mx")
	if got := agents[1].WaitReceived("x"); got != "x" {
		t.Errorf("bob got %q", got)
	}
}

func TestTerminalIdleSecondTerminalLeavesThePanesSizeAlone(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice")[0]
	busy := s.Attach(120, 40)
	sized(s, alice, 118, 36)
	idle := s.Terminal(100, 30, "sh", "-c", `sh -c 'echo $$ >client; exec conduit'; cat`)
	sized(s, alice, 98, 26)
	busy.Type("x")
	sized(s, alice, 118, 36)

	// The idle terminal is made to lay its panes out last.
	client := s.WaitPID("client")
	client.Signal(syscall.SIGSTOP)
	startStandIns(s, "bob")
	sized(s, alice, 58, 36)
	client.Signal(syscall.SIGCONT)
	idle.WaitFor("I am bob")
	if cols, rows := alice.Size(); cols != 58 || rows != 36 {
		t.Errorf("alice is %dx%d", cols, rows)
	}
}
