package server

import (
	"slices"
	"sync"
	"time"

	"conduit/agent"
	"conduit/internal/api"
)

// terminals are the attached clients.
type terminals struct {
	mu sync.Mutex
	// attached has the client last used first. It is replaced, never changed in place.
	attached []*terminal
	// lastUsed is the first of attached if use put it there, and otherwise nil: one that
	// is first because another left, or by coming back, needs a new time at its next key.
	lastUsed *terminal

	// sizing is held, before any agent's lock, while panes are resized.
	sizing sync.Mutex
}

func (ts *terminals) all() []*terminal {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.attached
}

// has reports whether a person is attached.
func (ts *terminals) has(name string) bool {
	return slices.ContainsFunc(ts.all(), func(t *terminal) bool { return t.name() == name })
}

// people is api.World's People.
func (ts *terminals) people() []string {
	var names []string
	for _, t := range ts.all() {
		names = append(names, t.name())
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if slices.Equal(names, []string{""}) {
		return nil
	}
	return names
}

// tellOthers shows a line to everybody but one person.
func (ts *terminals) tellOthers(name, text string) {
	for _, t := range ts.all() {
		if t.name() != name {
			t.notify(api.Notice{Text: text})
		}
	}
}

// use puts t first and has its client told when. It reports whether that was a change.
func (ts *terminals) use(t *terminal) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	returned := t.returning.Swap(false)
	if !returned && ts.lastUsed == t {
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
			if a != nil && t.drives() && !t.returning.Load() && !sized[viewport.Agent] && viewport.Size != (api.Size{}) {
				sized[viewport.Agent] = true
				a.Resize(viewport.Size)
			}
		}
	}
}

// focused reports whether a client that may type has an agent's pane in focus.
func (ts *terminals) focused(id string) bool {
	return slices.ContainsFunc(ts.all(), func(t *terminal) bool { return t.drives() && t.view.Load().Focus == id })
}

// notify passes a notice on. Only the pane that a person is working in may set
// that person's clipboard.
func (ts *terminals) notify(notice api.Notice) {
	for _, t := range ts.all() {
		if notice.Clipboard == "" || t.drives() && t.view.Load().Focus == notice.Agent {
			t.notify(notice)
		}
	}
}
