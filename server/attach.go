package server

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"

	"conduit/agent"
	"conduit/agent/launch"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/rpc"
	"conduit/server/notify"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

const (
	// worldGap lets a burst of changes be sent as one.
	worldGap = 20 * time.Millisecond
	// returnWithin is how far apart clients reconnect to a new server.
	returnWithin = 5 * time.Second
)

// terminalHandlers attach clients, and take what attached ones send.
type terminalHandlers struct {
	terminals *terminals
	fleet     *agent.Fleet
	launcher  *launch.Launcher
	projects  *project.List
	team      *team.Team
	notifier  *notify.Notifier
	changed   *broadcast.Signal
	world     func() api.World
	// askedColors is set once a terminal has been asked for its colours.
	askedColors atomic.Bool
}

func (h *terminalHandlers) register(r *router) {
	route(r, api.Attach, toAttach, h.attach)
	fromTerminal(r, api.Show, toRead, h.show)
	fromTerminal(r, api.Type, toDecide, h.input)
	fromTerminal(r, api.Arrange, toRead, h.arrange)
	fromTerminal(r, api.SetColors, toRead, h.setColors)
	route(r, api.WantsColors, toManage, h.wantsColors)
	route(r, api.OfferColors, toManage, h.offerColors)
}

func (h *terminalHandlers) attach(_ context.Context, c *caller, a api.Attachment) (api.Attached, error) {
	attached, err := firstView(c, a)
	if err != nil {
		return attached, err
	}
	t := newTerminal(c, h.fleet, h.changed, a.Used)
	t.packed = a.Packed
	first := c.terminal.CompareAndSwap(nil, t)
	if !first {
		return attached, errors.New("this connection is attached already")
	}
	if t.drives() {
		h.launcher.FollowSSHAgent(c.hello.Env)
	}
	if !h.terminals.has(t.name()) {
		attached.Digest = h.team.Digest(t.name(), h.projects.All())
	}
	if a.Reconnect {
		h.comeBack(t)
	} else {
		h.terminals.use(t)
	}
	if len(h.terminals.people()) > 0 {
		h.changed.Raise()
	}
	changed := h.changed.Next()
	attached.World = h.worldFor(t)
	attached.Arrangements = c.profile.arrangements.all()
	attached.Person = c.principal.person
	go h.follow(t, changed)
	return attached, nil
}

func (h *terminalHandlers) worldFor(t *terminal) api.World {
	world := h.world()
	world.Agents = t.caller.profile.withOwnMarks(world.Agents)
	if !t.caller.principal.person.Has(rpc.Owner) {
		world.Keeper = api.KeeperStatus{} // it quotes what she has told the owner
	}
	return world
}

// firstView says which project and agent a client starts on.
func firstView(c *caller, a api.Attachment) (api.Attached, error) {
	switch {
	case a.Agent != "":
		return withAgent(c, a.Agent, func(target *agent.Agent) (api.Attached, error) {
			return api.Attached{AgentID: target.Info().ID, ProjectID: target.Info().ProjectID}, nil
		})
	case !c.principal.owns() || a.NoProject:
		home, _ := c.project()
		return api.Attached{ProjectID: home.ID}, nil
	}
	home, err := c.openProject()
	return api.Attached{ProjectID: home.ID}, err
}

// comeBack lists a client that has reconnected, in the place that it had.
func (h *terminalHandlers) comeBack(t *terminal) {
	t.returning.Store(true)
	h.terminals.restore(t)
	time.AfterFunc(returnWithin, func() {
		t.returning.Store(false)
		h.terminals.resize(h.fleet)
	})
}

// follow sends the world and notices until the client has gone.
func (h *terminalHandlers) follow(t *terminal, changed <-chan struct{}) {
	// Errors in sending are left to the reading side, which ends the context.
	conn := t.caller.conn
	for {
		select {
		case <-changed:
			changed = h.changed.Next()
			_ = api.WorldChanged.Send(conn, h.worldFor(t))
			time.Sleep(worldGap)
		case notice := <-t.notices:
			_ = api.Noticed.Send(conn, notice)
		case <-t.promoted:
			_ = api.Used.Send(conn, *t.used.Load())
		case <-t.caller.connected.Done():
			h.detach(t)
			return
		}
	}
}

func (h *terminalHandlers) detach(t *terminal) {
	if !t.readOnly() {
		h.team.Left(t.name(), time.Now())
	}
	shared := len(h.terminals.people()) > 0
	h.terminals.remove(t)
	if shared {
		h.changed.Raise()
	}
	t.focus("")
	t.giveKeyboard("")
	h.terminals.resize(h.fleet)
}

func (h *terminalHandlers) show(t *terminal, view api.View) error {
	before := t.view.Swap(&view)
	if !view.Passive {
		h.terminals.use(t)
	} else if t.returning.Load() && len(view.Panes) > 0 && t.fits(view) {
		t.returning.Store(false) // it was sizing the panes, and need wait for nobody
	}
	h.terminals.resize(h.fleet)
	if view.Focus != before.Focus {
		t.focus(view.Focus)
		if !view.Passive && t.drives() {
			h.notifier.PaneViewed(view.Focus)
		}
	}
	if keyboardHolder(view) != keyboardHolder(*before) {
		t.giveKeyboard(keyboardHolder(view))
	}
	t.streamPanes(view.Panes)
	return nil
}

// keyboardHolder is the ID of the agent that the person's next key would reach, if any.
func keyboardHolder(view api.View) string {
	if view.Blurred {
		return ""
	}
	return view.Focus
}

func (h *terminalHandlers) input(t *terminal, input api.Input) error {
	a := h.fleet.ByID(input.Agent)
	if a == nil {
		return nil
	}
	hovering := input.Mouse != nil && input.Mouse.Action == api.Motion
	if !hovering {
		h.notifier.KeyPressed(input.Agent)
		promoted := h.terminals.use(t)
		if promoted {
			h.terminals.resize(h.fleet)
		}
	}
	t.expectEcho(input.Agent)
	if err := a.Type(input); err != nil && !hovering {
		t.notify(api.Notice{Agent: input.Agent, Text: err.Error()})
	}
	return nil
}

func (*terminalHandlers) arrange(t *terminal, arrangement api.Arrangement) error {
	if t.readOnly() {
		return nil
	}
	return t.caller.profile.arrangements.put(arrangement)
}

func (h *terminalHandlers) setColors(t *terminal, colors api.Colors) error {
	if t.drives() {
		h.useColors(colors)
	}
	return nil
}

func (h *terminalHandlers) wantsColors(context.Context, *caller, rpc.None) (bool, error) {
	return !h.askedColors.Load(), nil
}

func (h *terminalHandlers) offerColors(_ context.Context, _ *caller, colors api.Colors) (rpc.None, error) {
	h.useColors(colors)
	return rpc.None{}, nil
}

func (h *terminalHandlers) useColors(colors api.Colors) {
	h.askedColors.Store(true)
	foreground := ansi.XParseColor(colors.Foreground)
	background := ansi.XParseColor(colors.Background)
	if foreground != nil && background != nil {
		h.fleet.SetColors(foreground, background)
	}
}
