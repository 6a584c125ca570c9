package server

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
)

const (
	// worldGap lets a burst of changes be sent as one.
	worldGap = 20 * time.Millisecond
	// bellGap keeps a pane that rings in a loop from crowding out other notices.
	bellGap = 500 * time.Millisecond
	// returnWithin is how far apart clients reconnect to a new server.
	returnWithin = 5 * time.Second
)

// terminal is an attached client. Each thing that it follows has a goroutine of
// its own, so that a flooding pane never delays another's echo.
type terminal struct {
	*session
	view    atomic.Pointer[api.View]
	notices chan api.Notice
	rang    atomic.Pointer[time.Time]
	// returning keeps it from sizing panes while the client last used may be on its way back.
	returning atomic.Bool
	// used is when it became the client last used, and promoted says that this has changed.
	used     atomic.Pointer[time.Time]
	promoted chan struct{}

	mu      sync.Mutex
	streams map[string]*stream // by agent
	blur    func()
}

func (s *session) attach(_ context.Context, a api.Attachment) (attached api.Attached, err error) {
	switch {
	case a.Agent != "":
		target, err := s.find(a.Agent)
		if err != nil {
			return attached, err
		}
		attached.AgentID, attached.ProjectID = target.Info().ID, target.Info().ProjectID
	case s.readOnly || a.Aside:
		project, _ := s.here()
		attached.ProjectID = project.ID
	default:
		project, err := s.openHere()
		if err != nil {
			return attached, err
		}
		attached.ProjectID = project.ID
	}
	t := &terminal{
		session: s, streams: map[string]*stream{},
		notices: make(chan api.Notice, 16), promoted: make(chan struct{}, 1),
	}
	t.used.Store(&a.Used)
	t.view.Store(&api.View{})
	if !s.terminal.CompareAndSwap(nil, t) {
		return attached, errors.New("this connection is attached already")
	}
	if !s.readOnly {
		s.fleet.FollowSSHAgent(s.hello.Env)
	}
	if len(s.terminals.all()) == 0 {
		attached.Digest = s.team.Digest(s.projects.All())
	}
	if a.Again {
		t.comeBack()
	} else {
		s.terminals.use(t)
	}
	changed := s.changed.Next()
	attached.World, attached.Arrangements = s.world(), s.terminals.stored()
	go t.follow(changed)
	return attached, nil
}

// comeBack lists a client that has reconnected, in the place that it had.
func (t *terminal) comeBack() {
	t.returning.Store(true)
	t.terminals.restore(t)
	time.AfterFunc(returnWithin, func() {
		t.returning.Store(false)
		t.terminals.resize(t.fleet)
	})
}

// fits reports whether the panes have the sizes that the view gives them.
func (t *terminal) fits(view api.View) bool {
	return !slices.ContainsFunc(view.Panes, func(viewport api.Viewport) bool {
		a := t.fleet.ByID(viewport.Agent)
		return a != nil && viewport.Size != (api.Size{}) && viewport.Size != a.PaneSize()
	})
}

// follow sends the world and notices until the client has gone.
func (t *terminal) follow(changed <-chan struct{}) {
	// Errors in sending are left to the reading side, which ends the context.
	for {
		select {
		case <-changed:
			changed = t.changed.Next()
			_ = api.WorldChanged.Send(t.conn, t.world())
			time.Sleep(worldGap)
		case notice := <-t.notices:
			_ = api.Noticed.Send(t.conn, notice)
		case <-t.promoted:
			_ = api.Used.Send(t.conn, *t.used.Load())
		case <-t.connected.Done():
			if !t.readOnly {
				t.team.Left(time.Now())
			}
			t.terminals.remove(t)
			t.focus("")
			t.terminals.resize(t.fleet)
			return
		}
	}
}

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

func (t *terminal) show(view api.View) error {
	before := t.view.Swap(&view)
	if !view.Passive {
		t.terminals.use(t)
	} else if t.returning.Load() && len(view.Panes) > 0 && t.fits(view) {
		t.returning.Store(false) // it was sizing the panes, and need wait for nobody
	}
	t.terminals.resize(t.fleet)
	if view.Focus != before.Focus {
		t.focus(view.Focus)
		if !view.Passive && !t.readOnly {
			t.notifying.Look(view.Focus)
		}
	}

	shown := map[string]bool{}
	for _, viewport := range view.Panes {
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
	return nil
}

func (t *terminal) focus(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.blur != nil {
		t.blur()
	}
	t.blur = nil
	if a := t.fleet.ByID(id); a != nil && !t.readOnly && t.connected.Err() == nil {
		t.blur = a.Focus()
	}
}

func (t *terminal) input(input api.Input) error {
	a := t.fleet.ByID(input.Agent)
	if a == nil {
		return nil
	}
	hovering := input.Mouse != nil && input.Mouse.Action == api.Motion
	if !hovering {
		t.notifying.Key(input.Agent)
		if t.terminals.use(t) {
			t.terminals.resize(t.fleet)
		}
	}
	if err := a.Type(input); err != nil && !hovering {
		t.notify(api.Notice{Agent: input.Agent, Text: err.Error()})
	}
	t.expectEcho(input.Agent)
	return nil
}

func (t *terminal) arrange(arrangement api.Arrangement) error {
	if t.readOnly {
		return nil
	}
	return t.terminals.store(arrangement)
}

func (t *terminal) setColors(colors api.Colors) error {
	foreground, background := ansi.XParseColor(colors.Foreground), ansi.XParseColor(colors.Background)
	if !t.readOnly && foreground != nil && background != nil {
		t.fleet.SetColors(foreground, background)
	}
	return nil
}
