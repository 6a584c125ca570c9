package e2e

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
)

func TestFilePickerChosenAgentIsAskedAboutAFile(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		s.Write("src/cart.go", "")
		s.Write("src/odd\x1b[2J\nname", "")
		agents := startStandIns(s, "alice", "bob")
		term := s.Attach(cols, 24)
		term.WaitFor("I am alice")
		term.Keys("C-b", "F")
		term.WaitFor("src/", "README.md")
		term.Type("sr\r")
		term.WaitFor("cart.go", "odd␛[2J ↵ name")
		term.Type("CART")
		term.WaitFor("ask about it")
		term.Shoot(fmt.Sprint("files-", cols))

		term.Type("\rwhy so slow?\t ")
		term.WaitFor("Ask about cart.go", "‹ shop/bob ›")
		term.Shoot(fmt.Sprint("files-ask-", cols))
		term.Keys("Enter")
		agents[1].WaitReceived(fmt.Sprintf("[User] About the file %q: why so slow?", s.Path("src/cart.go")))
		term.WaitFor("▸ 2 bob")
		if got := agents[0].Received(); got != "" {
			t.Errorf("alice got %q", got)
		}
	})
}

func TestFilePickerNewAgentStartsInTheFolderThatIsShown(t *testing.T) {
	s := harness.New(t)
	s.Write("web/assets/app.css", "")
	term := s.Attach(120, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "F")
	term.Click(term.Find("web/"))
	term.Click(term.Find("assets/"))
	term.Click(term.Find("app.css"))
	term.WaitFor("no agent is running to ask")
	term.Keys("BSpace")
	term.WaitFor("▸ assets/")

	term.Keys("Tab")
	term.Click(term.Find("exec"))
	term.WaitFor("‹ yes ›")
	term.Type("\t\tstylist\tsh -c 'pwd >where; cat'\t\t ")
	term.WaitFor("Starts in", "shop/web")
	term.Keys("Enter")
	if dir := s.WaitLine("web/where"); dir != s.Path("web") {
		t.Errorf("it started in %s", dir)
	}
}

func TestFilePickerSaysWhatItCannotList(t *testing.T) {
	s := harness.New(t)
	s.Write("gone/file", "")
	for i := range 5003 {
		s.Write(fmt.Sprint("many/", i), "")
	}
	term := s.Attach(120, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "F")
	term.WaitFor("gone/")
	s.Finish(s.Command("mv", "gone", "moved"))
	term.Type("gone\r")
	term.WaitFor("listing the folder", "README.md")
	term.Type("many\r")
	term.WaitFor("3 more are not listed")
}
