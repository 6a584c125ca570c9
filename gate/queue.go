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

// Queue is every gate, of every project. It is safe for concurrent use. Only Decide,
// Flush and the readers of the audit log wait for the disk, so the other methods may be
// called under a pane's lock.
type Queue struct {
	file    store.Doc[fileRecord]
	audit   store.Log[auditRecord]
	flusher *store.Flusher
	changed *broadcast.Signal

	// deciding is held, before mu, while a person's decision is written to the audit log.
	deciding sync.Mutex

	// mu is never held across I/O.
	mu       sync.Mutex
	lastID   int
	gates    []Gate
	refusals []refusal
	// beingDecided is the gate that deciding is held for. It cannot be withdrawn.
	beingDecided string
	// closures are the latest decisions, oldest first.
	closures []closure
	// unsaved and unaudited are what the flusher has yet to write.
	unsaved   bool
	unaudited []auditRecord
}

// Raise opens a gate and gives it an ID. It holds even if it cannot be stored.
func (q *Queue) Raise(g Gate) Gate {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.raise(g)
}

func (q *Queue) raise(g Gate) Gate {
	g.ID = q.nextID()
	g.Opened = time.Now()
	q.gates = append(q.gates, g)
	q.saveLater()
	return g
}

func (q *Queue) nextID() string {
	q.lastID++
	return strconv.Itoa(q.lastID)
}

// Open returns the open gates, oldest first, with routine ones behind the rest.
func (q *Queue) Open() []api.Gate {
	urgent := []api.Gate{}
	routine := []api.Gate{}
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
	for _, g := range q.gates {
		if match(g) {
			gates = append(gates, g)
		}
	}
	return gates
}

// FindOpen returns an open gate, or says what has become of it.
func (q *Queue) FindOpen(id string) (Gate, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && g.IsOpen() {
		return *g, nil
	}
	return Gate{}, q.whyNotOpen(id)
}

// Amend changes what an open gate says about its text, never the text itself.
func (q *Queue) Amend(id string, amend func(*api.Gate)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && g.IsOpen() {
		text := g.Text
		amend(&g.Gate)
		g.Text = text
		q.saveLater()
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

// Finish forgets a closed gate, whose decision has been carried out.
func (q *Queue) Finish(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if g := q.find(id); g != nil && !g.IsOpen() {
		q.noteRefusal(*g)
		q.gates = slices.DeleteFunc(q.gates, func(g Gate) bool { return g.ID == id })
		q.saveLater()
	}
}

func (q *Queue) find(id string) *Gate {
	if i := slices.IndexFunc(q.gates, func(g Gate) bool { return g.ID == id }); i >= 0 {
		return &q.gates[i]
	}
	return nil
}
