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

// cellStep is one step of a resize or a move. A cell is twice as tall as wide.
func cellStep(direction image.Point) image.Point { return image.Pt(2*direction.X, direction.Y) }

func toggleZoom(a *layout.Arrangement) { a.Zoom = !a.Zoom && a.Focus != "" }

// whenWide wraps a layout change, which a narrow screen refuses with a notice.
func whenWide(change func(*model)) func(*model) tea.Cmd {
	return withoutCmd(func(m *model) {
		if m.narrow() {
			m.Notify("A screen this narrow shows one pane at a time; the layout is kept for a wider one.")
		} else {
			change(m)
		}
	})
}

func (m *model) toggleSidebar() { m.preferences.Sidebar = new(m.scene.Sidebar.Empty()) }

func (m *model) focusNumber(i int) {
	if a := m.layout(); i < len(a.Order) {
		a.SetFocus(a.Order[i])
	} else {
		m.Notify(fmt.Sprintf("There is no agent %d here.", i+1))
	}
}

// focusToward focuses the neighbouring pane. At the edge it steps to an agent that is off
// screen.
func (m *model) focusToward(direction image.Point) {
	a := m.layout()
	slots := m.scene.Arranged()
	for _, column := range m.scene.Board {
		slots = append(slots, column.Cards...)
	}
	if next := layout.Neighbour(slots, a.Focus, direction); next != "" {
		a.SetFocus(next)
	} else if len(slots) < len(a.Order) {
		a.Step(direction.X + direction.Y)
	}
}

func (m *model) openScrollback() tea.Cmd {
	for _, slot := range m.scene.Panes {
		if slot.Agent == m.focusedAgent() {
			var load tea.Cmd
			m.panel, load = scrollback.New(m.currentHost(), slot.Agent, m.painter.Screen(slot.Agent), view.Inside(slot.Area))
			return load
		}
	}
	m.Notify("There is no pane to scroll.")
	return nil
}

func (m *model) showDiff(agent api.Agent) (load tea.Cmd) {
	m.panel, load = diff.New(m.currentHost(), agent, &m.landings)
	return load
}

func (m *model) pasteCopied() tea.Cmd {
	if m.clipboard == "" {
		m.Notify("Nothing has been copied yet.")
	}
	return m.paste(tea.PasteMsg{Content: m.clipboard})
}
