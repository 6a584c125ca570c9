package e2e

import (
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
)

// fruitModel composes two cards, passes everything, and rewrites the second card
// for an insight unless the file stubborn exists.
const fruitModel = `#!/bin/sh
echo "$CONDUCTOR_DECOMPOSE_ROLE" >>roles
case $CONDUCTOR_DECOMPOSE_ROLE in
composer) echo '{"cards":[{"title":"List fruit","instruction":"List three fruits.","summary":"A list."},
	{"title":"Count fruit","instruction":"Count the fruits.","summary":"A count."}]}' ;;
order-composer) echo '{"steps":[{"requires":[]},{"requires":[0]}]}' ;;
post-card-learning) echo '{"insight":false}' ;;
integration) [ ! -e stubborn ] && echo '{"dismissed":[],"changes":[{"type":"edit_instruction","knowledge_ids":["K-001"],
	"card":1,"new_instruction":"Count the fruits, in digits."}]}' ;;
*) echo '{"verdict":"PASS","summary":"Fine."}' ;;
esac
`

const fruitRoot = ".conductor/fruit"

func fruitSkill(t *testing.T, worker string) *harness.Sandbox {
	t.Helper()
	s := harness.New(t)
	s.Write("fruit/SKILL.md", "List three fruits, then count them.\n")
	s.Write("model", fruitModel)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", "./model")
	s.Setenv("CONDUCTOR_WORKER_CMD", worker)
	return s
}

func TestBoardRunDoesWhatIsNotDoneAndThenStartsAfresh(t *testing.T) {
	s := fruitSkill(t, `echo $CONDUIT_CARD >>worked; cat >brief; [ $CONDUIT_CARD = 1 ] && [ -e broken ] || `+writesReceipt)
	run := func() harness.Result { return s.Run("board", "run", "fruit/SKILL.md") }
	s.Write("broken", "")
	wantEnd(t, run(), 1, "Compiling fruit", "failed at card 1")
	first := statusIn(s, fruitRoot).RunID

	s.Check(s.Command("mv", "broken", "stubborn").Run())
	s.Write("worked", "")
	wantEnd(t, run(), 0, "Resuming run "+first)
	if s.Read("worked") != "1\n" || !harness.ContainsAll(s.Read("roles"), "card-checker", "post-card-learning") {
		t.Fatalf("cards %q were worked on, and the model was asked as %q", s.Read("worked"), s.Read("roles"))
	}

	s.Must("board", "suggest", "Use digits", "--scope", "this-conductor")
	wantEnd(t, run(), 1, "integration failed")
	if s.Read("worked") != "1\n" || statusIn(s, fruitRoot).RunID != first {
		t.Fatal("a run started though its integration failed")
	}

	s.Check(s.Command("rm", "stubborn").Run())
	wantEnd(t, run(), 0, "Integrating 1 insight")
	second := statusIn(s, fruitRoot)
	if second.RunID == first || s.Read("worked") != "1\n0\n1\n" || !harness.ContainsAll(s.Read("brief"), "in digits") ||
		!s.Exists(fruitRoot+"/runs/"+second.RunID+"/"+board.IntegrationSummary) {
		t.Errorf("run %s worked on %q, the last with this brief:\n%s", second.RunID, s.Read("worked"), s.Read("brief"))
	}
}

func TestBoardRunClosingTheBoardLeavesTheRunGoing(t *testing.T) {
	s := fruitSkill(t, waitsForGo)
	term := s.Attach(140, 40, "board", "run", "fruit/SKILL.md")
	term.WaitFor("Pending", "Running", "Count fruit")
	s.WaitPID("pid")
	term.Keys("q")
	term.WaitFor("The run goes on")
	s.Write("go", "")
	s.Until("the run is done", func() bool { return statusIn(s, fruitRoot).State == board.Done })
}

func TestBoardRunEarlyErrorIsNotHiddenByTheBoard(t *testing.T) {
	term := fruitSkill(t, "").Attach(200, 40, "board", "run", "fruit/SKILL.md")
	term.WaitFor("there is no worker")
	if term.WaitExit() != 1 {
		t.Error("the status is not 1")
	}
}

func TestBoardRunGivesWorkersItsInputAndTheSkillsFolder(t *testing.T) {
	s := fruitSkill(t, `cat >brief; echo "$CONDUIT_INPUT in $CONDUIT_SKILL_DIR" >given; [ -e broken ] || `+writesReceipt)
	s.Write("broken", "")
	wantEnd(t, s.Run("board", "run", "fruit/SKILL.md", "--input", "pears"), 1)
	wantEnd(t, s.Run("board", "run", "fruit/SKILL.md"), 1, "Resuming")
	if brief := s.Read("brief"); s.Read("given") != "pears in "+s.Path("fruit")+"\n" || !harness.ContainsAll(brief, "> pears", s.Path("fruit")+"\n") {
		t.Errorf("the worker had %q and this brief:\n%s", s.Read("given"), brief)
	}
	s.Check(s.Command("rm", "broken").Run())
	wantEnd(t, s.Run("board", "run", "fruit/SKILL.md", "--input", "--plums $(and) 'figs'"), 0)
	if run := statusIn(s, fruitRoot); run.Steps["0"].Attempt != 1 || s.Read("given") != "--plums $(and) 'figs' in "+s.Path("fruit")+"\n" {
		t.Errorf("another input should start afresh; the worker had %q", s.Read("given"))
	}
}
