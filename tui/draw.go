package tui

import (
	"image"
	"slices"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
)

func (m *model) draw(whole draw.Canvas) {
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
	canvas(m.scene.caption).Put(1, 0, whole.Theme.Warn.Render(textfmt.VisibleLine(m.options.Caption)))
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
		if focused && agent.State != api.Exited {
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
func (m *model) drawGate(c draw.Canvas, g api.Gate) {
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
