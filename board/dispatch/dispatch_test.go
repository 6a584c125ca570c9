package dispatch

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"conduit/board"
	"conduit/board/worker"
)

func TestCardWithMostDependentsGoesFirst(t *testing.T) {
	r := newRig(t, nil, nil, []int{1}, []int{2})
	r.Cap = 1
	s := r.wantEnd("")
	r.wantStarted(1, 2, 0, 3)
	if s.State != board.Done || len(r.panes) > 0 || len(r.asked) != 4 {
		t.Errorf("the run is %s, with %d panes left, after %d checks", s.State, len(r.panes), len(r.asked))
	}
}

func TestFreeSlotIsRefilledWhileOthersWork(t *testing.T) {
	r := newRig(t, nil, nil, nil, nil, nil)
	r.Cap = 2
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if job.Card == 0 {
			r.until(func(s *board.Status) bool { return s.Steps.Count(board.Done) == 4 })
		}
		return r.write(job, "good")
	}
	r.wantEnd("")
	if r.most != 2 {
		t.Errorf("%d workers ran at once under a cap of 2", r.most)
	}
}

func TestFailedCardEndsTheRunOnceTheOthersFinish(t *testing.T) {
	r := newRig(t, nil, nil, []int{0}, []int{1})
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if job.Card == 0 {
			return r.write(job, "bad")
		}
		r.until(func(s *board.Status) bool { return s.State == board.Failed })
		return r.write(job, "good")
	}
	s := r.wantEnd("make it good")
	for id, want := range map[board.ID]board.State{"0": board.Failed, "1": board.Done, "2": board.Pending, "3": board.Pending} {
		if s.Steps[id].State != want {
			t.Errorf("card %s is %s, want %s", id, s.Steps[id].State, want)
		}
	}
	if len(r.panes) != 1 || r.panes[s.Steps["0"].Worker] == nil {
		t.Errorf("only the last failed pane should stay: %v", r.panes)
	}
}

func TestPauseStartsNothingUntilResumed(t *testing.T) {
	r := newRig(t, nil, []int{0})
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if job.Card == 0 {
			r.change((*board.Status).Pause)
		}
		return r.write(job, "good")
	}
	var person sync.WaitGroup
	defer person.Wait()
	person.Go(func() {
		r.until(func(s *board.Status) bool { return s.Steps["0"].State == board.Done })
		if s := r.status(); s.Steps["1"].State != board.Pending {
			t.Error("a card started in the pause")
		}
		r.change((*board.Status).Resume)
	})
	r.wantEnd("")
}

func TestStopEndsTheWorkersAndCostsNoAttempt(t *testing.T) {
	r := newRig(t, nil)
	ctx, stop := context.WithCancel(t.Context())
	r.work = func(stopped context.Context, _ worker.Job) worker.Exit {
		if _, err := Claim(ctx, r.Config); err == nil {
			t.Error("a second dispatcher was let in")
		}
		stop()
		<-stopped.Done()
		return worker.Exit{}
	}
	err := r.dispatch(ctx)
	if step := r.status().Steps["0"]; !errors.Is(err, context.Canceled) || r.live != 0 || step.State != board.Pending || step.Attempt != 1 {
		t.Errorf("got %v, with %d workers alive and the card %+v", err, r.live, step)
	}
	if r.status().RunningSince != "" {
		t.Error("the timer runs on")
	}
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if r.status().RunningSince == "" {
			t.Error("the timer has not started again")
		}
		return r.write(job, "good")
	}
	r.wantEnd("")
}

func TestUnkillableWorkersReachTheRunawayLimit(t *testing.T) {
	r := newRig(t, make([][]int, 20)...)
	r.Cap = 1
	r.unkillable = true
	r.exitGrace = time.Millisecond
	checked := make(chan struct{}, 20)
	r.work = func(ctx context.Context, job worker.Job) worker.Exit {
		r.write(job, "good")
		r.selfCheck(job, true)
		checked <- struct{}{}
		<-ctx.Done()
		return worker.Exit{}
	}
	t.Parallel()
	if s := r.wantEnd("runaway"); s.State != board.Failed || len(r.jobs) != runawayFactor+1 {
		t.Errorf("the run is %s after %d workers", s.State, len(r.jobs))
	}
	for range r.jobs {
		<-checked // the last may still be writing
	}
}

func TestRetiredCardNeedsNoWorker(t *testing.T) {
	r := newRig(t, nil, []int{0}, []int{1})
	w := r.status().Plan
	w.Steps[1].Retired = true
	r.check(r.Root.Begin(w))
	r.wantEnd("")
	r.wantStarted(0, 2)
}

// lineSignal signals each line that has some text.
type lineSignal struct {
	text    string
	matched chan struct{}
}

func (w lineSignal) Write(line []byte) (int, error) {
	if strings.Contains(string(line), w.text) {
		w.matched <- struct{}{}
	}
	return len(line), nil
}

func TestDispatchWaitsUntilBrokenFileIsFixed(t *testing.T) {
	r := newRig(t, nil)
	out := lineSignal{"broken JSON", make(chan struct{}, 8)}
	r.Out = out
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		whole, err := os.ReadFile(r.Root.WorkflowPath)
		r.check(errors.Join(err, os.WriteFile(r.Root.WorkflowPath, []byte("{,"), 0o666)))
		<-out.matched
		r.check(os.WriteFile(r.Root.WorkflowPath, whole, 0o666))
		return r.write(job, "good")
	}
	r.wantEnd("")
	r.wantStarted(0)
}

func TestTimingReportAddsUp(t *testing.T) {
	r := newRig(t, nil, []int{0})
	r.Timing = true
	s := r.wantEnd("")
	report, err := board.ReadJSON[timingReport](r.Root.Path("timing-" + s.RunID + ".json"))
	r.check(err)
	var sum int64
	for _, total := range report.Aggregate {
		sum += total.MS
	}
	if len(report.Cards) != 2 || sum != report.SummedMS || report.Aggregate[booting].Measured || !report.Aggregate[launching].Measured {
		t.Errorf("the report is %+v", report)
	}
}

// The dispatcher's own share: from a card's verdict to the call that starts its dependent.
func BenchmarkFromAVerdictToTheNextStart(b *testing.B) {
	chain := [][]int{nil}
	for i := range 30 {
		chain = append(chain, []int{i})
	}
	var gaps []time.Duration
	for b.Loop() {
		var judged time.Time
		r := newRig(b, chain...)
		r.onCheck = func() error {
			judged = time.Now()
			return nil
		}
		r.work = func(_ context.Context, job worker.Job) worker.Exit {
			if job.Card > 0 {
				gaps = append(gaps, time.Since(judged))
			}
			return r.write(job, "good")
		}
		r.wantEnd("")
	}
	slices.Sort(gaps)
	b.ReportMetric(gaps[len(gaps)/2].Seconds()*1000, "median-ms")
}

func BenchmarkAThousandCards(b *testing.B) {
	for b.Loop() {
		newRig(b, make([][]int, 1000)...).wantEnd("")
	}
}
