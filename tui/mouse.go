package tui

import (
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/scrollback"
	"conduit/tui/view"
)

func position(msg tea.MouseMsg) image.Point { return image.Pt(msg.Mouse().X, msg.Mouse().Y) }

func (m *model) handleMouse(msg tea.MouseMsg) tea.Cmd {
	m.gates.RecordInput(time.Now())
	switch msg.(type) {
	case tea.MouseClickMsg:
		m.drag = nil
		m.keyboard = keyboard{}
		return m.tap(msg)
	case tea.MouseWheelMsg:
		return m.wheel(msg)
	}
	drag := m.drag
	if _, released := msg.(tea.MouseReleaseMsg); released {
		m.drag = nil
	}
	if drag == nil || m.deciding() {
		return nil
	}
	return drag(msg)
}

// doubleTap is the longest gap between the two halves of a double tap.
const doubleTap = 400 * time.Millisecond

// panelClick is the last click, if it opened or closed a panel.
type panelClick struct {
	at   image.Point
	time time.Time
}

// clicks counts the clicks in quick succession on one cell of a pane.
type clicks struct {
	at    image.Point
	time  time.Time
	count int
}

func (c *clicks) add(at image.Point, now time.Time) {
	if at != c.at || now.Sub(c.time) >= doubleTap {
		c.count = 0
	}
	*c = clicks{at, now, c.count + 1}
}

// tap handles a click. It ignores the second half of a double tap if the first opened or
// closed a panel.
func (m *model) tap(msg tea.MouseMsg) tea.Cmd {
	at := position(msg)
	now := time.Now()
	before := m.panel
	if m.gates.IgnoringInput(now) {
		m.gates.IgnoreInput(now)
	}
	thumb := image.Rect(-2, -1, 3, 2).Add(m.lastPanelClick.at)
	if at.In(thumb) && now.Sub(m.lastPanelClick.time) < doubleTap {
		return nil
	}
	cmd := m.click(msg)
	if _, selecting := m.panel.(*scrollback.Panel); m.panel != before && !selecting {
		m.lastPanelClick = panelClick{at, now}
	}
	return cmd
}

// hoverArea returns where the focused program is drawn, if that program wants mouse motion
// with no button held.
func (m *model) hoverArea() image.Rectangle {
	for _, slot := range m.scene.Panes {
		if slot.Agent == m.focusedAgent() && m.painter.Screen(slot.Agent).Hover && m.panel == nil && !m.deciding() && m.ReadOnlyReason() == "" {
			return view.Inside(slot.Area)
		}
	}
	return image.Rectangle{}
}

// hover repaints nothing, and does not count as the person being busy.
func (m *model) hover(msg tea.MouseMsg) {
	if room := m.hoverArea(); position(msg).In(room) && m.split == nil {
		m.forwardMouse(msg, room)
	}
}

// frontDialog returns the panel or the modal that has the whole stage, or nil.
func (m *model) frontDialog() interface{ Update(tea.Msg) tea.Cmd } {
	if m.deciding() {
		return m.modal
	}
	if _, inset := m.panel.(panel.Inset); inset || m.panel == nil {
		return nil
	}
	return m.panel
}

func (m *model) paneAt(p image.Point) (layout.Slot, bool) {
	for _, slot := range slices.Backward(m.scene.Panes) {
		if p.In(slot.Area) {
			return slot, true
		}
	}
	return layout.Slot{}, false
}

func (m *model) click(msg tea.MouseMsg) tea.Cmd {
	at := position(msg)
	left := msg.Mouse().Button == tea.MouseLeft
	// Paint first, so that the hotspots match the current state.
	m.painter.Paint()
	if click := m.painter.Hotspot(at); click != nil && left {
		return click()
	}
	if front := m.frontDialog(); front != nil {
		return front.Update(msg)
	}
	slot, found := m.paneAt(at)
	if !found {
		return nil
	}
	m.clicks.add(at, time.Now())
	a := m.layout()
	body := view.Inside(slot.Area)
	wasFocused := m.focusedAgent() == slot.Agent
	a.SetFocus(slot.Agent)
	switch {
	case !at.In(body):
		move := a.Grab(m.scene.Stage, at)
		if move != nil && left {
			m.drag = func(msg tea.MouseMsg) tea.Cmd {
				move(position(msg))
				return nil
			}
		}
	case m.panel != nil && wasFocused:
		return m.pressInPanel(msg)
	case m.painter.Screen(slot.Agent).Mouse && m.may(rpc.Owner):
		// A click that only focuses a pane is not forwarded to its program.
		if wasFocused {
			m.drag = func(msg tea.MouseMsg) tea.Cmd { return m.forwardMouse(msg, body) }
			return m.drag(msg)
		}
	case left && m.clicks.count > 1 && m.focusedAgent() != "":
		load := m.openScrollback()
		return tea.Batch(load, m.pressInPanel(msg))
	case left:
		m.drag = m.selectFrom(msg)
	}
	return nil
}

// pressInPanel gives a click, and the drag that follows it, to the panel in a pane.
func (m *model) pressInPanel(press tea.MouseMsg) tea.Cmd {
	m.drag = dragIn(m.panel)
	if history, is := m.panel.(*scrollback.Panel); is {
		return history.Update(scrollback.Click{At: position(press), Count: m.clicks.count})
	}
	return m.panel.Update(press)
}

// browseScrollback gives the keys to the scrollback, where the wheel has left it if it is open.
func (m *model) browseScrollback() (load tea.Cmd) {
	if _, open := m.panel.(*scrollback.Panel); !open {
		load = m.openScrollback()
	}
	if history, open := m.panel.(*scrollback.Panel); open {
		history.TakeKeys()
	}
	return load
}

// selectFrom returns a drag that opens the scrollback once the mouse moves.
func (m *model) selectFrom(press tea.MouseMsg) func(tea.MouseMsg) tea.Cmd {
	return func(msg tea.MouseMsg) tea.Cmd {
		if _, moved := msg.(tea.MouseMotionMsg); !moved || m.focusedAgent() == "" {
			return nil
		}
		load := m.openScrollback()
		return tea.Batch(load, m.pressInPanel(press), m.panel.Update(msg))
	}
}

func (m *model) wheel(msg tea.MouseMsg) tea.Cmd {
	if front := m.frontDialog(); front != nil {
		return front.Update(msg)
	}
	button := msg.Mouse().Button
	if m.layout().ShowsCards() {
		m.focusToward(map[tea.MouseButton]image.Point{tea.MouseWheelUp: layout.Up, tea.MouseWheelDown: layout.Down}[button])
	}
	slot, found := m.paneAt(position(msg))
	if !found {
		return nil
	}
	if inset, open := m.panel.(panel.Inset); open && inset.Agent() == slot.Agent {
		return inset.Update(msg)
	}
	m.layout().SetFocus(slot.Agent)
	switch screen := m.painter.Screen(slot.Agent); {
	case screen.Mouse && m.may(rpc.Owner), screen.Alternate:
		// A full-screen program has no history. The emulator sends it arrows, if it wants them.
		return m.forwardMouse(msg, view.Inside(slot.Area))
	case button == tea.MouseWheelUp:
		load := m.openScrollback()
		return tea.Batch(load, m.panel.Update(msg))
	}
	return nil
}

// forwardMouse sends a mouse event to the focused program, which is drawn in body.
func (m *model) forwardMouse(msg tea.MouseMsg, body image.Rectangle) tea.Cmd {
	at := position(msg).Sub(body.Min)
	event := api.Mouse{
		X: max(min(at.X, body.Dx()-1), 0), Y: max(min(at.Y, body.Dy()-1), 0),
		Button: int(msg.Mouse().Button), Mod: int(msg.Mouse().Mod),
	}
	switch msg.(type) {
	case tea.MouseClickMsg:
		event.Action = api.Press
	case tea.MouseReleaseMsg:
		event.Action = api.Release
	case tea.MouseMotionMsg:
		event.Action = api.Motion
	case tea.MouseWheelMsg:
		event.Action = api.Wheel
	}
	m.sendInput(api.Input{Mouse: &event})
	return nil
}

func dragIn(p panel.Panel) func(tea.MouseMsg) tea.Cmd {
	return func(msg tea.MouseMsg) tea.Cmd { return p.Update(msg) }
}
