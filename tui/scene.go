package tui

import (
	"image"

	"conduit/tui/draw"
	"conduit/tui/layout"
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
func (m *model) narrow() bool { return m.size.X > 0 && m.size.X < draw.Narrow }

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
		groups := make([][]string, draw.Groups)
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
