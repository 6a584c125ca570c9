package server

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conduit/agent"
	"conduit/internal/api"
)

// bellGap keeps a pane that rings in a loop from crowding out other notices.
const bellGap = 500 * time.Millisecond

// terminal is an attached client. Each thing that it follows has a goroutine of
// its own, so that a flooding pane never delays another's echo.
type terminal struct {
	caller *caller
	fleet  *agent.Fleet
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

func newTerminal(c *caller, fleet *agent.Fleet, used time.Time) *terminal {
	t := &terminal{
		caller: c, fleet: fleet, streams: map[string]*stream{},
		notices: make(chan api.Notice, 16), promoted: make(chan struct{}, 1),
	}
	t.used.Store(&used)
	t.view.Store(&api.View{})
	return t
}

func (t *terminal) readOnly() bool { return t.caller.principal.readOnly }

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
		t.blur = a.Focus()
	}
}

// giveKeyboard tells the programs which of them has the keyboard. An empty ID is none.
func (t *terminal) giveKeyboard(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.releaseKeyboard != nil {
		t.releaseKeyboard()
	}
	t.releaseKeyboard = nil
	if a := t.fleet.ByID(id); a != nil && !t.readOnly() && t.caller.connected.Err() == nil {
		t.releaseKeyboard = a.TakeKeyboard()
	}
}
