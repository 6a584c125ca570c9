package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"conduit/board"
	"conduit/e2e/harness"
)

const releaseNotesPlan = `{"conductor": "3.0.0", "name": "release-notes", "max_attempts": 3,
"description": "Turn the changes since the last tag into notes that a customer can read.", "steps": [
{"title": "Collect merged changes", "instruction": "List every change merged since the last tag.", "requires": []},
{"title": "Group them by theme", "instruction": "Group the changes under three to five themes.", "requires": [0]},
{"title": "Find breaking changes", "instruction": "Name each change that needs action from a customer.", "requires": [0]},
{"title": "Measure the speed-ups", "instruction": "Run the benchmarks on both tags.", "requires": [0]},
{"title": "Credit the contributors", "instruction": "List the authors.", "requires": [0]},
{"title": "Write the notes", "instruction": "Write NOTES.md.", "requires": [1, 2, 3, 4]},
{"title": "Proofread", "instruction": "Check spelling and links.", "requires": [5]}]}`

// watchedRun is a run that the test moves along, as any other program might.
type watchedRun struct {
	*harness.Sandbox
	root board.Root
}

func newWatchedRun(s *harness.Sandbox, dir, plan string) watchedRun {
	s.Write(dir+"/workflow.json", plan)
	r := watchedRun{s, board.RootAt(s.Path(dir))}
	r.begin("first")
	return r
}

func (r watchedRun) begin(runID string) {
	r.Must("board", "status-init", r.root.WorkflowPath, "--run-id", runID)
}

func (r watchedRun) change(change func(*board.Status) error) { r.Check(r.root.Change(change)) }

func (r watchedRun) start(card int, note string) {
	r.change(func(s *board.Status) error {
		r.Check(s.Start(board.Index(card), ""))
		return s.Beat(board.Index(card), board.Beat{Note: note})
	})
}

// judge has the independent checker give a verdict on a fresh receipt.
func (r watchedRun) judge(card int, passed bool, summary string) {
	r.change(func(s *board.Status) error {
		id := board.Index(card)
		r.Write(r.root.ReceiptPath(id, s.Plan.Steps[card]), "# Receipt\n\nThe work is in NOTES.md.\n")
		receipt, err := s.Receipt(id)
		r.Check(err)
		_, err = s.Judge(id, board.Verdict{Passed: passed, Summary: summary, Evidence: "Read it. " + summary, ReceiptHash: receipt.Hash})
		return err
	})
}

func (r watchedRun) pass(cards ...int) {
	for _, card := range cards {
		r.start(card, "Working.")
		r.judge(card, true, "It does what the card asks.")
	}
}

// shape plays a phase of one card, and leaves it running.
func (r watchedRun) shape(phase board.Phase, title string) board.Root {
	progress := r.root.Progress(phase)
	r.Check(progress.Begin(&board.Workflow{Name: string(phase), Steps: []board.Card{{Title: title, Instruction: title}}}))
	r.Check(progress.Change(func(s *board.Status) error { return s.Start("0", "") }))
	return progress
}

func waitInColumn(s *harness.Sandbox, term *harness.Terminal, heading, title string) {
	s.Until(title+" is under "+heading, func() bool {
		left, _ := term.Find(heading)
		x, _ := term.Find("│ " + title)
		return x >= left-4 && x <= left
	})
}

func shootAtEveryWidth(term *harness.Terminal, name, text string) {
	for _, cols := range []int{40, 80, 200, 120} {
		term.Resize(cols, 30)
		term.WaitFor(text, "\n "+strings.Repeat("─", cols-2)+"\n")
		term.Shoot(fmt.Sprint(name, "-", cols))
	}
}

func TestBoardViewFollowsARunFromNothingToItsTimeline(t *testing.T) {
	s := harness.New(t)
	term := s.Attach(120, 30, "board")
	term.WaitFor("No cards here yet", "conduit board run SKILL.md")
	term.Shoot("board-empty")

	r := watchedRun{s, board.RootAt(s.Path(".conductor/notes"))}
	compile := r.shape(board.Compiling, "Compose the cards")
	waitInColumn(s, term, "Running 1", "Compose the cards")
	s.Check(compile.Change(func(s *board.Status) error { return s.Pass("0", "Seven cards.") }))
	r = newWatchedRun(s, ".conductor/notes", releaseNotesPlan)
	term.WaitFor("release-notes", "✓ Compile › ● Work", "Seven cards.", "Pending 7", "0/7")

	r.start(0, "Reading the log.")
	waitInColumn(s, term, "Running 1", "Collect merged changes")
	r.judge(0, true, "All 41 merged changes are listed.")
	waitInColumn(s, term, "Done 2", "Collect merged changes")
	r.start(4, "Reading the authors.")
	s.Write(".conductor/notes/artifacts/4-credit-the-contributors.md", "Nine authors.\n")
	s.Must("board", "gate-result", "4", "--passed", "--summary", "Nine authors are named.")
	s.Must("board", "complete", "4")
	r.start(1, "Sorting.")
	r.change(func(s *board.Status) error { return s.BeginCheck("1") })
	waitInColumn(s, term, "Checking 1", "Group them by theme")
	r.start(2, "Comparing the two APIs.")
	r.judge(2, false, "The renamed --out flag is missing.")
	r.start(3, "Benchmark 4 of 9: \x1b[2Jparse")
	if screen := term.WaitFor("Running 2", "attempt 2/3", "self-checked", "All 41 merged", "␛[2Jparse", "2/7"); strings.Contains(screen, "✗ Failed") {
		t.Errorf("a card with attempts left has failed:\n%s", screen)
	}
	shootAtEveryWidth(term, "board-live", "self-checked")

	term.Click(term.Find("Collect merged changes"))
	term.Keys("Enter")
	term.WaitFor("List every change merged since", "Reading the log.", "Evidence Read it.", "The work is in NOTES.md.")
	shootAtEveryWidth(term, "board-card", "Instruction")
	term.Keys("q")
	term.WaitGone("Instruction")

	for _, card := range []int{1, 2, 3} {
		r.judge(card, true, "Nothing is missing now.")
	}
	r.pass(5, 6)
	term.WaitFor("✓ done", "7/7", "├──", "t columns")
	shootAtEveryWidth(term, "board-timeline", "Proofread")
	term.Keys("t")
	term.WaitFor("Done 8", "t timeline")
	term.Keys("q")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("exit status %d", code)
	}
}

func TestBoardViewCardFailsOnTheBoardOnlyWhenItsAttemptsRunOut(t *testing.T) {
	s := harness.New(t)
	r := newWatchedRun(s, ".conductor", releaseNotesPlan)
	term := s.Attach(120, 30, "board")
	r.pass(0)
	r.start(1, "Sorting.")
	for range 2 {
		r.judge(1, false, "Two themes overlap.")
	}
	term.WaitFor("attempt 3/3", "Running 1")
	r.judge(1, false, "Two themes overlap.")
	term.WaitFor("✗ failed", "t columns")
	term.Shoot("board-failed-timeline")
	term.Keys("t")
	term.WaitFor("✗ Failed 1")
	shootAtEveryWidth(term, "board-failed", "Failed 1")
}

func TestBoardViewFailedIntegrationHaltsTheBoardVisibly(t *testing.T) {
	s := harness.New(t)
	r := newWatchedRun(s, ".conductor", releaseNotesPlan)
	r.pass(0, 1, 2, 3, 4, 5, 6)
	term := s.Attach(120, 30, "board")
	term.WaitFor("✓ done")
	integration := r.shape(board.Integrating, "Apply insights")
	term.WaitFor("● Integrate › ○ Work", "Pending 7")
	s.Check(integration.Change(func(s *board.Status) error { return s.Fail("0", "The edit drops a step.") }))
	term.WaitFor("✗ Integrate › ○ Work", "✗ failed", "The edit drops a step.")
}

func TestBoardViewHalfWrittenFileNeverBlanksTheBoard(t *testing.T) {
	s := harness.New(t)
	r := newWatchedRun(s, ".conductor", releaseNotesPlan)
	r.start(0, "Reading the log.")
	term := s.Attach(120, 30, "board")
	term.WaitFor("Reading the log.")
	for _, name := range []string{"status.json", "workflow.json"} {
		whole := s.Read(".conductor/" + name)
		s.Check(os.WriteFile(r.root.Path(name), []byte(whole[:len(whole)/2]), 0o600))
		term.WaitFor("! "+name+", line", "Reading the log.", "Collect merged changes", "Pending 6")
		s.Check(os.WriteFile(r.root.Path(name), []byte(whole), 0o600))
		term.WaitGone(name)
	}
	s.Crash()
	r.judge(0, true, "All are listed.")
	term.WaitFor("All are listed.", "1/7")
}

func TestBoardViewKeysPauseResumeAndCommentOnARun(t *testing.T) {
	s := harness.New(t)
	newWatchedRun(s, ".conductor", releaseNotesPlan)
	term := s.Attach(120, 30, "board")
	timer := func() string { return regexp.MustCompile(`0/7 .*`).FindString(term.Screen()) }
	term.WaitFor("0/7")
	began := timer()
	s.Until("the timer ticks", func() bool { return timer() != began })

	term.Keys("p")
	term.WaitFor("‖ paused", "Pausing before the next card.")
	if !strings.Contains(s.Read(".conductor/status.json"), `"status": "paused"`) {
		t.Error("the file is not paused")
	}
	frozen := timer()
	s.Throughout(1200*time.Millisecond, "the timer stands", func() bool { return timer() == frozen })

	term.Keys("j", "c")
	term.Type("Quote the tickets\r")
	term.WaitFor("1 comment")
	term.Shoot("board-paused")
	status, err := board.RootAt(s.Path(".conductor")).ReadStatus()
	s.Check(err)
	if notes := status.Notes; len(notes) != 1 || notes[0].Step != "1" || notes[0].Text != "Quote the tickets" {
		t.Errorf("notes: %+v", notes)
	}
	term.Keys("r")
	term.WaitFor("● running", "Resuming.")
}

func TestBoardViewPastRunsAndOtherWorkflowsAreAKeyAway(t *testing.T) {
	s := harness.New(t)
	newWatchedRun(s, ".conductor/audit", `{"name": "audit", "steps": [{"title": "Scan the locks", "instruction": "Scan.", "requires": []}]}`)
	r := newWatchedRun(s, ".conductor/notes", releaseNotesPlan)
	r.pass(0, 1, 2, 3, 4, 5, 6)
	r.begin("second")
	s.Write(".conductor/notes/artifacts/0-collect-merged-changes.md", "Of the second run.\n")
	term := s.Attach(100, 30, "board")
	term.WaitFor("release-notes", "0/7")

	term.Keys("H")
	term.WaitFor("Past runs", "7/7")
	term.Shoot("board-history")
	term.Keys("Enter")
	term.WaitFor("past run", "✓ done", "├──")
	term.Keys("g", "Enter")
	term.WaitFor("List every change", "The work is in NOTES.md.")
	term.Keys("q", "q")
	term.WaitFor("● running", "0/7")

	term.Keys("Tab")
	term.WaitFor("Workflows", "audit")
	term.Keys("Up", "Enter")
	term.WaitFor("Scan the locks", "0/1")
}

func TestBoardViewHeadlessPrintsProgressWithNoTerminal(t *testing.T) {
	s := harness.New(t)
	r := newWatchedRun(s, ".conductor", releaseNotesPlan)
	follow := s.Command("sh", "-c", "echo $$ >../pid; exec conduit board --headless >../progress")
	wait := s.Start(follow)
	printed := func(text string) {
		s.Until("it prints "+text, func() bool { return strings.Contains(s.Read("../progress"), text) })
	}
	printed("release-notes: running, 0 of 7 cards done")
	r.start(0, "Reading \x1b[2J")
	r.judge(0, false, "Too few.")
	r.judge(0, true, "All are listed.")
	r.pass(1, 2, 3, 4, 5, 6)
	printed("release-notes: done, 7 of 7 cards done")
	for _, line := range []string{"Started: Proofread", "changes: Reading ␛[2J", "Failed attempt 1/3", "Done: Collect merged changes: All are listed."} {
		if n := strings.Count(s.Read("../progress"), line); n != 1 {
			t.Errorf("%q is printed %d times in:\n%s", line, n, s.Read("../progress"))
		}
	}
	if lines := s.Read("../progress"); !regexp.MustCompile(`(?s)Started: Collect.*Reading.*Too few.*Done: Collect.*Started: Group`).MatchString(lines) {
		t.Errorf("out of order:\n%s", lines)
	}
	s.WaitPID("../pid").Signal(syscall.SIGTERM)
	wait()
}

func TestBoardViewThousandCardsCanBeWalkedThroughWhileTheyRun(t *testing.T) {
	s := harness.New(t)
	var cards []string
	for i := range 1000 {
		cards = append(cards, fmt.Sprintf(`{"title": "Review file %d", "instruction": "Read it.", "requires": []}`, i))
	}
	r := newWatchedRun(s, ".conductor", `{"name": "many", "steps": [`+strings.Join(cards, ",")+`]}`)
	term := s.Attach(120, 30, "board")
	term.WaitFor("Pending 1000")
	term.Keys("G")
	term.WaitFor("▸ #999")
	r.pass(998)
	term.WaitFor("▸ #999", "Pending 999", "Done 1", "1/1000")
}
