package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"conduit/agent/pane"
	"conduit/e2e/harness"
)

// attachWithoutTmux shows the stand-in on a terminal with no tmux in between.
func attachWithoutTmux(s *harness.Sandbox, a *harness.StandIn, cols, rows int) *harness.TTY {
	tty := s.TTY(cols, rows, "attach", a.Name)
	sized(s, a, cols-2, rows-4)
	a.Print("watch me\n")
	tty.WaitFor("watch me")
	return tty
}

func TestTerminalInputThatIsSplitAcrossReadsArrivesWhole(t *testing.T) {
	// This is longer than a lone Esc is waited on, as a lost packet makes it.
	const gap = 80 * time.Millisecond
	const wheel, wheelInPane = "\x1b[<64;12;11M", "\x1b[<64;11;9M"
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Show("\x1b[?1000h\x1b[?1006h\x1b[?2004h")
	tty := attachWithoutTmux(s, alice, 80, 24)
	for _, test := range []struct {
		before, split, after string
		firstCut             int
		want                 string
	}{
		{wheel, wheel, "", 1, wheelInPane + wheelInPane},
		{"", wheel, "", 3, wheelInPane},
		{"", "\x1b[1;3D", "", 3, "\x1b[1;3D"},
		{"", "日", "", 1, "日"},
		{"\x1b[200~one ", "語", "\x1b[201~", 1, "\x1b[200~one 語\x1b[201~"},
		{"\x1b[200~two", "\x1b[201~", "", 1, "\x1b[200~two\x1b[201~"},
	} {
		for cut := test.firstCut; cut < len(test.split); cut++ {
			earlier := alice.Received()
			tty.Type(test.before + test.split[:cut])
			time.Sleep(gap)
			tty.Type(test.split[cut:] + test.after + ".")
			s.Until(fmt.Sprintf("%q, cut at %d, has arrived", test.split, cut), func() bool {
				return strings.Count(alice.Received(), ".") > strings.Count(earlier, ".")
			})
			if got := strings.TrimPrefix(alice.Received(), earlier); got != test.want+"." {
				t.Errorf("%q, cut at %d, arrived as %q", test.split, cut, got)
			}
		}
	}
}

func TestTerminalEveryControlKeyGoesToTheAgentAndEndsNothing(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	tty := attachWithoutTmux(s, alice, 80, 24)
	var keys []rune
	for key := range rune(0x80) {
		if !strings.ContainsRune("\x00\x02\x1b", key) { // the prefixes, and Esc
			keys = append(keys, key)
		}
	}
	typed := string(keys) + "é"
	tty.Type(typed)
	if got := alice.WaitReceived("é"); got != typed || !tty.Client.Alive() {
		t.Errorf("alice received %q; the client runs: %t", got, tty.Client.Alive())
	}
}

func TestTerminalLargeSynchronizedFramesAreNeverSeenInPart(t *testing.T) {
	const cols, rows = 140, 64
	s := harness.New(t)
	alice := s.StandIn("alice")
	tty := attachWithoutTmux(s, alice, cols+2, rows+4)
	// Each frame clears the screen and fills it with a letter that the chrome lacks.
	letters := []string{"α", "β", "γ", "δ", "ε", "ζ"}
	for i, letter := range letters {
		var frame strings.Builder
		frame.WriteString("\x1b[?2026h\x1b[2J\x1b[H")
		for cell := range cols * rows {
			fmt.Fprintf(&frame, "\x1b[1;%d;%dm%s", 31+cell%6, 40+i, letter)
		}
		frame.WriteString("\x1b[m\x1b[?2026l")
		if frame.Len() < 95<<10 {
			t.Fatalf("a frame is only %d bytes", frame.Len())
		}
		s.Write(fmt.Sprint("frame", i), frame.String())
	}
	whole := func(screen, letter string) bool { return strings.Count(screen, letter) == cols*rows }
	shown := func(letter string) {
		s.Until("the frame of "+letter+" is shown", func() bool { return whole(tty.Screen(), letter) })
	}
	alice.Do("cat frame0")
	shown(letters[0])

	// An update that outlasts the timeout is shown as it is, as on a starved machine.
	var hiddenUntil atomic.Int64
	paint := func(script string) {
		hiddenUntil.Store(time.Now().Add(pane.UpdateTimeout).UnixNano())
		alice.Do(script)
	}
	var torn string
	tty.Observe(func(screen string) {
		for _, letter := range letters {
			if whole(screen, letter) {
				return
			}
		}
		if time.Now().UnixNano() < hiddenUntil.Load() {
			torn = screen
		}
	})
	// In a burst; then with a pause after the clearing, and another half way.
	paint("for i in 1 2 3 1 2 3 1 2 3; do cat frame$i; done")
	shown(letters[3])
	for _, i := range []int{4, 5} {
		paint(fmt.Sprintf("{ head -c 15; sleep 0.05; head -c 50001; sleep 0.05; cat; } <frame%d", i))
		shown(letters[i])
	}
	tty.Close()
	if torn != "" {
		t.Errorf("the terminal showed:\n%s", torn)
	}
}

func TestTerminalEveryKindOfWideCharacterLeavesTheBorderInItsColumn(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice", "bob")[0]
	term := s.Attach(100, 30)
	sized(s, alice, 48, 26)
	samples := []string{"日本語", "🇯🇵🇫🇷", "👨‍👩‍👧", "🏳️‍🌈", "ｶﾞｷﾞﾊﾟ", "👍🏽", "❤️", "e\u0301"}
	// The second time, each row is drawn over another.
	for pass := range 2 {
		text := []byte("\x1b[H")
		for i := range samples {
			text = fmt.Appendf(text, "row%d %s end%d\x1b[K\n", i, samples[(i+pass)%len(samples)], pass)
		}
		alice.Print(string(text))
		var screen string
		s.Until("every row is drawn", func() bool {
			screen = term.Screen()
			return strings.Count(screen, fmt.Sprint("end", pass)) == len(samples)
		})
		// Only tmux knows how wide it takes these to be, so it is asked: a row that is
		// printed again up to the border leaves the cursor in the border's column.
		for row := range strings.Lines(screen) {
			if inside, _, _ := strings.Cut(strings.TrimPrefix(row, "│"), "│"); strings.HasPrefix(inside, "row") {
				ruler := s.Terminal(100, 2, "printf", "%s|", inside)
				ruler.WaitFor("|")
				if x, _, _ := ruler.Cursor(); x != 49 {
					t.Errorf("the border is in column %d of %q", x, row)
				}
				ruler.Close()
			}
		}
	}
}

// An input method shows its candidates at the terminal's cursor, even a hidden one:
// some agents hide it and draw their own.
func TestTerminalInputMethodFindsTheCursorInTheFocusedPane(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	alice := agents[0]
	bob := agents[1]
	term := s.Attach(100, 30)
	sized(s, bob, 48, 26)
	cursorAt := func(x, y int, visible bool) {
		t.Helper()
		s.Until(fmt.Sprintf("the cursor is at %d,%d, visible: %t", x, y, visible), func() bool {
			atX, atY, shows := term.Cursor()
			return atX == x && atY == y && shows == visible
		})
	}
	alice.Print("\x1b[2J\x1b[H🇯🇵👨‍👩‍👧日本")
	bob.Print("\x1b[2J\x1b[H\x1b[?25l> ")
	cursorAt(9, 2, true)

	term.Keys("C-b", "n")
	term.Type("変換済み")
	bob.WaitReceived("変換済み")
	alice.Print("\nnews from alice")
	term.WaitFor("news from alice")
	cursorAt(53, 2, false)
}
