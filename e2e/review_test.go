package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

const totalGo = "internal/checkout/cart/total.go"

// editorThatRuns makes $EDITOR a script, whose arguments are a line and a file.
func editorThatRuns(s *harness.Sandbox, script string) {
	s.Write(s.Root+"/editor", script)
	s.Setenv("EDITOR", "sh "+harness.Quote(s.Root+"/editor"))
}

// shootAtBothWidths leaves the terminal at its first size.
func shootAtBothWidths(s *harness.Sandbox, term *harness.Terminal, name string) {
	for _, cols := range []int{60, 180, 120} {
		term.Resize(cols, 30)
		s.Until("the panel has its new width", func() bool {
			lines := strings.Split(term.Screen(), "\n")
			return slices.ContainsFunc(lines, func(line string) bool {
				return strings.HasPrefix(line, "╰") && strings.HasSuffix(line, "╯") && len([]rune(line)) == cols
			})
		})
		term.Shoot(fmt.Sprint(name, "-", cols))
	}
}

func TestReviewShowsWhatIsNewEditsAndRevertsAFile(t *testing.T) {
	s := harness.New(t)
	editorThatRuns(s, `echo "// edited at $1" >>"$2"`)
	alice, dir := withWorkToReview(t, s)
	s.Refuses("has not been sent any comments", "diff", "alice", "--since-comments")
	s.Refuses("0 or more", "diff", "alice", "-U", "-1")
	term := openReview(s)
	term.Keys("+")
	term.WaitFor("context 10", "@@ -1,9 +1,9 @@")
	term.Type("/count\r")
	term.WaitFor("match 1/2")
	shootAtBothWidths(s, term, "review-search")

	const repository = "find .git -type f | sort | xargs cksum"
	before := shellIn(t, s, s.Project, repository)
	term.Type("ncWhy?\r")
	term.WaitFor("1 comment to send")
	term.Keys("s")
	alice.WaitReceived("total.go:6", "Why?")
	term.WaitGone("to send")
	term.Keys("v")
	term.WaitFor("No changes since your comments")
	term.Keys("C-b", "d")
	term.WaitExit()
	s.Crash()

	term = openReview(s)
	term.Click(term.Find("item.Count"))
	term.Keys("e")
	term.WaitFor("edited at +6")
	term.Keys("v")
	term.WaitFor("since your comments", "1 file +1 -0")
	shootAtBothWidths(s, term, "review-since")
	if text := s.Must("diff", "alice", "--since-comments", "-U", "0"); !strings.HasSuffix(text, "@@ -9,0 +10,1 @@\n+// edited at +6") {
		t.Errorf("since the comments:\n%s", text)
	}
	if shellIn(t, s, s.Project, repository) != before {
		t.Error("the repository was changed")
	}

	worked := s.Read(dir + "/" + totalGo)
	term.Keys("R")
	term.WaitFor("Revert this file?", "before your comments")
	shootAtBothWidths(s, term, "review-revert")
	term.Keys("y")
	term.WaitFor("conduit undo revert-")
	alice.WaitReceived("The user has reverted " + totalGo)
	if s.Read(dir+"/"+totalGo) != cartBefore {
		t.Error("the file is not as it was")
	}
	s.Must("undo")
	if s.Read(dir+"/"+totalGo) != worked {
		t.Error("undo did not bring the work back")
	}

	s.Refuses("has no change to", "revert", "alice", "../shop/README.md")
	if plan := s.Must("revert", "alice", "stock", "--dry-run"); !strings.Contains(plan, "deletes it") || !s.Exists(dir+"/stock") {
		t.Errorf("a dry run: %s", plan)
	}
	s.Must("revert", "alice", "./stock")
	if s.Exists(dir + "/stock") {
		t.Error("the new file is still there")
	}
}

func TestReviewEditsAFileOfAnotherMachineAndLosesNoEdit(t *testing.T) {
	here := harness.New(t)
	box := here.Another()
	_, dir := withWorkToReview(t, box)
	here.Check(os.Mkdir(here.Root+"/tmp-edits", 0o700))
	here.Setenv("TMPDIR", here.Root+"/tmp-edits")
	editorThatRuns(here, `case $2 in "$TMPDIR"/*/README.md) echo "Edited at $1." >>"$2"; esac`)
	term := here.Attach(200, 30, "--via", box.Via(), "attach", "alice")
	term.WaitFor("alice")
	term.Keys("C-b", "v")
	term.WaitFor("Counts matter.")
	term.Keys("e")
	term.WaitFor("Edited at +2.")

	editorThatRuns(here, `echo mine >"$2"; echo theirs >`+harness.Quote(dir+"/README.md"))
	term.Keys("e")
	term.WaitFor("your edit is only in", "has changed since it was opened")
	if kept := shellIn(t, here, here.Root, "cat tmp-edits/conduit-edit-*/*"); strings.TrimSpace(kept) != "mine" || box.Read(dir+"/README.md") != "theirs\n" {
		t.Errorf("the copies hold %q, and the file %q", kept, box.Read(dir+"/README.md"))
	}
}

func TestReviewMergeShowsARedCheckAndLandsWithAnEditedMessage(t *testing.T) {
	s := harness.New(t)
	s.Write(".conduit/project.toml", "[check]\ncommand = 'seq -f line%g 40; test ! -e stock'\n")
	_, dir := withWorkToReview(t, s)
	s.Must("project", "trust", "--yes")
	s.Must("task", "alice", "Charge for each unit")
	s.Write("notes", "an unrelated file")
	term := openReview(s)
	term.Keys("M")
	term.WaitFor("Squash into main?", "│ Charge for each unit")
	term.Keys("e")
	term.WaitFor("new line")
	term.Type("\r\rOne line was one unit.")
	term.WaitFor("One line was one unit.")
	shootAtBothWidths(s, term, "review-message")
	term.Keys("Tab")
	term.WaitFor("│ One line was one unit.")
	shootAtBothWidths(s, term, "review-merge")
	term.Keys("y")
	term.WaitFor("untouched", "line40")
	shootAtBothWidths(s, term, "review-red")
	term.Keys("C")
	term.WaitFor("Check · ", "on the merge into main", "line40")
	shootAtBothWidths(s, term, "review-check")
	term.Keys("q")
	term.WaitGone("Check · ")

	s.Check(os.Remove(dir + "/stock"))
	term.Keys("M")
	term.WaitFor("│ One line was one unit.")
	term.Keys("y")
	term.WaitFor("The check passed on the result.", "No changes to merge", "✓ landed")
	shootAtBothWidths(s, term, "review-landed")
	if message := shellIn(t, s, s.Project, "git log -1 --format=%B"); strings.TrimSpace(message) != "Charge for each unit\n\nOne line was one unit." {
		t.Errorf("the message is %q", message)
	}
}
