package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"conduit/e2e/harness"
)

func TestOutputClearedLinesStayInHistoryAndAreGatedOnce(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice", "--size", "60x24")
	alice.Do("seq 30")
	alice.Print("$ git push --force origin main\n")
	s.Must("approve", s.WaitGate().ID)
	for range 3 {
		alice.Show("\x1b[H\x1b[2J$ git push --force origin main\n")
	}
	history := strings.Fields(s.Must("capture", "alice", "--history"))
	for i := range 30 {
		if history[i] != fmt.Sprint(i+1) {
			t.Fatalf("history is %q", history)
		}
	}
	if gates := s.Gates(); len(gates) > 0 {
		t.Errorf("the line was held again: %v", gates)
	}
}

func TestOutputWrappedURLIsOneLinkAlsoWhenZoomed(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice", "bob")[0]
	tty := s.TTY(100, 30, "attach", "alice")
	sized(s, alice, 48, 26)
	url := "https://example.com/" + strings.Repeat("0123456789", 11)
	alice.Print("open " + url + ".\n")
	link := regexp.MustCompile("\x1b]8;(id=\\w+);" + regexp.QuoteMeta(url) + "\x1b\\\\(?:\x1b\\[m)?([^\x1b]*)")
	linkedOver := func(rows int) {
		t.Helper()
		s.Until(fmt.Sprint("one link covers ", rows, " rows"), func() bool {
			var text strings.Builder
			ids := map[string]bool{}
			parts := link.FindAllStringSubmatch(tty.Styled(), -1)
			for _, part := range parts {
				ids[part[1]] = true
				text.WriteString(part[2])
			}
			return len(parts) == rows && len(ids) == 1 && text.String() == url
		})
	}
	linkedOver(3)
	tty.Type("\x02z")
	linkedOver(2)
}

func TestOutputBellOrNoticeMarksAHiddenPaneUntilItIsSeen(t *testing.T) {
	s := harness.New(t)
	bob := startStandIns(s, "alice", "bob")[1]
	term := s.Attach(120, 30, "attach", "alice")
	for _, layout := range []string{"3-up", "grid", "canvas", "board"} {
		term.WaitFor(layout)
		term.Keys("C-b", "Space")
	}
	term.WaitFor("1-up", "I am alice", "+1 more")
	sent := term.Record()
	for _, c := range []struct{ output, notice string }{
		{"\x1b]777;notify;Build;done\a", "bob says: Build: done"}, {"\a", ""}, {"\x1b]9;tests pass\a", ""},
	} {
		bob.Show("\x1b]9;4;1;50\a")
		if s.Agent("bob").Rang {
			t.Fatal("progress has marked the pane")
		}
		bob.Print(c.output)
		term.WaitFor("♪", c.notice)
		term.Shoot("rang")
		term.Keys("C-b", "2")
		term.WaitFor("I am bob")
		term.WaitGone("♪")
		term.Keys("C-b", "1")
		term.WaitFor("I am alice")
	}
	s.Until("the notice has reached the desktop", func() bool { return strings.Contains(sent(), "notify;Conduit;bob says: Build: done") })
}

func TestOutputHistoryKeepsItsLengthThroughARestart(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[scrollback]\nlines = 100001\n")
	s.Refuses("from 0 to 100000 lines", "new", "shell")
	s.Write(s.Paths().ConfigFile(), "[scrollback]\nlines = 12_000\n")
	alice := s.StandIn("alice", "--size", "80x10")
	s.Write(s.Paths().ConfigFile(), "")
	// This is enough for the journal to be replaced by a snapshot.
	alice.Do("seq -f %070g 40000")
	alice.Show("")
	s.WaitState("alice", "idle")
	s.Crash()
	alice.Do("seq 3000")
	alice.Show("")
	if lines := strings.Count(s.Must("capture", "alice", "--history"), "\n") + 1; lines != 12_000+10 {
		t.Errorf("history and screen have %d lines", lines)
	}
}

func TestCaptureKeepsColoursOnRequest(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice", "--size", "20x3").Show("\x1b[31mold\x1b[m\n\x1b[1;38;2;1;2;3mnew\x1b[m\n")
	const old, recent = "\x1b[31mold\x1b[m\n", "\x1b[1;38;2;1;2;3mnew\x1b[m\n"
	if got := s.Must("capture", "alice", "--color"); !strings.HasPrefix(got, recent) {
		t.Errorf("the screen is %q", got)
	}
	if got := s.Must("capture", "alice", "-e", "--history"); !strings.HasPrefix(got, old+recent) {
		t.Errorf("with history it is %q", got)
	}
}

func TestLogHasWhatAPanePrintsWhileItIsOn(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	if result := alice.Run("conduit log alice own.log"); !strings.Contains(result.Stderr, "an agent may not") || s.Exists("own.log") {
		t.Errorf("an agent that starts a log gets %s", result)
	}
	s.Refuses("no such file", "log", "alice", "missing/alice.log")
	alice.Show("before")
	path := s.Must("log", "alice", "alice.log")
	alice.Show("\x1b[31mone")
	s.Must("server", "restart")
	alice.Show("two")
	s.Until("the log has it", func() bool { return strings.Contains(s.Read(path), "two") })
	s.Crash()
	alice.Show("three")
	s.Must("log", "alice", "--off")
	alice.Show("after")
	logged := regexp.MustCompile(`shown \d+\.\r\n`).ReplaceAllString(s.Read("alice.log"), " ")
	stat, err := os.Stat(path)
	s.Check(err)
	if logged != "\x1b[31mone two three " || stat.Mode() != 0o600 {
		t.Errorf("the log has mode %v and %q", stat.Mode(), logged)
	}
}

func TestLogIsSwitchedByAKeyAndWarnsOfAFileThatIsGone(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(140, 20)
	term.WaitFor("I am alice")
	term.Keys("C-b", "L")
	term.WaitFor("Logging to", "logged")
	term.Shoot("logged")
	path := s.Agent("alice").Log
	alice.Print("news")
	s.Until("the log has it", func() bool { return s.Read(path) == "news" })
	s.Check(os.Remove(path))
	alice.Show("more")
	s.Until("alice has a warning", func() bool { return strings.Contains(s.Agent("alice").Warning, "its log cannot be written") })
	term.Keys("C-b", "L")
	term.WaitFor("Stopped logging")
	term.WaitGone("logged")
}

func TestTerminalLettersOfDisputedWidthAreAllShown(t *testing.T) {
	s := harness.New(t)
	alice := startStandIns(s, "alice", "bob")[0]
	term := s.Attach(100, 30)
	sized(s, alice, 48, 26)
	samples := []string{"परीक्षण विफल", "น้ำ", "ｶﾞｷﾞ"}
	alice.Print(strings.Join(samples, " end\n") + " end\n")
	for row := range strings.Lines(term.WaitFor(samples...)) {
		inside, _, closed := strings.Cut(strings.TrimPrefix(row, "│"), "│")
		if strings.Contains(inside, " end") {
			// Only tmux knows how wide it takes these to be.
			ruler := s.Terminal(100, 2, "printf", "%s|", inside)
			ruler.WaitFor("|")
			if x, _, _ := ruler.Cursor(); x != 49 || !closed {
				t.Errorf("the border is in column %d of %q", x, row)
			}
		}
	}
}

func TestTerminalWithoutUTF8GetsOnlyASCII(t *testing.T) {
	for _, variable := range []string{"LANG=C", "TERM=vt100"} {
		t.Run(variable, func(t *testing.T) {
			s := harness.New(t)
			startStandIns(s, "alice", "bob")
			term := s.Terminal(150, 30, "env", variable, "conduit")
			screen := term.WaitFor("|I am alice", "|I am bob", "+------")
			term.Shoot("ascii-" + variable)
			// The one question mark that belongs is the key for help.
			if strings.ContainsFunc(screen, func(r rune) bool { return r > unicode.MaxASCII }) || strings.Count(screen, "?") > strings.Count(screen, "? help") {
				t.Errorf("the terminal shows:\n%s", screen)
			}
		})
	}
}
