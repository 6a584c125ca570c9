package gate

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

var person = api.Decider{By: "alice"}

func load(t *testing.T, paths store.Paths) *Queue {
	t.Helper()
	backlog := new(store.Backlog)
	t.Cleanup(backlog.Drain)
	q, err := LoadQueue(paths, backlog, new(broadcast.Signal))
	if err != nil {
		t.Fatal(err)
	}
	return q
}

// restart returns the queue of the next server.
func restart(t *testing.T, q *Queue, paths store.Paths) *Queue {
	t.Helper()
	if err := q.Flush(); err != nil {
		t.Fatal(err)
	}
	return load(t, paths)
}

func held(text string) Gate {
	return Gate{Hold: HookCall, Gate: api.Gate{Source: api.SourceHook, Text: text}}
}

func TestQueueTakesTheFirstAnswer(t *testing.T) {
	q := load(t, store.Under(t.TempDir()))
	id := q.Raise(held("rm -rf build")).ID
	var taken atomic.Int32
	var deciders sync.WaitGroup
	for _, outcome := range []api.Outcome{api.Approved, api.Rejected, api.Approved, api.Rejected} {
		deciders.Go(func() {
			if _, err := q.Decide(api.Decision{ID: id, Outcome: outcome}, person); err == nil {
				taken.Add(1)
			} else if !strings.Contains(err.Error(), "already") {
				t.Error(err)
			}
		})
	}
	deciders.Wait()
	g, _ := q.Await(t.Context(), id)
	if audit, _ := q.RecentAudit(); taken.Load() != 1 || len(audit) != 1 || audit[0].Outcome != g.Outcome || audit[0].Text != "rm -rf build" {
		t.Errorf("%d answers were taken; the gate is %s; the audit has %+v", taken.Load(), g.Outcome, audit)
	}
}

func TestQueueKeepsGatesAndVerdictsThroughARestart(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	open := q.Raise(held("a"))
	decided := q.Raise(held("b"))
	collected := q.Raise(held("c"))
	if _, err := q.Decide(api.Decision{ID: decided.ID, Outcome: api.Answered, Words: "later"}, person); err != nil {
		t.Fatal(err)
	}
	q.Withdraw(collected.ID, "gone")
	q.Finish(collected.ID)

	q = restart(t, q, paths)
	if gates := q.Open(); len(gates) != 1 || gates[0].ID != open.ID {
		t.Errorf("open: %+v", gates)
	}
	if g, _ := q.Await(t.Context(), decided.ID); g.Outcome != api.Answered || g.Words != "later" {
		t.Errorf("the verdict is %+v", g)
	}
	if id := q.Raise(held("d")).ID; id != "4" {
		t.Errorf("the next ID is %s", id)
	}
}

func TestQueueRefusesAnApprovalThatCannotBeRecorded(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	id := q.Raise(held("a")).ID
	if err := os.Mkdir(paths.In("audit.jsonl"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := q.Decide(api.Decision{ID: id, Outcome: api.Approved}, person); err == nil || len(q.Open()) != 1 {
		t.Errorf("approval gave %v, with %d open", err, len(q.Open()))
	}
	choice := q.Raise(Gate{Gate: api.Gate{Options: []string{"Deploy", "Cancel"}}}).ID
	if g, err := q.Decide(api.Decision{ID: choice, Outcome: api.Answered, Words: "Deploy"}, person); err == nil || !g.IsOpen() {
		t.Errorf("an option gave %+v, %v", g, err)
	}
	if g, err := q.Decide(api.Decision{ID: id, Outcome: api.Rejected}, person); err == nil || g.Outcome != api.Rejected {
		t.Errorf("rejection gave %+v, %v", g, err)
	}
	if err := errors.Join(os.Remove(paths.In("audit.jsonl")), q.Flush()); err != nil {
		t.Fatal(err)
	}
	if audit, _ := q.RecentAudit(); len(audit) != 1 || audit[0].Outcome != api.Rejected {
		t.Errorf("once it can be written, the audit has %+v", audit)
	}
}

func TestQueuePutsRoutineQuestionsLast(t *testing.T) {
	q := load(t, store.Under(t.TempDir()))
	q.Raise(Gate{Gate: api.Gate{Text: "routine", Routine: true}})
	q.Raise(held("first"))
	q.Raise(held("second"))
	var order []string
	for _, g := range q.Open() {
		order = append(order, g.Text)
	}
	if got := strings.Join(order, " "); got != "first second routine" {
		t.Error(got)
	}
}

func TestQueueKnowsEachHoldAfterARestart(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	question := api.Gate{Source: api.SourcePrompt}
	raised := []Gate{
		held("rm -rf data"),
		{Hold: HookQuestion, Gate: question, Request: "r/0"},
		{Hold: PaneQuestion, Gate: question},
		{Hold: MessageQuestion, Gate: api.Gate{Source: api.SourcePrompt, Rule: MessageQuestionRule}},
		{Hold: Freeze, Gate: api.Gate{Source: api.SourceScreen}},
		{Hold: Freeze, Gate: api.Gate{Source: api.SourceSupervisor}},
		{Hold: Proposed, Gate: api.Gate{Source: api.SourceProposal}, Proposal: &Proposal{}},
	}
	for _, g := range raised {
		q.Raise(g)
	}
	loaded := restart(t, q, paths).Where(Gate.IsOpen)
	if !slices.EqualFunc(raised, loaded, func(a, b Gate) bool { return a.Hold == b.Hold }) {
		t.Errorf("loaded %+v", loaded)
	}
}

func TestQueueAnswersFromMemoryWhileItsFileIsLocked(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	lock := flock.New(paths.In("gates.json.lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()

	gone := q.Raise(held("a"))
	q.Raise(held("b"))
	deny(q, held("c"))
	q.Withdraw(gone.ID, "gone")
	q.Finish(gone.ID)
	if open := q.Open(); len(open) != 1 || open[0].Text != "b" || q.Saved() {
		t.Errorf("open: %+v; saved: %t", open, q.Saved())
	}

	if err := lock.Unlock(); err != nil {
		t.Fatal(err)
	}
	q = restart(t, q, paths)
	if audit, _ := q.RecentAudit(); len(q.Open()) != 1 || len(audit) != 2 {
		t.Errorf("the next server has %+v, and the audit %+v", q.Open(), audit)
	}
}
