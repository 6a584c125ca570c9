package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"conduit/internal/api"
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
func (q *Queue) RecentAudit() ([]api.AuditEntry, error) { return q.audit.Last(recentDecisions) }

// AuditSince returns the decisions made since a time, oldest first.
func (q *Queue) AuditSince(since time.Time) ([]api.AuditEntry, error) {
	return q.audit.Tail(func(entry api.AuditEntry, _ int) bool { return !entry.Time.Before(since) })
}

// AuditPage returns the page of the audit log at an offset.
func (q *Queue) AuditPage(offset int64) (api.AuditPage, error) {
	entries, next, err := q.audit.Page(offset)
	return api.AuditPage{Entries: entries, Next: next}, err
}

// replayAudit applies the decisions that the last server logged after it last saved
// the gates. There is at most one for each stored gate, and one denial, so the end
// of the log has them all.
func (q *Queue) replayAudit() error {
	entries, err := q.audit.Last(recentDecisions + len(q.Gates))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		q.rememberClosure(entry)
		if id, err := strconv.Atoi(entry.ID); err == nil {
			q.LastID = max(q.LastID, id)
		}
		if g := q.find(entry.ID); g != nil {
			g.Outcome = entry.Outcome
			g.Words = entry.Words
		}
	}
	return nil
}

func (q *Queue) rememberClosure(entry api.AuditEntry) {
	if len(q.closures) == recentDecisions {
		q.closures = q.closures[1:]
	}
	q.closures = append(q.closures, closure{id: entry.ID, outcome: entry.Outcome, by: entry.By, at: entry.Time})
}

// whyNotOpen explains why a gate cannot be decided. It runs under the queue's lock,
// and often an agent's, so it must not read the disk.
func (q *Queue) whyNotOpen(id string) error {
	for _, c := range slices.Backward(q.closures) {
		if c.id == id {
			return fmt.Errorf("gate %s was already %s, by %s at %s", id, c.outcome, cmp.Or(c.by, "someone"), c.at.Local().Format(time.DateTime))
		}
	}
	return fmt.Errorf("there is no open gate %q; `conduit gates` lists them", id)
}
