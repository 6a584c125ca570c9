// Package gate shows open gates and takes decisions. A stray key decides nothing: the
// modal opens only after a pause in typing, ignores input at first for each gate, takes no
// paste for an answer, and does not come back by itself after Esc.
package gate

import (
	"maps"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
)

const (
	// quietPeriod is how long the keyboard must rest before the modal opens.
	quietPeriod = time.Second
	// inputDelay is how long the modal ignores keys for each gate.
	inputDelay = 500 * time.Millisecond
	// keyRepeat is longer than the gap between the repeats of a held key.
	keyRepeat = 100 * time.Millisecond
)

// Queue says which gate is in the modal, and when. It keeps no timer: it is
// told the time, and says when to ask again.
type Queue struct {
	// open is what the server last listed, and gates are those of them that may have a modal.
	// A routine one may only while the person has asked for it.
	open, gates []api.Gate
	// postponed are those that the person has closed the modal on. They are kept when
	// they leave the list, as they do for as long as a link is lost.
	postponed map[identity]bool
	// decided are those answered from here that the server may still list.
	decided map[string]bool

	// revision counts the times that the server has described its gates.
	revision int

	current string
	// answered counts the gates that were answered here since the modal opened.
	answered      int
	quietAt       time.Time
	acceptInputAt time.Time
}

// identity tells a gate from one that a later server gives the same ID.
type identity struct {
	id     string
	opened int64
}

func identify(g api.Gate) identity { return identity{g.ID, g.Opened.UnixMilli()} }

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{postponed: map[identity]bool{}, decided: map[string]bool{}} }

// Sync takes the server's open gates. If the one in the modal has gone, the next
// takes its place.
func (q *Queue) Sync(open []api.Gate, now time.Time) {
	q.revision++
	maps.DeleteFunc(q.decided, func(id string, _ bool) bool { return index(open, id) < 0 })
	q.open = open
	q.setGates(now)
}

func (q *Queue) setGates(now time.Time) {
	q.gates = slices.DeleteFunc(slices.Clone(q.open), func(g api.Gate) bool { return g.Routine && g.ID != q.current || q.decided[g.ID] })
	for i, g := range q.gates {
		if g.HasYes {
			q.gates[i].Options = nil // the text is the menu, and the buttons are its yes and no
		}
	}
	if q.current != "" && index(q.gates, q.current) < 0 {
		q.show(q.next(), now)
	}
}

func index(gates []api.Gate, id string) int {
	return slices.IndexFunc(gates, func(g api.Gate) bool { return g.ID == id })
}

func (q *Queue) next() string {
	if i := slices.IndexFunc(q.gates, func(g api.Gate) bool { return !g.Routine && !q.postponed[identify(g)] }); i >= 0 {
		return q.gates[i].ID
	}
	return ""
}

func (q *Queue) show(id string, now time.Time) {
	q.current = id
	q.acceptInputAt = now.Add(inputDelay)
	if id == "" {
		q.answered = 0
	}
}

// RecordInput notes that the person is at the keyboard or the mouse.
func (q *Queue) RecordInput(now time.Time) { q.quietAt = now.Add(quietPeriod) }

// Advance opens the modal if it is time to, which is never while busy is set. It returns
// when to call it again, or the zero time.
func (q *Queue) Advance(now time.Time, busy bool) time.Time {
	if q.current == "" && !busy && q.next() != "" {
		if now.Before(q.quietAt) {
			return q.quietAt
		}
		q.show(q.next(), now)
	}
	if q.current != "" && q.IgnoringInput(now) {
		return q.acceptInputAt
	}
	return time.Time{}
}

// Open opens the modal because the person asked, and reports whether there was
// a gate to open it on.
func (q *Queue) Open(now time.Time) bool {
	clear(q.postponed)
	if q.current == "" {
		q.show(q.next(), now)
	}
	return q.current != ""
}

// OpenAt opens the modal on one gate, routine or not, unless that has closed.
func (q *Queue) OpenAt(id string, now time.Time) {
	if index(q.open, id) >= 0 && !q.decided[id] {
		q.show(id, now)
		q.setGates(now)
	}
}

// Postpone closes the modal. Only a new gate opens it again by itself.
func (q *Queue) Postpone() {
	if q.current == "" {
		return
	}
	for _, g := range q.gates {
		q.postponed[identify(g)] = true
	}
	q.current = ""
	q.answered = 0
}

// Current returns the gate that is in the modal.
func (q *Queue) Current() (api.Gate, bool) {
	if q.current == "" {
		return api.Gate{}, false
	}
	return q.gates[index(q.gates, q.current)], true
}

// IgnoringInput reports whether keys are still being ignored.
func (q *Queue) IgnoringInput(now time.Time) bool { return now.Before(q.acceptInputAt) }

// IgnoreInput restarts the input delay after a layout change, so that a click in flight
// misses.
func (q *Queue) IgnoreInput(now time.Time) { q.ignoreInputUntil(now.Add(inputDelay)) }

func (q *Queue) ignoreInputUntil(until time.Time) {
	q.acceptInputAt = timeutil.Later(q.acceptInputAt, until)
}

// position is the "2 of 5" of the current gate.
func (q *Queue) position() (n, of int) {
	return q.answered + index(q.gates, q.current) + 1, q.answered + len(q.gates)
}

func (q *Queue) step(by int, now time.Time) {
	if n := len(q.gates); n > 1 {
		q.show(q.gates[(index(q.gates, q.current)+by+n)%n].ID, now)
	}
}

func (q *Queue) markDecided(id string, now time.Time) {
	q.decided[id] = true
	if q.current != "" {
		q.answered++
	}
	q.setGates(now)
}
