package e2e

import (
	"fmt"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
)

const queueRoot = ".conductor/queue"

// queueWorker notes its card, waits for the file go, and fails if its task says "broken".
const queueWorker = `brief=$(cat); echo $CONDUIT_CARD >>worked; until [ -e go ]; do sleep 0.05; done; ` +
	`case $brief in *"is broken"*) exit 1;; esac; ` + writesReceipt

func TestBoardQueueIsFilledStartedAndMendedInTheInterface(t *testing.T) {
	for _, cols := range []int{60, 180} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			s.Setenv("CONDUCTOR_WORKER_CMD", queueWorker)
			s.StandIn("other")
			term := s.Attach(cols, 30)
			shoot := func(name string) { term.Shoot(fmt.Sprint("queue-", name, "-", cols)) }
			add := func(text string) {
				term.Keys("a")
				term.WaitFor("Add to the queue")
				term.Type(text)
				term.WaitFor(text[:20])
				shoot("add")
				term.Keys("Enter")
				term.WaitGone("Add to the queue")
			}
			term.WaitFor("other")
			term.Keys("C-b", "b")
			term.WaitFor("No cards here yet", "add a task")
			shoot("empty")
			add("The date parser is broken")
			add("Add a --json flag to the export command")
			add("Write tests for the cache, and cover eviction under load")
			term.WaitFor("waiting", "Pending 3", "s starts the workers")
			shoot("waiting")

			term.Keys("s")
			term.WaitFor("Start 3 cards", "CONDUCTOR_WORKER_CMD", "‹ 3 ›")
			term.Keys("Down", "Left")
			term.WaitFor("‹ 2 ›")
			shoot("start")
			term.Keys("Enter")
			term.WaitGone("Start 3 cards")
			term.WaitFor("Running 2", "Pending 1")
			add("Update the changelog for 2.0")
			term.WaitFor("Running 2", "Pending 2")
			shoot("running")
			s.Write("go", "")
			term.WaitFor("✗ failed", "3/4", "R retry")
			s.Until("the dispatcher has gone", func() bool { return board.RootAt(s.Path(queueRoot)).Dispatcher() == nil })
			shoot("failed")

			term.Keys("e")
			term.WaitFor("Edit #0", "save it empty")
			term.Keys("C-u")
			term.WaitFor("enter drop")
			term.Type("Fix the date parser")
			term.WaitFor("Fix the date parser")
			shoot("edit")
			term.Keys("Enter")
			term.WaitGone("Edit #0")
			term.Keys("R")
			term.WaitFor("s starts the workers")
			term.Keys("s")
			term.WaitFor("Start 1 card", "‹ 2 ›")
			term.Keys("Enter")
			term.WaitFor("✓ done", "4/4")
			s.Until("no pane of the queue is left", func() bool { return len(s.Agents()) == 1 })
		})
	}
}

func TestBoardQueueRunsFromAShellAndNoWorkerMayFeedIt(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUCTOR_WORKER_CMD", `conduit board add more >>refusals 2>&1; `+writesReceipt)
	wantEnd(t, s.Run("board", "start"), 1, "there are no cards")
	wantEnd(t, s.Run("board", "add", "First"), 0, "Queued card 0 (First)", "`conduit board start --dir "+queueRoot+"`")
	s.Must("board", "add", "Second", "--after", "0")
	s.Must("board", "drop", "1")
	wantEnd(t, s.Run("board", "start", "--worker", "codex"), 1, `"codex" is not a worker that can run here`)
	wantEnd(t, s.Run("board", "start", "--cap", "3"), 0, "cap 3 at once", "Done: 2 of 2")
	if refusals := s.Read("refusals"); !harness.ContainsAll(refusals, "an agent may not") {
		t.Errorf("the worker was told %q", refusals)
	}
}

func TestBoardRetryTakesUpAHandWrittenWorkflowAsAdvised(t *testing.T) {
	s := startedRun(t, 2, `[ -e mended ] && `+writesReceipt)
	wantEnd(t, s.Run("board", "dispatch"), 1, "`conduit board retry 0` gives", "`conduit board start` then goes on")
	s.Write("mended", "")
	s.Must("board", "retry", "0")
	wantEnd(t, s.Run("board", "start"), 0, "Done: 2 of 2")
	if agents := s.Agents(); len(agents) != 0 {
		t.Errorf("panes are left: %+v", agents)
	}
}

func TestBoardVerbsOfConductorBoardWorkOrSayWhatToUse(t *testing.T) {
	s := harness.New(t)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"FAIL","feedback":"Card 1 is early."}'`)
	s.Must("board", "init", "-n", "pair", "-s", "2")
	s.Must("board", "init-board", "--conductor", ".conductor/workflow.json", "--headless")
	wantEnd(t, s.Run("board", "order-audit"), 1, "Card 1 is early.")
	s.Write("cards.json", `[{"title":"A"},{"title":"B"},{"title":"C"}]`)
	wantEnd(t, s.Run("board", "coverage", "--cards", "cards.json"), 1, "card 2: C")
	s.Must("board", "suggest", "Weigh it", "--type", "add-card")
	wantEnd(t, s.Run("board", "knowledge", "--min", "1"), 0, "K-001", " add ", "Weigh it")
	wantEnd(t, s.Run("board", "knowledge", "--min-scopes", "2"), 1, "1 scope")
	for verb, instead := range map[string]string{"test": "simulate", "setup": "board run", "ps": "conduit ls", "stop": "conduit stop board", "clean": "history/"} {
		wantEnd(t, s.Run("board", verb, "--all"), 1, instead)
	}
}
