package server

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/broadcast"
)

// bellGap keeps a pane that rings in a loop from crowding out other notices.
const bellGap = 500 * time.Millisecond

// terminal is an attached client. Each thing that it follows has a goroutine of
// its own, so that a flooding pane never delays another's echo.
type terminal struct {
	caller  *caller
	fleet   *agent.Fleet
	changed *broadcast.Signal
	// packed means that it takes packed frames.
	packed bool

	view    atomic.Pointer[api.View]
	notices chan api.Notice
	rang    atomic.Pointer[time.Time]
	// returning keeps it from sizing panes while the client last used may be on its way back.
	returning atomic.Bool
	// used is when it became the client last used, and promoted says that this has changed.
	used     atomic.Pointer[time.Time]
	promoted chan struct{}

	mu              sync.Mutex
	streams         map[string]*stream // by agent
	blur            func()
	releaseKeyboard func()
}

func newTerminal(c *caller, fleet *agent.Fleet, changed *broadcast.Signal, used time.Time) *terminal {
	t := &terminal{
		caller: c, fleet: fleet, changed: changed, streams: map[string]*stream{},
		notices: make(chan api.Notice, 16), promoted: make(chan struct{}, 1),
	}
	t.used.Store(&used)
	t.view.Store(&api.View{})
	return t
}

func (t *terminal) readOnly() bool { return t.caller.principal.readOnly }

// drives reports whether it types into panes, and so gives them its size, colours and ssh agent.
func (t *terminal) drives() bool { return t.caller.principal.owns() }

// name is its person's, which is empty for the unnamed owner.
func (t *terminal) name() string { return t.caller.principal.person.Name }

// fits reports whether the panes have the sizes that the view gives them.
func (t *terminal) fits(view api.View) bool {
	return !slices.ContainsFunc(view.Panes, func(viewport api.Viewport) bool {
		a := t.fleet.ByID(viewport.Agent)
		return a != nil && viewport.Size != (api.Size{}) && viewport.Size != a.PaneSize()
	})
}

// notify drops a notice if the client is too slow for it.
func (t *terminal) notify(notice api.Notice) {
	if notice.Bell {
		if last := t.rang.Load(); last != nil && time.Since(*last) < bellGap {
			return
		}
		t.rang.Store(new(time.Now()))
	}
	select {
	case t.notices <- notice:
	default:
	}
}

// streamPanes sends the frames of these panes from now on, and of no others.
func (t *terminal) streamPanes(panes []api.Viewport) {
	shown := map[string]bool{}
	for _, viewport := range panes {
		shown[viewport.Agent] = true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, stream := range t.streams {
		stream.setShown(shown[id])
		if t.fleet.ByID(id) == nil {
			stream.setShown(false)
			delete(t.streams, id)
		}
	}
	for id := range shown {
		if a := t.fleet.ByID(id); a != nil && t.streams[id] == nil {
			t.streams[id] = &stream{terminal: t, id: id, agent: a}
			t.streams[id].setShown(true)
		}
	}
}

// focus tells the agents which of them the person looks at. An empty ID is none.
func (t *terminal) focus(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.blur != nil {
		t.blur()
	}
	t.blur = nil
	if a := t.fleet.ByID(id); a != nil && !t.readOnly() && t.caller.connected.Err() == nil {
		t.blur = t.lookAt(a, id)
	}
}

// lookAt clears the agent's mark for this terminal's person alone.
func (t *terminal) lookAt(a *agent.Agent, id string) (blur func()) {
	own := t.caller.profile.looks
	if own == nil {
		return a.Focus()
	}
	exists := func(id string) bool { return t.fleet.ByID(id) != nil }
	own.addFocus(id, +1, exists)
	t.changed.Raise()
	return func() { own.addFocus(id, -1, exists) }
}

// giveKeyboard tells the programs which of them has the keyboard. An empty ID is none.
func (t *terminal) giveKeyboard(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.releaseKeyboard != nil {
		t.releaseKeyboard()
	}
	t.releaseKeyboard = nil
	if a := t.fleet.ByID(id); a != nil && t.drives() && t.caller.connected.Err() == nil {
		t.releaseKeyboard = a.TakeKeyboard()
	}
}
