package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

const cartBefore = `package cart

// Total adds up the items.
func Total(items []Item) (sum int) {
	for _, item := range items {
		sum += item.Price
	}
	return sum
}
`

// withWorkToReview starts alice in a worktree that has work at every stage.
func withWorkToReview(t *testing.T, s *harness.Sandbox) (alice *harness.StandIn, dir string) {
	t.Helper()
	s.Write("internal/checkout/cart/total.go", cartBefore)
	shellIn(t, s, s.Project, "seq 40 >prices; git add .; git commit -qm Cart")
	alice, dir = inWorktree(s, "alice")
	s.Write(dir+"/internal/checkout/cart/total.go", strings.Replace(cartBefore, "item.Price",
		"item.Price * item.Count // a line of several units was charged as one, which the 会計 team noticed", 1))
	shellIn(t, s, dir, `git mv prices prices.txt; git commit -qam Count; echo 'Counts matter.' >>README.md; printf '\0' >logo.png; seq 100 >stock`)
	return alice, dir
}

func TestDiffPanelReviewsAndMergesWork(t *testing.T) {
	s := harness.New(t)
	alice, dir := withWorkToReview(t, s)
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "v")
	term.WaitFor("conduit/alice → main", "5 files +102 -1", "prices → prices.txt", "binary")

	comment := func(on, text string) {
		term.Click(term.Find(on))
		term.Keys("c")
		term.WaitFor("Comment  on")
		term.Type(text + "\r")
		term.WaitFor("┃ " + text)
	}
	comment("item.Count", "Can this overflow?")
	comment("Counts matter.", "Say why.")
	term.Shoot("diff-comments")
	term.Keys("q")
	term.WaitFor("Not sent")
	s.Write(dir+"/README.md", "# shop\n")
	term.Keys("C-b", "v")
	term.WaitFor("2 comments to send", "4 files")
	term.Keys("G")
	term.WaitFor("README.md:2 has changed", "┃ Say why.")
	term.Keys("s")
	got := alice.WaitReceived("README.md:2", "> Counts matter.", "Say why.", "cart/total.go:6", "Can this overflow?")
	if strings.Count(got, "Comments on your changes") != 1 {
		t.Errorf("not one message: %q", got)
	}
	term.WaitGone("to send")

	term.Keys("x")
	term.WaitFor("1 unmerged commit and 2 uncommitted files")
	term.Shoot("diff-refused")
	term.Keys("M")
	term.WaitFor("Squash into main?", "first commits 2")
	term.Shoot("diff-merge")
	term.Keys("y")
	term.WaitFor("No changes to merge")
	if !strings.Contains(s.Read("internal/checkout/cart/total.go"), "item.Count") || !s.Exists("stock") {
		t.Error("the work is not on main")
	}
	term.Keys("x")
	term.WaitFor("Remove the worktree?")
	term.Keys("y")
	term.WaitFor("Removed alice")
	wantNoWorktree(t, s)
}

func TestDiffPanelIsReadableAtAnyWidth(t *testing.T) {
	s := harness.New(t)
	s.TerminalColors("#24292f", "#ffffff")
	_, dir := withWorkToReview(t, s)
	s.StandIn("bob", "--dir", dir)
	term := s.Attach(200, 24, "attach", "alice")
	term.WaitFor("alice")
	term.Keys("C-b", "v")
	for _, cols := range []int{200, 80, 40} {
		term.Resize(cols, 24)
		s.Until("the panel has its new width", func() bool {
			_, bottom, _ := strings.Cut(term.Screen(), "╰")
			inside, _, closed := strings.Cut(bottom, "╯")
			return closed && len([]rune(inside)) == cols-2
		})
		term.WaitFor("shared with bob", "total.go", "noticed")
		term.Shoot(fmt.Sprint("diff-light-", cols))
	}
	term.Keys("Tab", "Down", "Down", "Down", "Down")
	term.WaitFor("▸ A stock")
	term.Shoot("diff-light-files")
	term.Keys("Enter", "G")
	term.WaitFor("100 + 100", "A stock")

	term.Resize(6, 5)
	term.Keys("k", "p", "c")
	term.Resize(80, 24)
	term.WaitFor("Comment  on stock")
}
