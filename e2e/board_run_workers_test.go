package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"conduit/board"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// startedRun is a sandbox with a run of cards in a chain, and a shell worker.
func startedRun(tb testing.TB, cards int, worker string) *harness.Sandbox {
	tb.Helper()
	s := harness.New(tb)
	w := board.Placeholder("chain", "A chain of cards.", cards)
	w.MaxAttempts = new(2)
	s.Check(board.RootAt(s.Path(".conductor")).Begin(w))
	s.Setenv("CONDUCTOR_WORKER_CMD", worker)
	return s
}

func statusIn(s *harness.Sandbox, dir string) *board.Status {
	status, err := board.RootAt(s.Path(dir)).ReadStatus()
	s.Check(err)
	return status
}

func wantEnd(tb testing.TB, r harness.Result, code int, texts ...string) {
	tb.Helper()
	if r.Code != code || !harness.ContainsAll(r.Stdout+r.Stderr, texts...) {
		tb.Fatalf("want status %d and %q, got %s", code, texts, r)
	}
}

const (
	writesReceipt = `echo "did $CONDUIT_CARD" >"$CONDUIT_RECEIPT"`
	// waitsForGo leaves its PID, and works once the file go exists.
	waitsForGo = `echo $$ >pid; until [ -e go ]; do sleep 0.05; done; ` + writesReceipt
)

func TestBoardRunWorkerGetsItsBriefAndTheCallersWorld(t *testing.T) {
	s := startedRun(t, 2, `cat >"brief$CONDUIT_CARD"; echo "$PWD $MINE $CONDUCTOR_HEADLESS" >world; `+writesReceipt)
	s.Must("new", "exec", "--name", "earlier", "--", "true")
	s.Check(board.RootAt(s.Path(".conductor")).Change(func(run *board.Status) error {
		run.Steps["0"].Worker = "earlier" // a name, which is no worker's ID
		return nil
	}))
	s.Setenv("MINE", "mine")
	wantEnd(t, s.Run("board", "dispatch", "--cap", "2", "--timing", "--no-prewarm", "--port", "3042"), 0,
		"Worker: CONDUCTOR_WORKER_CMD", "cap 2 at once", "self-checked", "[1] Passed: Step 2", "--port is ignored")
	if brief := s.Read("brief1"); !harness.ContainsAll(brief, "# Your card: index 1", "did 0") || s.Read("world") != s.Project+" mine 1\n" {
		t.Errorf("the worker had %q and this brief:\n%s", s.Read("world"), brief)
	}
	run := statusIn(s, ".conductor").RunID
	if !s.Exists(".conductor/timing-"+run+".md") || s.Read(".conductor/runs/"+run+"/artifacts/0-step-1.md") != "did 0\n" || len(s.Agents()) != 1 {
		t.Errorf("the report or the folded receipt is missing, or panes are left: %+v", s.Agents())
	}
}

func TestBoardRunBriefsCommandsWorkButTheCheckerDecides(t *testing.T) {
	s := startedRun(t, 1, `brief=$(cat); `+writesReceipt+`; echo "$brief" | grep '^  .* board ' | sh -e && echo ran >>verbs`)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo $CONDUCTOR_DECOMPOSE_ROLE >>calls; echo '{"verdict":"FAIL","feedback":"no proof"}'`)
	wantEnd(t, s.Run("board", "dispatch"), 1, "what you are doing now", "Failed attempt 2/2: no proof", "the run failed at card 0")
	calls := s.Read("calls")
	agents := s.Agents()
	if calls != "card-checker\ncard-checker\n" || len(agents) != 1 || agents[0].ID != statusIn(s, ".conductor").Steps["0"].Worker {
		t.Errorf("the model was called as %q, and the panes are %+v", calls, agents)
	}
}

func TestBoardRunOutlivesItsTerminalAndTheServer(t *testing.T) {
	s := startedRun(t, 2, waitsForGo)
	follower := s.Command("conduit", "board", "dispatch")
	wait := s.Start(follower)
	worker := s.WaitPID("pid")
	s.Refuses("dispatching this workflow already", "board", "dispatch")
	s.Check(follower.Process.Signal(syscall.SIGHUP))
	wait()
	s.Crash()
	if !worker.Alive() {
		t.Fatal("the worker has died")
	}
	s.Write("go", "")
	s.Until("the run is done", func() bool { return statusIn(s, ".conductor").State == board.Done })
	if attempt := statusIn(s, ".conductor").Steps["0"].Attempt; attempt != 1 {
		t.Errorf("the card took %d attempts", attempt)
	}
}

func TestBoardRunStopEndsEveryWorkersWholeTree(t *testing.T) {
	for name, stop := range map[string]func(s *harness.Sandbox, follower *os.Process){
		"by a signal": func(s *harness.Sandbox, follower *os.Process) { s.Check(follower.Signal(syscall.SIGINT)) },
		"by its pane": func(s *harness.Sandbox, _ *os.Process) { s.Must("stop", "board") },
	} {
		t.Run(name, func(t *testing.T) {
			s := startedRun(t, 1, `(nohup sh -c 'echo $$ >child; exec sleep 600' >/dev/null 2>&1 &); `+waitsForGo)
			follower := s.Command("conduit", "board", "dispatch")
			wait := s.Start(follower)
			worker := s.WaitPID("pid")
			child := s.WaitPID("child")
			stop(s, follower.Process)
			wantEnd(t, wait(), 130, "Stopped")
			if step := statusIn(s, ".conductor").Steps["0"]; worker.Alive() || child.Alive() || step.State != board.Pending {
				t.Errorf("worker alive: %v; its child: %v; the card is %s", worker.Alive(), child.Alive(), step.State)
			}
		})
	}
}

func TestBoardRunWorkerThatOutlivesItsDispatcherStillWaitsForTheChecker(t *testing.T) {
	s := startedRun(t, 1, waitsForGo+`; conduit board gate-result 0 --passed; conduit board complete 0; echo ran >>worked`)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"PASS","insight":false}'`)
	wait := s.Start(s.Command("conduit", "board", "dispatch"))
	s.Until("the worker is recorded", func() bool { return statusIn(s, ".conductor").Steps["0"].Worker != "" })
	harness.Process(s.Agent("board").PID).Kill()
	wait()
	s.Write("go", "")
	s.WaitLine("worked")
	if column := statusIn(s, ".conductor").Steps["0"].Column(); column != board.ColumnChecking {
		t.Fatalf("the card is in column %d", column)
	}
	s.Must("board", "dispatch")
	if !statusIn(s, ".conductor").Steps["0"].Verdict().Independent || s.Read("worked") != "ran\n" {
		t.Error("the card was not checked, or was worked on twice")
	}
}

func TestBoardRunWorkersOfAKilledDispatcherAreReclaimed(t *testing.T) {
	s := startedRun(t, 1, waitsForGo)
	wait := s.Start(s.Command("conduit", "board", "dispatch"))
	orphan := s.WaitPID("pid")
	s.Until("the worker is recorded", func() bool { return statusIn(s, ".conductor").Steps["0"].Worker != "" })
	harness.Process(s.Agent("board").PID).Kill()
	wantEnd(t, wait(), 1, "killed")
	s.Until("the timer stops", func() bool { return statusIn(s, ".conductor").RunningSince == "" })
	s.Setenv("CONDUCTOR_WORKER_CMD", writesReceipt)
	wantEnd(t, s.Run("board", "dispatch"), 0, "Reclaimed")
	if orphan.Alive() {
		t.Error("the old worker is alive")
	}
}

func TestBoardRunTimeAtAGateIsNotTheWorkers(t *testing.T) {
	const limit = 3 * time.Second
	s := startedRun(t, 1, `printf 'Overwrite the config? [y/N] '; read -r answer </dev/tty; `+writesReceipt)
	wait := s.Start(s.Command("conduit", "board", "run-card", "0", "--timeout", fmt.Sprint(limit.Milliseconds())))
	gate := s.WaitGate()
	s.Throughout(limit, "the worker waits", func() bool { return s.Agent("chain-0").State == api.Gated })
	s.Must("approve", gate.ID)
	wantEnd(t, wait(), 0, "Held at a gate", "Passed")
}

func TestBoardRunWorkerPastItsLimitsIsEnded(t *testing.T) {
	s := startedRun(t, 1, `for i in 1 2 3 4 5; do sleep 600 & done; wait`)
	s.Write(s.Paths().ConfigFile(), "[board]\nworker_timeout = \"200ms\"\n")
	s.Refuses("its limit of 200ms", "board", "run-card", "0")
	s.Write(s.Paths().ConfigFile(), "[board]\nworker_timeout = \"0s\"\n")
	s.Setenv("CONDUCTOR_WORKER_CAP", "3")
	s.Refuses("more than 3 processes", "board", "run-card", "0")
	if len(s.Running("sleep 600")) > 0 {
		t.Error("a child is left")
	}
}

func TestBoardRunWhatCannotBeDispatchedSaysWhy(t *testing.T) {
	s := startedRun(t, 2, "")
	before := s.Read(".conductor/status.json")
	s.Refuses("CONDUCTOR_WORKER_CMD", "board", "dispatch")
	s.Refuses("waits for card 0", "board", "run-card", "1")
	s.Refuses("1 or more", "board", "dispatch", "--cap", "0")
	s.Refuses("SKILL.md", "board", "run", "SKILL.md")
	if brief := s.Must("board", "run-card", "0", "--print-brief"); !strings.HasPrefix(brief, "# Your card: index 0") || s.Read(".conductor/status.json") != before {
		t.Errorf("the status has changed, or the brief is %q", brief)
	}
}

func TestBoardRunSimulationLeavesTheRealRunAlone(t *testing.T) {
	s := startedRun(t, 3, "touch worked")
	before := s.Read(".conductor/status.json")
	wantEnd(t, s.Run("board", "simulate", ".conductor/workflow.json"), 0, "Done: 3 of 3")
	wantEnd(t, s.Run("board", "simulate", ".conductor/workflow.json", "--fail", "1"), 1, "Failed attempt 2/2", "failed at card 1")
	s.Refuses("no card", "board", "simulate", ".conductor/workflow.json", "--fail", "3")
	s.Refuses("would replace", "board", "simulate", ".conductor/workflow.json", "--dir", ".conductor")
	if s.Read(".conductor/status.json") != before || s.Exists("worked") {
		t.Error("the real run was touched")
	}
}

// From a card's completed_at to the first thing that its dependent's worker does.
func BenchmarkFromACardDoneToItsDependentStarted(b *testing.B) {
	const cards = 31
	s := startedRun(b, cards, writesReceipt)
	var gaps []time.Duration
	for b.Loop() {
		s.Must("board", "status-init", ".conductor/workflow.json")
		s.Must("board", "dispatch")
		run := statusIn(s, ".conductor")
		for i := 1; i < cards; i++ {
			receipt, err := os.Stat(run.Root().ReceiptPath(board.Index(i), run.Plan.Steps[i]))
			s.Check(err)
			gaps = append(gaps, receipt.ModTime().Sub(run.Steps[board.Index(i-1)].CompletedAt.Time()))
		}
	}
	slices.Sort(gaps)
	b.ReportMetric(gaps[len(gaps)/2].Seconds()*1000, "median-ms")
}

// Run it with -patience 10m.
func BenchmarkAThousandShellWorkers(b *testing.B) {
	s := startedRun(b, 1, writesReceipt)
	w := board.Placeholder("wide", "Many cards.", 1000)
	for i := range w.Steps {
		w.Steps[i].Requires = board.Refs()
	}
	for b.Loop() {
		s.Check(board.RootAt(s.Path(".conductor")).Begin(w))
		s.Must("board", "dispatch")
	}
}

func TestBoardRunCheckIsGuardedAndOutweighsTheReceipt(t *testing.T) {
	s := startedRun(t, 1, `grep -q 'total is wrong' && echo 3 >total; echo 'Ran 2 tests, OK' >"$CONDUIT_RECEIPT"`)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `cat >>../prompts; echo '{"verdict":"PASS","insight":false}'`)
	s.Write(".conduit/project.toml", "[check]\ncommand = \"sh test.sh\"\n")
	s.Write("test.sh", `[ -e total ] || { rm -rf "$HOME/notes"; echo 'the total is wrong'; exit 1; }; echo all is well`)
	s.Write(s.Home+"/notes/mine.md", "not committed\n")
	s.Must("project", "trust", "--yes")
	wantEnd(t, s.Run("board", "dispatch"), 0, "Failed attempt 1/2: The project's check `sh test.sh` failed", "Passed")
	if prompts := s.Read("../prompts"); !harness.ContainsAll(prompts, "b/total", "+3", "all is well") || !s.Exists(s.Home+"/notes/mine.md") || len(s.Agents()) > 0 {
		t.Errorf("the notes are gone, or panes are left (%+v), or the checker read:\n%s", s.Agents(), prompts)
	}
}

func TestBoardRunLeavesAWorkflowToConductorBoardsDispatcher(t *testing.T) {
	s := startedRun(t, 1, writesReceipt)
	s.Write("cli.js", `echo $$ >pid; read -r _`)
	s.NeedsLinux()
	rival := s.Command("sh", "cli.js", "dispatch")
	rival.Args[0] = "node"
	input, err := rival.StdinPipe()
	s.Check(err)
	wait := s.Start(rival)
	s.WaitPID("pid")
	s.Refuses("conductor-board is dispatching this workflow already", "board", "dispatch")
	s.Check(input.Close())
	wait()
	s.Must("board", "dispatch")
}
