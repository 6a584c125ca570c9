package tui

import (
	"fmt"
	"image"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/layout"
	"conduit/tui/panel/diff"
	"conduit/tui/panel/scrollback"
	"conduit/tui/view"
)

// stride is one step of a resize or a move. A cell is twice as tall as wide.
func stride(way image.Point) image.Point { return image.Pt(2*way.X, way.Y) }

func toggleZoom(a *layout.Arrangement) { a.Zoom = !a.Zoom && a.Focus != "" }

// rearranging is a change that only a screen with room for several panes can show.
func rearranging(change func(*model)) func(*model) tea.Cmd {
	return plainly(func(m *model) {
		if m.narrow() {
			m.Tell("A screen this narrow shows one pane at a time; the layout is kept for a wider one.")
		} else {
			change(m)
		}
	})
}

func (m *model) toggleSidebar() { m.habits.Sidebar = new(m.scene.Sidebar.Empty()) }

func (m *model) focusNumber(i int) {
	if a := m.layout(); i < len(a.Order) {
		a.SetFocus(a.Order[i])
	} else {
		m.Tell(fmt.Sprintf("There is no agent %d here.", i+1))
	}
}

// focusToward goes to the neighbour. Past the edge are the agents that the
// layout has no room for.
func (m *model) focusToward(way image.Point) {
	a := m.layout()
	slots := m.scene.Panes
	for _, column := range m.scene.Board {
		slots = append(slots, column.Cards...)
	}
	if next := layout.Neighbour(slots, a.Focus, way); next != "" {
		a.SetFocus(next)
	} else if len(slots) < len(a.Order) {
		a.Step(way.X + way.Y)
	}
}

func (m *model) openScrollback() tea.Cmd {
	for _, slot := range m.scene.Panes {
		if slot.Agent == m.looking() {
			var load tea.Cmd
			m.panel, load = scrollback.New(m.site(), slot.Agent, m.painter.Screen(slot.Agent), view.Inside(slot.Area))
			return load
		}
	}
	m.Tell("There is no pane to scroll.")
	return nil
}

func (m *model) showDiff(agent api.Agent) (load tea.Cmd) {
	m.panel, load = diff.New(m.site(), agent)
	return load
}

func (m *model) pasteCopied() tea.Cmd {
	if m.clipboard == "" {
		m.Tell("Nothing has been copied yet.")
	}
	return m.paste(tea.PasteMsg{Content: m.clipboard})
}
