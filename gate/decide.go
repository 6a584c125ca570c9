package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/internal/api"
)

// Decide closes a gate with a person's answer. A refusal stands even if it cannot
// be recorded, so the gate may be closed when the error is not nil.
func (q *Queue) Decide(d api.Decision, by api.Decider) (Gate, error) {
	switch {
	case !slices.Contains([]api.Outcome{api.Approved, api.Rejected, api.Answered}, d.Outcome):
		return Gate{}, fmt.Errorf("a gate is approved, rejected or answered, not %q", d.Outcome)
	case d.Outcome == api.Answered && strings.TrimSpace(d.Words) == "":
		return Gate{}, errors.New("the answer is empty; give the words that the agent should get")
	case len(d.Words) > api.MaxText:
		return Gate{}, fmt.Errorf("the text is over the limit of %d KB", api.MaxText>>10)
	}
	return q.close(d, by)
}

// Withdraw closes a gate, if it is still open, because its question has gone.
func (q *Queue) Withdraw(id, why string) {
	_, _ = q.close(api.Decision{ID: id, Outcome: api.Withdrawn, Words: why}, api.Decider{By: "conduit"})
}

// Deny records a call that a policy refused, for which no gate was opened.
func (q *Queue) Deny(g Gate) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.LastID++
	g.ID, g.Outcome = strconv.Itoa(q.LastID), api.Denied
	q.observe(g, api.Decider{By: "policy"})
	_ = q.recordNowOrLater(auditEntry(g, api.Decision{Outcome: api.Denied}, api.Decider{By: "policy"}))
	q.save() // replayAudit relies on denials not piling up between saves
}

func (q *Queue) close(d api.Decision, by api.Decider) (Gate, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	g := q.find(d.ID)
	if g == nil || !g.IsOpen() {
		return Gate{}, q.whyNotOpen(d.ID)
	}
	d, err := Interpret(d, g.Gate)
	if err != nil {
		return Gate{}, err
	}
	if entry := auditEntry(*g, d, by); consents(d, g.Gate) {
		if err := q.record(entry); err != nil {
			return Gate{}, fmt.Errorf("gate %s stays open, since the approval could not be recorded: %w", g.ID, err)
		}
	} else if err = q.recordNowOrLater(entry); err != nil {
		err = fmt.Errorf("gate %s is %s, but that could not be recorded yet: %w", g.ID, d.Outcome, err)
	}
	g.Outcome, g.Words = d.Outcome, d.Words
	q.observe(*g, by)
	q.changed.Raise()
	return *g, err
}

func auditEntry(g Gate, d api.Decision, by api.Decider) api.AuditEntry {
	return api.AuditEntry{
		Time: time.Now(), ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: g.ProjectID, Source: g.Source,
		Rule: g.Rule, Text: g.Text, Dir: g.Dir, Outcome: d.Outcome, Words: d.Words, Decider: by,
	}
}
