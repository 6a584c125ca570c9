package tui

import (
	"image"
	"slices"

	"conduit/tui/layout"
	"conduit/tui/look"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
	"conduit/wire"
)

const (
	sidebarWidth = 28
	// roomyWidth is the width from which the sidebar shows unless it is hidden.
	roomyWidth = 150
	// tabsHeight is the height from which a narrow screen gives the tabs a row.
	tabsHeight = 16
)

// scene is where everything goes. Banners and notices take no room of their own,
// so that no agent is ever resized for one.
type scene struct {
	strip, caption, hints image.Rectangle
	// middle is the sidebar, the tabs and the stage together.
	middle, sidebar, tabs, stage image.Rectangle
	panes                        []layout.Slot
	board                        []layout.Column
}

// narrow reports whether there is room for one pane only. The size is zero until measured.
func (m *model) narrow() bool { return m.size.X > 0 && m.size.X < look.Narrow }

func (m *model) compose() scene {
	var s scene
	rest := image.Rectangle{Max: m.size}
	lastRow := func() image.Rectangle {
		rest.Max.Y--
		return image.Rect(0, rest.Max.Y, rest.Max.X, rest.Max.Y+1)
	}
	if rest.Dy() > 3 {
		s.hints = lastRow()
	}
	if rest.Dy() > 1 && m.options.Caption != "" {
		s.caption = lastRow()
	}
	if rest.Dy() > 3 {
		s.strip, rest.Min.Y = image.Rect(0, 0, rest.Max.X, 1), 1
	}
	s.middle = rest

	a := m.layout()
	wanted := m.size.X >= roomyWidth && len(m.world.Agents) > 0
	if m.habits.Sidebar != nil {
		wanted = *m.habits.Sidebar
	}
	if wanted && !a.Zoom && !m.narrow() {
		s.sidebar = rest
		s.sidebar.Max.X, rest.Min.X = sidebarWidth, sidebarWidth
	}
	if m.narrow() && m.size.Y >= tabsHeight && len(a.Order) > 1 {
		s.tabs = image.Rect(0, rest.Min.Y, rest.Max.X, rest.Min.Y+1)
		rest.Min.Y++
	}
	s.stage, s.panes = rest, a.Place(rest)
	if a.ShowsCards() && a.Focus != "" {
		groups := make([][]string, look.Groups)
		for _, id := range a.Order {
			agent, _ := m.agent(id)
			group := m.painter.surface.Theme.Status(agent).Group
			groups[group] = append(groups[group], id)
		}
		s.board = layout.Cards(rest, groups, a.Focus)
	}
	return s
}

// inside returns a pane's room without its border, which a tiny one goes without.
func inside(area image.Rectangle) image.Rectangle {
	if area.Dx() < 5 || area.Dy() < 3 {
		return area
	}
	return area.Inset(1)
}

func (m *model) draw(whole look.Canvas) {
	canvas := m.painter.surface.Canvas
	if !m.scene.sidebar.Empty() {
		side := canvas(m.scene.sidebar).Inset(0, 1)
		current := m.layout().Focus
		if current == "" {
			current = m.scope
		}
		m.sidebar.Draw(side.Sub(0, 0, side.Width()-1, side.Height()), m, current)
	}
	if !m.scene.tabs.Empty() {
		m.drawTabs(canvas(m.scene.tabs))
	}
	switch {
	case m.layout().Focus == "":
		m.drawWelcome(canvas(m.scene.stage))
	case m.scene.board != nil:
		m.drawBoard(canvas(m.scene.stage))
	default:
		m.drawPanes()
	}

	if g, open := m.gates.Current(); open {
		m.drawGate(canvas(m.scene.middle), g)
	} else if m.front() != nil {
		if m.narrow() {
			// The little that would show round a dialog is only clutter.
			canvas(m.scene.middle).Clear()
		}
		m.panel.Draw(canvas(m.scene.middle))
	}
	m.drawStrip(canvas(m.scene.strip))
	canvas(m.scene.caption).Put(1, 0, whole.Theme.Warn.Render(wire.VisibleLine(m.options.Caption)))
	m.drawHints(canvas(m.scene.hints))
}

func (m *model) drawPanes() {
	p := &m.painter
	for i, slot := range m.scene.panes {
		agent, _ := m.agent(slot.Agent)
		focused, s := slot.Agent == m.looking(), m.screen(slot.Agent)
		box, body := p.surface.Canvas(slot.Area), p.surface.Canvas(inside(slot.Area))
		if box.Area != body.Area {
			m.drawFrame(box, agent, focused)
		} else {
			box.Clear()
		}
		if inset, open := m.panel.(panel.Inset); open && focused {
			inset.Draw(box)
			// Its frames change nothing that can be seen.
			p.exposed[slot.Agent] = image.Rectangle{}
			continue
		}
		if agent.Suspended {
			m.drawSuspended(body, agent)
			continue
		}
		top := s.draw(body)
		if focused && agent.State != wire.Exited {
			p.cursorOf = slot.Agent
			s.placeCursor(body, top)
		}
		covers := func(other layout.Slot) bool { return other.Area.Overlaps(body.Area) }
		if len(s.Rows) <= body.Height() && !slices.ContainsFunc(m.scene.panes[i+1:], covers) {
			p.exposed[slot.Agent] = body.Area
		}
	}
	if m.front() != nil {
		clear(p.exposed)
	}
}

// drawGate brings the gate's pane forward, with the modal under it. The layout
// stays as it is behind them, so there is nothing to restore.
func (m *model) drawGate(c look.Canvas, g wire.Gate) {
	const border, leastPane = 2, 5
	s := m.screen(g.AgentID)
	width := min(max(s.Size.Cols+border, gate.Width), c.Width())
	x := (c.Width() - width) / 2
	column := c.Sub(x, 0, width, c.Height())

	// A long command gets its room before the pane does, down to a glimpse.
	modal := min(m.modal.Height(column), c.Height())
	paneWants := max(s.used()+border, leastPane)
	if c.Height() >= 16 && !m.narrow() {
		modal = min(modal, c.Height()-min(paneWants, max(c.Height()/4, leastPane)))
	}
	pane := min(paneWants, c.Height()-modal)
	agent, exists := m.agent(g.AgentID)
	if pane <= border || !exists {
		pane = 0
	}
	y := (c.Height() - pane - modal) / 2
	if m.narrow() {
		// The buttons stay by the thumb, even when a preview comes late.
		y = c.Height() - pane - modal
		c.Clear()
	}

	c.Dim()
	c.Sub(x-1, y, width+2, pane+modal).Clear()
	if pane > 0 {
		m.drawFrame(column.Rows(y, pane), agent, true)
		s.draw(column.Rows(y, pane).Inset(1, 1))
	}
	m.modal.Draw(column.Rows(y+pane, modal))
}
