package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"conduit/board"
	"conduit/board/model"
	"conduit/board/worker"
	"conduit/internal/api"
)

// rig is a run whose workers are functions, and whose checker passes any receipt
// that does not say "bad".
type rig struct {
	tb testing.TB
	Config
	// work is each worker. Its context ends when it is stopped.
	work func(ctx context.Context, job worker.Job) worker.Exit
	// onCheck, if set, runs in each call of the checker.
	onCheck    func() error
	unkillable bool
	// projectCheck says whether the check passes in a folder.
	projectCheck func(dir string) bool
	sent         chan string

	mu         sync.Mutex
	jobs       []worker.Job
	panes      map[string]*pane
	live, most int
	asked      []model.Question
}

type pane struct {
	stop  context.CancelFunc
	ended chan struct{}
	exit  worker.Exit
}

// newRig starts a run with a card for each list of dependencies.
func newRig(tb testing.TB, requires ...[]int) *rig {
	tb.Helper()
	r := &rig{tb: tb, panes: map[string]*pane{}}
	r.Config = Config{Root: board.RootAt(tb.TempDir()), Host: r, Checker: r, Program: "conduit", Out: io.Discard}
	r.work = func(_ context.Context, job worker.Job) worker.Exit { return r.write(job, "good") }
	w := &board.Workflow{Conductor: board.FormatVersion, Name: "rig", Description: "A test.", MaxAttempts: new(3)}
	for i, after := range requires {
		w.Steps = append(w.Steps, board.Card{Title: fmt.Sprint("Card ", i), Instruction: fmt.Sprint("Do part ", i), Requires: board.Refs(after...)})
	}
	r.check(r.Root.Begin(w))
	return r
}

func (r *rig) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Error(err)
	}
}

func (r *rig) write(job worker.Job, text string) worker.Exit {
	r.check(os.WriteFile(job.Receipt, []byte(text), 0o666))
	return worker.Exit{Code: new(0)}
}

func (r *rig) change(edit func(*board.Status) error) { r.check(r.Root.Change(edit)) }

// selfCheck has a worker pass itself and complete.
func (r *rig) selfCheck(job worker.Job, passed bool) {
	r.change(func(s *board.Status) error {
		_, err1 := s.Record(board.Index(job.Card), board.Verdict{Passed: passed, Evidence: "my own word"})
		_, err2 := s.Complete(board.Index(job.Card))
		return errors.Join(err1, err2)
	})
}

func (r *rig) dispatch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	d, err := Claim(ctx, r.Config)
	if err != nil {
		return err
	}
	defer d.Close()
	return d.Dispatch(ctx)
}

// wantEnd dispatches, and wants an error with the text, or none if that is empty.
func (r *rig) wantEnd(text string) *board.Status {
	r.tb.Helper()
	if err := r.dispatch(r.tb.Context()); (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		r.tb.Fatalf("the dispatch ended with %v, want %q", err, text)
	}
	return r.status()
}

func (r *rig) status() *board.Status {
	s, err := r.Root.ReadStatus()
	r.check(err)
	return s
}

// until waits for the run to be in some state.
func (r *rig) until(reached func(*board.Status) bool) {
	ctx, cancel := context.WithTimeout(r.tb.Context(), time.Minute)
	defer cancel()
	changed, err := r.Root.Watch(ctx)
	r.check(err)
	for range changed {
		if reached(r.status()) {
			return
		}
	}
	r.tb.Error("the run never came to the state that was waited for")
}

func (r *rig) wantStarted(want ...int) {
	r.tb.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []int
	for _, job := range r.jobs {
		got = append(got, job.Card)
	}
	if !slices.Equal(got, want) {
		r.tb.Errorf("workers started on %v, want %v", got, want)
	}
}

func (r *rig) Start(_ context.Context, job worker.Job) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, stop := context.WithCancel(r.tb.Context())
	id := fmt.Sprint("pane-", len(r.jobs))
	p := &pane{stop: stop, ended: make(chan struct{})}
	r.jobs = append(r.jobs, job)
	r.panes[id] = p
	r.live++
	r.most = max(r.most, r.live)
	go func() {
		defer close(p.ended)
		p.exit = r.work(ctx, job)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.live--
	}()
	return id, nil
}

func (r *rig) pane(id string) *pane {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.panes[id]
}

func (r *rig) Wait(ctx context.Context, id string, _ func()) (worker.Exit, error) {
	p := r.pane(id)
	select {
	case <-p.ended:
		return p.exit, nil
	case <-ctx.Done():
		return worker.Exit{}, ctx.Err()
	}
}

func (r *rig) Stop(_ context.Context, id string) error {
	if r.unkillable {
		return errors.New("it survives")
	}
	if p := r.pane(id); p != nil {
		p.stop()
		<-p.ended
	}
	return nil
}

func (r *rig) Remove(ctx context.Context, id string) error {
	err := r.Stop(ctx, id)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.panes, id)
	return err
}

func (r *rig) Reply(_ context.Context, q model.Question) (string, error) {
	r.mu.Lock()
	r.asked = append(r.asked, q)
	r.mu.Unlock()
	if r.onCheck != nil {
		if err := r.onCheck(); err != nil {
			return "", err
		}
	}
	if strings.Contains(q.Prompt, "\nbad\n") {
		return `{"verdict":"FAIL","feedback":"make it good"}`, nil
	}
	return `{"verdict":"PASS","summary":"It is good."}`, nil
}

func (r *rig) Send(_ context.Context, _, _, text string) error {
	r.sent <- text
	return nil
}

func (*rig) Record(context.Context, []string) (worker.Record, error) {
	return worker.Record{Hooked: true, Calls: []api.TurnCall{{Tool: "Bash", Text: "make docs", Failed: true}}}, nil
}

func (r *rig) Check(_ context.Context, _, dir string) (api.Check, error) {
	if r.projectCheck(dir) {
		return api.Check{Command: r.Config.Check, State: api.CheckPassed, Output: "2 tests, OK"}, nil
	}
	return api.Check{Command: r.Config.Check, State: api.CheckFailed, Failure: "exit status 1", Output: "test_total failed"}, nil
}

func (*rig) String() string   { return "rig" }
func (*rig) Identity() string { return "rig" }
