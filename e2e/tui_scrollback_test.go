package e2e

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"conduit/e2e/harness"
)

func TestScrollbackHistoryIsSearchedCopiedAndPasted(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	alice.Show("the needle is here\n" + strings.Repeat("hay\n", 500))

	term.Type("\x02[?needle\r")
	term.WaitFor("the needle is here", "match 1 of 1")
	term.Shoot("scrollback")
	term.Type("v$y")
	s.Until("the text is on the clipboard", func() bool { return term.Clipboard() == "needle is here" })
	term.Keys("C-b", "]")
	if got := alice.WaitReceived("here"); got != "needle is here" {
		t.Errorf("alice got %q", got)
	}
}

func TestScrollbackDraggingCopies(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	alice.Show(strings.Repeat("hay\n", 50) + "one two\nthree four\n")
	x, y := term.Find("two")
	term.Drag(x, y, x, y+1)
	s.Until("the selection is on the clipboard", func() bool { return term.Clipboard() == "two\nthree" })
}

func TestScrollbackWheelScrollsHistoryUnlessTheProgramTakesTheMouse(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	alice.Show("the top\n" + strings.Repeat("hay\n", 22))
	term.WaitFor("hay")
	term.WaitGone("the top")
	term.Wheel(10, 10, -3)
	term.WaitFor("the top", "scrollback")
	term.Wheel(10, 10, 3)
	term.WaitGone("scrollback")

	alice.Show("\x1b[?1000h\x1b[?1006hmouse on\n")
	term.WaitFor("mouse on")
	term.Wheel(10, 10, -1)
	if got := alice.WaitReceived("M"); got != "\x1b[<64;10;9M" {
		t.Errorf("alice got %q", got)
	}
}

func TestScrollbackClicksCopyAWordOrALineWithItsTab(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	alice.Show("see\t(src/main.go) now\n")
	x, y := term.Find("main")
	click := ansi.MouseSgr(0, x, y, false) + ansi.MouseSgr(0, x, y, true)
	for i, want := range []string{"src/main.go", "see\t(src/main.go) now"} {
		term.Type(strings.Repeat(click, i+2))
		s.Until(want+" is on the clipboard", func() bool { return term.Clipboard() == want })
		term.WaitGone("scrollback")
		term.Click(x+1, y) // ends the count
	}
}

func TestScrollbackDragHeldAboveThePaneScrolls(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	text := "top\n" + strings.Repeat("hay\n", 40) + "end"
	alice.Show(text + "\n")
	x, y := term.Find("end ")
	term.Type(ansi.MouseSgr(0, x+2, y, false) + ansi.MouseSgr(32, x, 0, false))
	term.WaitFor("top")
	term.Type(ansi.MouseSgr(0, x, 0, true))
	s.Until("it is all on the clipboard", func() bool { return term.Clipboard() == text })
}

func TestScrollbackTypingAfterTheWheelGoesToTheAgent(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := s.Attach(80, 24)
	sized(s, alice, 78, 20)
	alice.Show("the top\n" + strings.Repeat("hay\n", 40))
	term.WaitFor("shown")
	term.Wheel(10, 10, -20)
	term.WaitFor("the top", "scrollback")
	term.Shoot("wheel")
	term.Type("yes, quite.")
	if got := alice.WaitReceived("."); got != "yes, quite." {
		t.Errorf("alice got %q", got)
	}
	term.WaitGone("the top")

	// The prefix takes the keys, and keeps the place.
	term.Wheel(10, 10, -20)
	term.WaitFor("the top")
	term.Type("\x02[")
	term.WaitFor("the top", "y copy")
}
