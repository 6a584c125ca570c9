package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"conduit/board"
	"conduit/board/workcopy"
	"conduit/board/worker"
)

// agentRig is a rig whose workers stand for agents, in a checkout that has the file list.
type agentRig struct {
	*rig
	top string
}

func newAgentRig(t *testing.T, requires ...[]int) agentRig {
	t.Helper()
	r, home := newRig(t, requires...), t.TempDir()
	r.Server = r
	r.Copies = workcopy.New(workcopy.Config{
		Dir: t.TempDir(), Name: "rig", State: filepath.Join(home, "state"), Kept: r.Root.Path("unlanded"),
		Folder: func() (string, error) { return filepath.EvalSymlinks(home) },
	})
	a := agentRig{r, r.Copies.Checkout()}
	a.add(a.top, "list", "start")
	t.Cleanup(func() {
		if left, _ := os.ReadDir(home); len(left) > 0 && r.status().State == board.Done {
			t.Errorf("%v is left", left)
		}
	})
	return a
}

func (r agentRig) read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

func (r agentRig) add(dir, name, line string) {
	r.check(os.WriteFile(filepath.Join(dir, name), []byte(r.read(dir, name)+line+"\n"), 0o666))
}

func (r agentRig) makeQueue() {
	w := r.status().Plan
	w.Queue = true
	r.check(r.Root.Begin(w))
}

// together returns a function that holds each card's first worker until n have started.
func together(n int) func(worker.Job) {
	var started sync.WaitGroup
	started.Add(n)
	return func(job worker.Job) {
		if !strings.Contains(job.Brief, "The last attempt failed") {
			started.Done()
			started.Wait()
		}
	}
}

func TestConflictIsRetriedAtNoCostAndNothingIsOverwritten(t *testing.T) {
	r, meet := newAgentRig(t, nil, nil, nil, nil), together(4)
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		meet(job)
		if strings.Contains(job.Brief, "conflict") && !strings.Contains(job.Brief, "changes.diff") {
			t.Errorf("the retry is not told of its earlier work:\n%s", job.Brief)
		}
		r.add(job.Dir, "list", job.Name)
		return r.write(job, "good")
	}
	s := r.wantEnd("")
	for id, step := range s.Steps {
		if list := r.read(r.top, "list"); strings.Count(list, "rig-"+string(id)) != 1 || step.Attempt != 1 {
			t.Errorf("card %s took %d attempts, and the list is %q", id, step.Attempt, list)
		}
	}
	if len(r.panes) > 0 {
		t.Errorf("panes are left: %v", r.panes)
	}
}

func TestRedCheckFailsTheAttemptWhateverTheReceiptSays(t *testing.T) {
	r := newAgentRig(t, nil)
	r.Config.Check = "make test"
	r.projectCheck = func(string) bool { return false }
	r.wantEnd("test_total failed")
	if len(r.asked) > 0 || !strings.Contains(r.jobs[1].Brief, "`make test` failed") {
		t.Errorf("after %d questions the brief is:\n%s", len(r.asked), r.jobs[1].Brief)
	}
}

func TestCheckerSeesTheDiffTheCallsAndTheCheckButNoSecret(t *testing.T) {
	r := newAgentRig(t, nil, nil)
	r.Config.Check = "make test"
	r.projectCheck = func(string) bool { return true }
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if job.Card == 0 {
			r.add(job.Dir, "list", "apples")
			r.add(job.Dir, ".env", "TOKEN=hunter22")
		}
		return r.write(job, "good")
	}
	r.wantEnd("")
	both := r.asked[0].Prompt + r.asked[1].Prompt
	for _, want := range []string{"+apples", "No file was changed.", "- Bash, failed: make docs", "`make test` passed\n2 tests, OK", "b/.env"} {
		if !strings.Contains(both, want) || strings.Contains(both, "hunter22") {
			t.Fatalf("the prompts lack %q, or hold the secret:\n%s", want, both)
		}
	}
}

func TestCardsThatPassAloneAndFailTogetherDoNotBothLand(t *testing.T) {
	r, meet := newAgentRig(t, nil, nil), together(2)
	r.Config.Check = "make test"
	r.projectCheck = func(dir string) bool { return r.read(dir, "rig-0") == "" || r.read(dir, "rig-1") == "" }
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		meet(job)
		r.add(job.Dir, job.Name, "x")
		return r.write(job, "good")
	}
	s := r.wantEnd("test_total failed")
	if failed, _ := s.FailedStep.Index(); s.Steps.Count(board.Done) != 1 || !r.projectCheck(r.top) || !r.Copies.Has(failed) {
		t.Errorf("%d cards are done, or the checkout is red, or the failed card's work has gone", s.Steps.Count(board.Done))
	}
}

func TestCardThatRunsAloneWorksInTheCheckout(t *testing.T) {
	r := newAgentRig(t, nil, []int{0}, []int{0}, []int{1, 2})
	r.wantEnd("")
	for _, job := range r.jobs {
		if alone := job.Card == 0 || job.Card == 3; alone != (job.Dir == "") {
			t.Errorf("card %d worked in %q", job.Card, job.Dir)
		}
	}
}

func TestStopKeepsTheWorkForTheNextDispatcher(t *testing.T) {
	r := newAgentRig(t, nil)
	r.makeQueue()
	ctx, stop := context.WithCancel(t.Context())
	r.work = func(stopped context.Context, job worker.Job) worker.Exit {
		r.add(job.Dir, "list", "half")
		stop()
		<-stopped.Done()
		return worker.Exit{}
	}
	if err := r.dispatch(ctx); err == nil || r.read(r.top, "list") != "start\n" {
		t.Fatalf("got %v, and the list is %q", err, r.read(r.top, "list"))
	}
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		r.add(job.Dir, "list", "rest")
		return worker.Exit{Code: new(0)}
	}
	r.wantEnd("")
	if list := r.read(r.top, "list"); list != "start\nhalf\nrest\n" {
		t.Errorf("the list is %q", list)
	}
}

func TestQueueNeedsNoModelAndNoReceipt(t *testing.T) {
	r := newAgentRig(t, nil)
	r.makeQueue()
	r.Learner = r.rig
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if !strings.Contains(job.Brief, "overloaded") {
			return worker.Exit{Code: new(0), Failure: "overloaded"}
		}
		return worker.Exit{Code: new(0), Reply: "The typo is fixed."}
	}
	s := r.wantEnd("")
	receipt, _ := s.Receipt("0")
	if step := s.Steps["0"]; len(r.asked) > 0 || step.Attempt != 2 || step.Verdict().Independent ||
		step.Verdict().Summary != "Not checked by a model." || receipt.Text != "The typo is fixed.\n" {
		t.Errorf("after %d questions the card is %+v, with the receipt %q", len(r.asked), step, receipt.Text)
	}
}

func TestCardThatIsAddedMeanwhileRuns(t *testing.T) {
	r := newAgentRig(t, nil)
	r.makeQueue()
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if job.Card == 0 {
			w := r.status().Plan
			w.Steps = append(w.Steps, board.Card{Title: "Added", Instruction: "Do more.", Requires: board.Refs()})
			r.check(board.WriteJSON(r.Root.WorkflowPath, w))
			r.until(func(s *board.Status) bool { return s.Steps["1"].State == board.Done })
		}
		return r.write(job, "good")
	}
	r.wantEnd("")
	r.wantStarted(0, 1)
}

func TestCommentReachesTheWorkerOnce(t *testing.T) {
	r := newAgentRig(t, nil)
	r.sent = make(chan string, 4)
	comment := func(text string) {
		r.change(func(s *board.Status) error {
			_, err := s.Comment(board.Note{Step: "0", Text: text})
			return err
		})
	}
	comment("in the brief")
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		comment("use tabs")
		if got := <-r.sent; !strings.HasSuffix(got, "use tabs") {
			t.Errorf("the worker got %q", got)
		}
		return r.write(job, "good")
	}
	r.wantEnd("")
	if len(r.sent) > 0 {
		t.Errorf("it also got %q", <-r.sent)
	}
}
