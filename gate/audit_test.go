package gate

import (
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/store"
)

func TestAuditVerdictSurvivesRestartBehindManyDecisions(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	id := q.Raise(held("a")).ID
	_, err := q.Decide(api.Decision{ID: id, Outcome: api.Answered, Words: "later"}, person)
	if err != nil {
		t.Fatal(err)
	}
	for range recentDecisions + 10 {
		deny(q, held("b"))
	}

	gates := restart(t, q, paths).Where(func(g Gate) bool { return g.ID == id })
	if len(gates) != 1 || gates[0].Outcome != api.Answered || gates[0].Words != "later" {
		t.Errorf("the gate has become %+v", gates)
	}
}

func TestAuditTellsALateAnswerWhoDecided(t *testing.T) {
	paths := store.Under(t.TempDir())
	q := load(t, paths)
	id := q.Raise(held("a")).ID
	q.Withdraw(id, "gone")
	q.Finish(id)

	_, err := restart(t, q, paths).Decide(api.Decision{ID: id, Outcome: api.Approved}, person)
	if err == nil || !strings.Contains(err.Error(), "already withdrawn, by conduit") {
		t.Errorf("got %v", err)
	}
}

func deny(q *Queue, g Gate) {
	g.ID = q.NewID()
	g.Outcome = api.Denied
	q.Log(g, ByPolicy)
}
