package view

import (
	"slices"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/panel/gate"
)

// Draw draws the whole picture. Its buttons act on this state until the next Draw.
func (v *View) Draw(state State) {
	v.state = state
	whole := v.painter.Begin(state.Size)
	canvas := v.painter.Canvas
	if !v.state.Scene.Sidebar.Empty() {
		side := canvas(v.state.Scene.Sidebar).Inset(0, 1)
		current := v.state.Layout.Focus
		if current == "" {
			current = v.state.Scope
		}
		v.sidebar.Draw(side.Sub(0, 0, side.Width()-1, side.Height()), v.controls, current)
	}
	if !v.state.Scene.Tabs.Empty() {
		v.drawTabs(canvas(v.state.Scene.Tabs))
	}
	switch {
	case v.state.Layout.Focus == "":
		v.drawWelcome(canvas(v.state.Scene.Stage))
	case v.state.Scene.Board != nil:
		v.drawBoard(canvas(v.state.Scene.Stage))
	default:
		v.drawPanes(v.state.Scene.Arranged(), v.state.Scene.Borderless)
	}
	if v.state.Popup != "" {
		v.drawPopup()
	}
	if v.deciding() || v.hasDialog() {
		v.painter.CoverPanes()
	}

	if v.deciding() {
		v.drawGate(canvas(v.state.Scene.Middle), *v.state.Gate)
	} else if v.hasDialog() {
		if v.narrow() {
			// The little that would show round a dialog is only clutter.
			canvas(v.state.Scene.Middle).Clear()
		}
		v.state.Panel.Draw(canvas(v.state.Scene.Middle))
	}
	v.drawStrip(canvas(v.state.Scene.Strip))
	if v.state.Scene.Caption != v.insetStatus() {
		canvas(v.state.Scene.Caption).Put(1, 0, whole.Theme.Warn.Render(textfmt.VisibleLine(v.state.Caption)))
	}
	v.drawHints(canvas(v.state.Scene.Hints))
}

// drawPopup dims the panes behind it, whose output then draws nothing.
func (v *View) drawPopup() {
	v.painter.Canvas(v.state.Scene.Middle).Dim()
	for _, slot := range v.state.Scene.Behind {
		v.painter.Hide(slot.Agent)
	}
	v.drawPanes(v.state.Scene.Panes, false)
}

func (v *View) drawPanes(slots []layout.Slot, borderless bool) {
	p := v.painter
	for i, slot := range slots {
		agent, _ := v.agent(slot.Agent)
		focused := slot.Agent == v.state.Focused
		box := p.Canvas(slot.Area)
		body := p.Canvas(Inside(slot.Area))
		if borderless || box.Area == body.Area {
			box.Area = slot.Area // an inset panel counts from the border, even one that is off screen
			body.Clear()
			body.MayScroll()
		} else {
			v.drawFrame(box, agent, focused)
		}
		if inset, open := v.state.Panel.(panel.Inset); open && focused {
			inset.Draw(box)
			p.Hide(slot.Agent)
			continue
		}
		if agent.Suspended {
			v.drawSuspended(body, agent)
			continue
		}
		p.DrawScreen(body, slot.Agent, focused && agent.State != api.Exited)
		covers := func(other layout.Slot) bool { return other.Area.Overlaps(body.Area) }
		if !slices.ContainsFunc(slots[i+1:], covers) {
			p.Expose(slot.Agent, body.Area)
		}
	}
}

// drawGate brings the gate's pane forward, with the modal under it. The layout
// stays as it is behind them, so there is nothing to restore.
func (v *View) drawGate(c draw.Canvas, g api.Gate) {
	const border, minPane = 2, 5
	width := min(max(v.painter.Screen(g.AgentID).Size.Cols+border, gate.Width), c.Width())
	x := (c.Width() - width) / 2
	column := c.Sub(x, 0, width, c.Height())

	// A long command takes room from the pane, which keeps a few rows at least.
	modal := min(v.modal.Height(column), c.Height())
	paneWants := max(v.painter.UsedRows(g.AgentID)+border, minPane)
	if c.Height() >= 16 && !v.narrow() {
		modal = min(modal, c.Height()-min(paneWants, max(c.Height()/4, minPane)))
	}
	pane := min(paneWants, c.Height()-modal)
	agent, exists := v.agent(g.AgentID)
	if pane <= border || !exists {
		pane = 0
	}
	y := (c.Height() - pane - modal) / 2
	if v.narrow() {
		// Anchor at the bottom, so that the buttons do not move when a preview arrives late.
		y = c.Height() - pane - modal
		c.Clear()
	}

	c.Dim()
	c.Sub(x-1, y, width+2, pane+modal).Clear()
	if pane > 0 {
		v.drawFrame(column.Rows(y, pane), agent, true)
		v.painter.DrawScreen(column.Rows(y, pane).Inset(1, 1), g.AgentID, false)
	}
	v.modal.Draw(column.Rows(y+pane, modal))
}
