package e2e

import (
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
)

func TestBoardVerbsWorkflowIsWrittenAndCheckedByHand(t *testing.T) {
	s := harness.New(t)
	s.Refuses("no run has started", "board", "update", "0", "Hello.")
	s.Refuses("board init", "board", "status-init")
	s.Refuses("from 1 to 50", "board", "init", "--steps", "51")
	if s.Exists(".conductor") {
		t.Error("a refusal made the folder")
	}
	s.Must("board", "init", "--name", "report", "--steps", "2")
	s.Refuses("--force", "board", "init")
	result := s.Run("board", "validate", "--port", "3042")
	if result.Code != 0 || !harness.ContainsAll(result.Stdout+result.Stderr, "report, 2 cards", "card 1 (Step 2) still says TODO", "--port is ignored") {
		t.Error(result)
	}
	s.Write(".conductor/cards.json", `[{"title": "One", "instruction": "Do it.", "summary": "As compile writes.", "kind": "parallel"}]`)
	s.Must("board", "cards")
	s.Refuses("it has 2 cards, and the cards.json beside it has 1", "board", "validate")
}

func TestBoardVerbsBadInputToAVerbIsNamedAndChangesNothing(t *testing.T) {
	s := fruitProject(t)
	s.Must("board", "status-init")
	before := s.Read(".conductor/status.json")
	s.Write("cycle.json", `{"steps": [{"title": "Hen", "requires": [1]}, {"title": "Egg", "requires": [0]}]}`)
	s.Write("index.json", `{"steps": [{"title": "Hen", "requires": [7]}]}`)
	s.Write("broken.json", "{\n\"steps\": [\n{,]}")
	for command, cause := range map[string]string{
		"status-init cycle.json":               "card 0 (Hen) requires card 1 (Egg) requires card 0 (Hen)",
		"status-init index.json":               "card 0 (Hen) requires 7",
		"status-init broken.json":              "broken.json, line 3",
		"status-init --run-id ../up":           "cannot be a run's id",
		"step 9 running":                       `no card "9"`,
		"step 0 walking":                       `not "walking"`,
		"step 0 done":                          "has no verdict",
		"gate 0 ajar":                          `not "ajar"`,
		"gate-result 0":                        "--passed and --failed",
		"check 0 --output-file nowhere":        "nowhere",
		"update 0 x --event-at noon":           "--event-at",
		"loop 0 item 0 done":                   "is not a loop",
		"suggest Idea --scope galaxy":          "this-conductor",
		"suggest Idea --scope corpus --step 9": `no card "9"`,
		"resolve 0:1 --applied Done":           "no note",
		// Wrong usage is 1 as well, as scripts expect.
		"complete":           "CARD is missing",
		"complete 0 --bogus": "unknown flag",
		"bogus":              "unknown command",
	} {
		s.Refuses(cause, append([]string{"board"}, strings.Fields(command)...)...)
		if s.Read(".conductor/status.json") != before || s.Exists(".conductor/knowledge.json") {
			t.Fatalf("%s changed the files", command)
		}
	}
}

func TestBoardVerbsFindTheirRoot(t *testing.T) {
	s := harness.New(t)
	s.Write(".conductor/fruit/workflow.json", recordedFile(s, "workflow.json"))
	s.Must("board", "status-init", ".conductor/fruit/workflow.json")
	for _, flags := range []string{"", "--dir .conductor/fruit", "--dir .conductor", "-p .conductor/fruit/status.json", "-c .conductor/fruit/workflow.json"} {
		s.Must(append([]string{"board", "update", "0", "with:" + flags + ";"}, strings.Fields(flags)...)...)
		if !strings.Contains(s.Read(".conductor/fruit/status.json"), "with:"+flags+";") {
			t.Errorf("the update with %q went elsewhere", flags)
		}
	}

	// A workflow kept elsewhere is remembered.
	s.Write("plans/fruit.json", recordedFile(s, "workflow.json"))
	s.Must("board", "status-init", "plans/fruit.json")
	s.Refuses("waits for card 0 (List fruit)", "board", "step", "1", "running", "-p", ".conductor/status.json")
}

func TestBoardVerbsDirectiveIsListedAndResolved(t *testing.T) {
	s := fruitProject(t)
	s.Must("board", "status-init")
	s.Must("board", "comment", "0", "Only a remark.")
	s.Must("board", "comment", "1", "Use \x1b[2Jdigits.", "--directive")
	if listed := s.Must("board", "directives", "--open", "--step", "1"); !strings.Contains(listed, "Use ␛[2Jdigits.") || strings.Contains(listed, "remark") {
		t.Errorf("the directives are %q", listed)
	}
	notes := harness.JSON[[]struct{ ID string }](s, "board", "directives")
	s.Must("board", "resolve", notes[0].ID, "--applied", "Wrote 3.")
	if listed := s.Must("board", "directives", "--open"); !strings.Contains(listed, "no directives") {
		t.Errorf("the open directives are %q", listed)
	}
}

func TestBoardVerbsUpdateMayBeginWithADash(t *testing.T) {
	s := fruitProject(t)
	s.Must("board", "status-init")
	s.Must("board", "update", "0", "- found apples", "--final", "--to", "1")
	s.Must("board", "gate-result", "0", "--failed", "--evidence", "- no pears")
	if status := s.Read(".conductor/status.json"); !harness.ContainsAll(status, `"note": "- found apples"`, `"to": "1"`, `"evidence": "- no pears"`) {
		t.Error(status)
	}
}

func TestBoardVerbsWorkerCannotFinishItsOwnCardUnderAChecker(t *testing.T) {
	s := fruitProject(t)
	s.Must("board", "status-init")
	root := board.RootAt(s.Path(".conductor"))
	release, err := root.Claim(true)
	s.Check(err)
	defer release()
	s.Write(".conductor/artifacts/0-list-fruit.md", "apple\n")
	for _, command := range []string{"step 0 running", "check 0", "gate-result 0 --passed", "gate 0 passed", "complete 0", "step 0 done"} {
		s.Must(append([]string{"board"}, strings.Fields(command)...)...)
	}
	run, err := root.ReadStatus()
	s.Check(err)
	if card := run.Steps["0"]; card.Column() != board.ColumnChecking || card.HandedOverAt == "" || card.Verdict() != nil {
		t.Fatalf("the card is %+v", card)
	}

	release()
	s.Must("board", "gate-result", "0", "--passed")
	if said := s.Must("board", "complete", "0"); !strings.Contains(said, "self-checked") {
		t.Error(said)
	}
}
