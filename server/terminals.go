package server

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/store"
)

// Limits on what clients may store.
const (
	maxArrangements    = 500
	maxArrangementSize = 256 << 10
)

// terminals are the attached clients, and the arrangements that they leave.
type terminals struct {
	mu sync.Mutex
	// attached has the client last used first. It is replaced, never changed in place.
	attached     []*terminal
	arrangements []api.Arrangement
	// lastUsed is the first of attached if use put it there, and otherwise nil: one that
	// is first because another left, or by coming back, needs a new time at its next key.
	lastUsed *terminal

	file   store.Doc[[]api.Arrangement]
	saving sync.Mutex
	sizing sync.Mutex
}

func (ts *terminals) load(paths store.Paths) (err error) {
	ts.file = store.Doc[[]api.Arrangement](paths.In("arrangements.json"))
	ts.arrangements, err = ts.file.Load()
	return err
}

func (ts *terminals) all() []*terminal {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.attached
}

// use puts t first and has its client told when. It reports whether that was a change.
func (ts *terminals) use(t *terminal) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if returned := t.returning.Swap(false); !returned && ts.lastUsed == t {
		return false
	}
	ts.lastUsed = t
	t.used.Store(new(time.Now()))
	select {
	case t.promoted <- struct{}{}:
	default:
	}
	ts.attached = append([]*terminal{t}, without(ts.attached, t)...)
	return true
}

// restore puts t behind those that have been used since it was.
func (ts *terminals) restore(t *terminal) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	attached := append(slices.Clone(ts.attached), t)
	slices.SortStableFunc(attached, func(a, b *terminal) int { return b.used.Load().Compare(*a.used.Load()) })
	ts.attached = attached
	if attached[0] != ts.lastUsed {
		ts.lastUsed = nil
	}
}

func (ts *terminals) remove(t *terminal) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.attached = without(ts.attached, t)
	if ts.lastUsed == t {
		ts.lastUsed = nil
	}
}

func without(terminals []*terminal, t *terminal) []*terminal {
	return slices.DeleteFunc(slices.Clone(terminals), func(other *terminal) bool { return other == t })
}

// resize gives each pane its size in the client last used of those that show it.
func (ts *terminals) resize(fleet *agent.Fleet) {
	ts.sizing.Lock()
	defer ts.sizing.Unlock()
	sized := map[string]bool{}
	for _, t := range ts.all() {
		for _, viewport := range t.view.Load().Panes {
			a := fleet.ByID(viewport.Agent)
			if a != nil && !t.readOnly && !t.returning.Load() && !sized[viewport.Agent] && viewport.Size != (api.Size{}) {
				sized[viewport.Agent] = true
				a.Resize(viewport.Size)
			}
		}
	}
}

// focused reports whether a client that may type has an agent's pane in focus.
func (ts *terminals) focused(id string) bool {
	return slices.ContainsFunc(ts.all(), func(t *terminal) bool { return !t.readOnly && t.view.Load().Focus == id })
}

// notify passes a notice on. Only the pane that a person is working in may set
// that person's clipboard.
func (ts *terminals) notify(notice api.Notice) {
	for _, t := range ts.all() {
		if notice.Clipboard == "" || !t.readOnly && t.view.Load().Focus == notice.Agent {
			t.notify(notice)
		}
	}
}

func (ts *terminals) stored() []api.Arrangement {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return append([]api.Arrangement{}, ts.arrangements...)
}

// store keeps an arrangement. The disk is written in the background, since keys
// may be queued behind this.
func (ts *terminals) store(arrangement api.Arrangement) error {
	if len(arrangement.Layout)+len(arrangement.Scope) > maxArrangementSize {
		return fmt.Errorf("the arrangement is over the limit of %d KB, and is not kept", maxArrangementSize>>10)
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	others := slices.DeleteFunc(ts.arrangements, func(a api.Arrangement) bool { return a.Scope == arrangement.Scope })
	ts.arrangements = slices.Concat(others[max(0, len(others)-maxArrangements):], []api.Arrangement{arrangement})
	go func() {
		ts.saving.Lock()
		defer ts.saving.Unlock()
		_ = ts.file.Save(ts.stored()) // the store tells of a fault
	}()
	return nil
}
