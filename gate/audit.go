package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// recentDecisions is how far back the server looks in the audit log, which only grows.
const recentDecisions = 1000

// closure is who closed a gate, kept to tell someone whose answer comes too late.
type closure struct {
	id      string
	outcome api.Outcome
	by      string
	at      time.Time
}

// RecentAudit returns the latest decisions, oldest first.
func (q *Queue) RecentAudit() ([]api.AuditEntry, error) {
	records, err := q.audit.Last(recentDecisions)
	return store.Convert(records, auditRecord.entry), err
}

// AuditSince returns the decisions made since a time, oldest first.
func (q *Queue) AuditSince(since time.Time) ([]api.AuditEntry, error) {
	records, err := q.audit.Tail(func(r auditRecord, _ int) bool { return !r.Time.Before(since) })
	return store.Convert(records, auditRecord.entry), err
}

// AuditPage returns the page of the audit log at an offset.
func (q *Queue) AuditPage(offset int64) (api.AuditPage, error) {
	records, next, err := q.audit.Page(offset)
	return api.AuditPage{Entries: store.Convert(records, auditRecord.entry), Next: next}, err
}

// replayAudit applies the decisions that the last server logged after it last saved
// the gates. Those are one for each stored gate at most, and a few denials, so the end
// of the log has them all.
func (q *Queue) replayAudit() error {
	records, err := q.audit.Last(recentDecisions + len(q.gates))
	for _, r := range records {
		q.apply(r)
		if id, err := strconv.Atoi(r.ID); err == nil {
			q.lastID = max(q.lastID, id)
		}
	}
	return err
}

// apply closes the gate that a decision is about, and remembers who decided.
func (q *Queue) apply(r auditRecord) {
	if g := q.find(r.ID); g != nil {
		g.Outcome = r.Outcome
		g.Words = r.Words
		g.Person = r.Person
	}
	if len(q.closures) == recentDecisions {
		q.closures = q.closures[1:]
	}
	q.closures = append(q.closures, closure{id: r.ID, outcome: r.Outcome, by: r.By, at: r.Time})
	q.changed.Raise()
}

// whyNotOpen explains why a gate cannot be decided.
func (q *Queue) whyNotOpen(id string) error {
	for _, c := range slices.Backward(q.closures) {
		if c.id == id {
			return fmt.Errorf("gate %s was already %s, by %s at %s", id, c.outcome, cmp.Or(c.by, "someone"), c.at.Local().Format(time.DateTime))
		}
	}
	return fmt.Errorf("there is no open gate %q; `conduit gates` lists them", id)
}
