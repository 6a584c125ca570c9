package gate

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

var person = api.Decider{By: "alice"}

func load(t *testing.T, paths store.Paths) *Queue {
	t.Helper()
	q, err := LoadQueue(paths, new(broadcast.Signal))
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func held(text string) Gate { return Gate{Gate: api.Gate{Source: api.SourceHook, Text: text}} }

func TestTheFirstAnswerWins(t *testing.T) {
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

func TestGatesAndUncollectedVerdictsOutliveTheServer(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	open, decided, collected := q.Raise(held("a")), q.Raise(held("b")), q.Raise(held("c"))
	if _, err := q.Decide(api.Decision{ID: decided.ID, Outcome: api.Answered, Words: "later"}, person); err != nil {
		t.Fatal(err)
	}
	q.Withdraw(collected.ID, "gone")
	q.Collect(collected.ID)

	q = load(t, paths)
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

func TestAnUnrecordedApprovalIsNoApproval(t *testing.T) {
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

func TestRoutineQuestionsQueueBehindTheRest(t *testing.T) {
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
