// Package gate owns open decisions, and the judgement of what needs one.
//
// An open gate is stored, so it keeps its ID through a restart of the server. The
// first answer wins. A decision counts from the moment it is in the append-only
// audit log, and an approval that cannot be written there is refused. A closed
// gate is kept until whoever raised it has carried the decision out.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"conduit/pulse"
	"conduit/store"
	"conduit/wire"
)

// Gate is a decision that is open, or made and not yet carried out.
type Gate struct {
	wire.Gate
	ProjectID string `json:"project_id,omitempty"`
	// Request is the hook run that waits at the gate.
	Request string `json:"request,omitempty"`
	// Proposal is what a model asks for, at a gate of that source.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Outcome is empty while the gate is open. It is stored in the audit log alone.
	Outcome wire.Outcome `json:"-"`
	Words   string       `json:"-"`
}

// IsOpen reports whether the gate still waits for an answer.
func (g Gate) IsOpen() bool { return g.Outcome == "" }

type stored struct {
	LastID   int       `json:"last_id"`
	Gates    []Gate    `json:"gates"`
	Refusals []refusal `json:"refusals,omitempty"`
}

// Queue is every gate, of every project. It is safe for concurrent use.
type Queue struct {
	file    store.Doc[stored]
	audit   store.Log[wire.AuditEntry]
	changed *pulse.Signal
	// Observe, if set before use, is told of each gate as it opens and as it closes.
	// It must not call the queue.
	Observe func(g Gate, by wire.Decider)

	mu sync.Mutex
	stored
}

// LoadQueue reads the stored gates. With a *store.CorruptError it is usable.
func LoadQueue(paths store.Paths, changed *pulse.Signal) (*Queue, error) {
	q := &Queue{
		file:    store.Doc[stored](paths.In("gates.json")),
		audit:   store.Log[wire.AuditEntry](paths.In("audit.jsonl")),
		changed: changed,
	}
	entries, err := q.audit.Read()
	if err != nil {
		return nil, err
	}
	q.stored, err = q.file.Load()
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.ID); err == nil {
			q.LastID = max(q.LastID, id)
		}
		if g := q.find(entry.ID); g != nil {
			g.Outcome, g.Words = entry.Outcome, entry.Words
		}
	}
	if err != nil {
		q.LastID += 1000 // past any lost gate's ID, which someone may be about to approve
	}
	return q, err
}

// Raise opens a gate and gives it an ID. It holds even if it cannot be stored.
func (q *Queue) Raise(g Gate) Gate {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.raise(g)
}

func (q *Queue) raise(g Gate) Gate {
	q.LastID++
	g.ID, g.Opened = strconv.Itoa(q.LastID), time.Now()
	q.Gates = append(q.Gates, g)
	q.observe(g, wire.Decider{})
	q.save()
	return g
}

// Open returns the open gates, oldest first, with routine ones behind the rest.
func (q *Queue) Open() []wire.Gate {
	urgent, routine := []wire.Gate{}, []wire.Gate{}
	for _, g := range q.Where(Gate.IsOpen) {
		if g.Routine {
			routine = append(routine, g.Gate)
		} else {
			urgent = append(urgent, g.Gate)
		}
	}
	return append(urgent, routine...)
}

// Where returns the gates that match, open or not, oldest first.
func (q *Queue) Where(match func(Gate) bool) (gates []Gate) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, g := range q.Gates {
		if match(g) {
			gates = append(gates, g)
		}
	}
	return gates
}

// Amend changes what an open gate says about its text, never the text itself.
func (q *Queue) Amend(id string, amend func(*wire.Gate)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && g.IsOpen() {
		text := g.Text
		amend(&g.Gate)
		g.Text = text
		q.save()
	}
}

// Decide closes a gate with a person's answer. A refusal stands even if it cannot
// be recorded, so the gate may be closed when the error is not nil.
func (q *Queue) Decide(d wire.Decision, by wire.Decider) (Gate, error) {
	switch {
	case !slices.Contains([]wire.Outcome{wire.Approved, wire.Rejected, wire.Answered}, d.Outcome):
		return Gate{}, fmt.Errorf("a gate is approved, rejected or answered, not %q", d.Outcome)
	case d.Outcome == wire.Answered && strings.TrimSpace(d.Words) == "":
		return Gate{}, errors.New("the answer is empty; give the words that the agent should get")
	case len(d.Words) > wire.MaxText:
		return Gate{}, fmt.Errorf("the text is over the limit of %d KB", wire.MaxText>>10)
	}
	return q.close(d, by)
}

// Withdraw closes a gate, if it is still open, because its question has gone.
func (q *Queue) Withdraw(id, why string) {
	g, err := q.close(wire.Decision{ID: id, Outcome: wire.Withdrawn, Words: why}, wire.Decider{By: "conduit"})
	if err != nil && !g.IsOpen() {
		slog.Error("withdraw a gate", "err", err)
	}
}

// Deny records a call that a policy refused, for which no gate was opened.
func (q *Queue) Deny(g Gate) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.LastID++
	g.ID, g.Outcome = strconv.Itoa(q.LastID), wire.Denied
	q.observe(g, wire.Decider{By: "policy"})
	if err := q.record(g, wire.Decision{Outcome: wire.Denied}, wire.Decider{By: "policy"}); err != nil {
		slog.Error("record a denial", "err", err)
	}
	q.changed.Raise()
}

func (q *Queue) record(g Gate, d wire.Decision, by wire.Decider) error {
	return q.audit.Append(wire.AuditEntry{
		Time: time.Now(), ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: g.ProjectID, Source: g.Source,
		Rule: g.Rule, Text: g.Text, Dir: g.Dir, Outcome: d.Outcome, Words: d.Words, Decider: by,
	})
}

func (q *Queue) close(d wire.Decision, by wire.Decider) (Gate, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	g := q.find(d.ID)
	if g == nil || !g.IsOpen() {
		return Gate{}, q.whyNotOpen(d.ID)
	}
	d, err := fit(d, g.Gate)
	if err != nil {
		return Gate{}, err
	}
	if err = q.record(*g, d, by); err != nil {
		if d.Outcome == wire.Approved {
			return Gate{}, fmt.Errorf("gate %s stays open, since the approval could not be recorded: %w", g.ID, err)
		}
		err = fmt.Errorf("gate %s is %s, but that could not be recorded: %w", g.ID, d.Outcome, err)
	}
	g.Outcome, g.Words = d.Outcome, d.Words
	q.observe(*g, by)
	q.changed.Raise()
	return *g, err
}

// fit checks a decision against a question that wants more than a yes, and turns
// an option's number into its text.
func fit(d wire.Decision, g wire.Gate) (wire.Decision, error) {
	if len(g.Options) > 0 && d.Outcome == wire.Answered && !slices.Contains(g.Options, d.Words) {
		n, _ := strconv.Atoi(d.Words)
		if n < 1 || n > len(g.Options) {
			return d, fmt.Errorf("the answer must be one of %q, or its number", g.Options)
		}
		d.Words = g.Options[n-1]
	}
	if d.Outcome == wire.Approved && (len(g.Options) > 0 || g.WantsText) {
		return d, fmt.Errorf("this question has no yes; use `conduit answer %s TEXT`", g.ID)
	}
	return d, nil
}

func (q *Queue) whyNotOpen(id string) error {
	entries, _ := q.audit.Read() // it only makes the message better
	for _, entry := range slices.Backward(entries) {
		if entry.ID == id {
			return fmt.Errorf("gate %s was already %s, by %s at %s", id, entry.Outcome, cmp.Or(entry.By, "someone"), entry.Time.Local().Format(time.DateTime))
		}
	}
	return fmt.Errorf("there is no open gate %q; `conduit gates` lists them", id)
}

// Await returns the gate once it is closed. One that is gone counts as withdrawn.
func (q *Queue) Await(ctx context.Context, id string) (Gate, error) {
	for {
		changed := q.changed.Next()
		found := q.Where(func(g Gate) bool { return g.ID == id })
		if len(found) == 0 {
			return Gate{Outcome: wire.Withdrawn}, nil
		}
		if !found[0].IsOpen() {
			return found[0], nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Gate{}, ctx.Err()
		}
	}
}

// Collect forgets a closed gate, whose decision has been carried out.
func (q *Queue) Collect(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && !g.IsOpen() {
		q.Gates = slices.DeleteFunc(q.Gates, func(g Gate) bool { return g.ID == id })
		q.save()
	}
}

// Audit returns every decision, oldest first.
func (q *Queue) Audit() ([]wire.AuditEntry, error) { return q.audit.Read() }

func (q *Queue) observe(g Gate, by wire.Decider) {
	if q.Observe != nil {
		q.Observe(g, by)
	}
}

func (q *Queue) find(id string) *Gate {
	if i := slices.IndexFunc(q.Gates, func(g Gate) bool { return g.ID == id }); i >= 0 {
		return &q.Gates[i]
	}
	return nil
}

func (q *Queue) save() {
	if err := q.file.Save(q.stored); err != nil {
		slog.Error("open gates would not outlive the server", "err", err)
	}
	q.changed.Raise()
}
