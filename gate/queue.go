// Package gate owns open decisions, and the judgement of what needs one.
//
// An open gate is stored, so it keeps its ID through a restart of the server. The
// first answer wins. A decision counts from the moment it is in the append-only
// audit log, and an approval that cannot be written there is refused. A closed
// gate is kept until whoever raised it has carried the decision out.
package gate

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

// Gate is a decision that is open, or made and not yet carried out.
type Gate struct {
	api.Gate
	ProjectID string `json:"project_id,omitempty"`
	// Request is the hook run that waits at the gate.
	Request string `json:"request,omitempty"`
	// Proposal is what a model asks for, at a gate of that source.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Outcome is empty while the gate is open. It reaches the audit log first.
	Outcome api.Outcome `json:"outcome,omitempty"`
	Words   string      `json:"words,omitempty"`
	// claimed means that this server is carrying out its proposal.
	claimed bool
}

// IsOpen reports whether the gate still waits for an answer.
func (g Gate) IsOpen() bool { return g.Outcome == "" }

// Queue is every gate, of every project. It is safe for concurrent use.
type Queue struct {
	file    store.Doc[stored]
	audit   store.Log[api.AuditEntry]
	changed *broadcast.Signal
	// Observe, if set before use, is told of each gate as it opens and as it closes.
	// It must not call the queue.
	Observe func(g Gate, by api.Decider)

	mu sync.Mutex
	stored
	arrears
	// closures are the latest decisions, oldest first.
	closures []closure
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
	q.observe(g, api.Decider{})
	q.save()
	return g
}

// Open returns the open gates, oldest first, with routine ones behind the rest.
func (q *Queue) Open() []api.Gate {
	urgent, routine := []api.Gate{}, []api.Gate{}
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
func (q *Queue) Amend(id string, amend func(*api.Gate)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && g.IsOpen() {
		text := g.Text
		amend(&g.Gate)
		g.Text = text
		q.save()
	}
}

// Await returns the gate once it is closed. One that is gone counts as withdrawn.
func (q *Queue) Await(ctx context.Context, id string) (Gate, error) {
	for {
		changed := q.changed.Next()
		found := q.Where(func(g Gate) bool { return g.ID == id })
		if len(found) == 0 {
			return Gate{Outcome: api.Withdrawn}, nil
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
		q.noteRefusal(*g)
		q.Gates = slices.DeleteFunc(q.Gates, func(g Gate) bool { return g.ID == id })
		q.save()
	}
}

func (q *Queue) observe(g Gate, by api.Decider) {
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
