package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
)

// Who closes a gate when no person does.
var (
	ByConduit = api.Decider{By: "conduit"}
	ByPolicy  = api.Decider{By: "policy"}
)

// Decide writes a person's answer to the audit log, and then closes the gate. A refusal
// stands even if it cannot be written, so the gate may be closed when the error is not nil.
func (q *Queue) Decide(d api.Decision, by api.Decider) (Gate, error) {
	switch {
	case !slices.Contains([]api.Outcome{api.Approved, api.Rejected, api.Answered}, d.Outcome):
		return Gate{}, fmt.Errorf("a gate is approved, rejected or answered, not %q", d.Outcome)
	case d.Outcome == api.Answered && strings.TrimSpace(d.Words) == "":
		return Gate{}, errors.New("the answer is empty; give the words that the agent should get")
	case len(d.Words) > api.MaxText:
		return Gate{}, fmt.Errorf("the text is over the limit of %d KB", api.MaxText>>10)
	}
	q.deciding.Lock()
	defer q.deciding.Unlock()
	g, err := q.reserve(d)
	if err != nil {
		return Gate{}, err
	}
	g.Person = by.Person
	entry := auditRecordOf(g, by)
	err = q.Flush() // so that the log stays in order
	if err == nil {
		err = q.audit.Append(entry)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.beingDecided = ""
	if err != nil && consents(g) {
		return Gate{}, fmt.Errorf("gate %s stays open, since the approval could not be recorded: %w", g.ID, err)
	}
	if err != nil {
		q.auditLater(entry)
		err = fmt.Errorf("gate %s is %s, but that could not be recorded yet: %w", g.ID, g.Outcome, err)
	}
	q.apply(entry)
	return g, err
}

// reserve keeps an open gate from being withdrawn, and returns it as the decision would leave it.
func (q *Queue) reserve(d api.Decision) (Gate, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	open := q.find(d.ID)
	if open == nil || !open.IsOpen() {
		return Gate{}, q.whyNotOpen(d.ID)
	}
	d, err := Interpret(d, open.Gate)
	if err != nil {
		return Gate{}, err
	}
	q.beingDecided = d.ID
	g := *open
	g.Outcome = d.Outcome
	g.Words = d.Words
	return g, nil
}

// Withdraw closes a gate because its question has gone. It reports false if the gate is
// closed already, or a person's answer is being written.
func (q *Queue) Withdraw(id, why string) (_ Gate, withdrawn bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	g := q.find(id)
	if g == nil || !g.IsOpen() || id == q.beingDecided {
		return Gate{}, false
	}
	g.Outcome = api.Withdrawn
	g.Words = why
	entry := auditRecordOf(*g, ByConduit)
	q.auditLater(entry)
	q.apply(entry)
	return *g, true
}

// NewID returns an ID that no gate has had.
func (q *Queue) NewID() string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.nextID()
}

// Log records what became of a call for which no gate was opened. It has an ID and an outcome.
func (q *Queue) Log(g Gate, by api.Decider) {
	q.mu.Lock()
	defer q.mu.Unlock()
	entry := auditRecordOf(g, by)
	q.auditLater(entry)
	q.apply(entry)
	q.saveLater() // replayAudit relies on these not piling up between saves
}
