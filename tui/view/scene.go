package view

import (
	"image"

	"conduit/internal/api"
	"conduit/tui/draw"
	"conduit/tui/layout"
	"conduit/tui/panel"
)

const (
	sidebarWidth = 28
	// sidebarMinWidth is the width from which the sidebar shows unless it is hidden.
	sidebarMinWidth = 150
	// tabsHeight is the height from which a narrow screen gives the tabs a row.
	tabsHeight = 16
)

// Scene is where everything goes. Banners and notices take no room of their own,
// so that no agent is ever resized for one.
type Scene struct {
	Strip, Caption, Hints image.Rectangle
	// Middle is the sidebar, the tabs and the stage together.
	Middle, Sidebar, Tabs, Stage image.Rectangle
	// Panes take input. While a popup is open it is the only one, and the rest are Behind.
	Panes, Behind []layout.Slot
	Board         []layout.Column
	// Borderless means that a zoomed pane fills the stage. Its slot is one cell larger on
	// each side, where its border would be.
	Borderless bool
	hasPopup   bool
}

// Arranged returns the panes that the layout has placed, which a popup is not one of.
func (s Scene) Arranged() []layout.Slot {
	if s.hasPopup {
		return s.Behind
	}
	return s.Panes
}

// PopupArea is a popup's slot, in a Scene's Middle. A small terminal has no margin to spare.
func PopupArea(middle image.Rectangle) image.Rectangle {
	if middle.Dx() < draw.Narrow {
		return middle
	}
	margin := image.Pt(middle.Dx()/20, middle.Dy()/12)
	return image.Rectangle{Min: middle.Min.Add(margin), Max: middle.Max.Sub(margin)}
}

// IsNarrow reports whether a terminal has room for one pane only. Its size is zero until measured.
func IsNarrow(size image.Point) bool { return size.X > 0 && size.X < draw.Narrow }

// Compose works out where everything goes. It does not read state.Scene.
func Compose(state State, t *draw.Theme) Scene {
	var s Scene
	rest := image.Rectangle{Max: state.Size}
	lastRow := func() image.Rectangle {
		rest.Max.Y--
		return image.Rect(0, rest.Max.Y, rest.Max.X, rest.Max.Y+1)
	}
	if rest.Dy() > 3 {
		s.Hints = lastRow()
	}
	if rest.Dy() > 1 && state.Caption != "" {
		s.Caption = lastRow()
	}
	if rest.Dy() > 3 {
		s.Strip = image.Rect(0, 0, rest.Max.X, 1)
		rest.Min.Y = 1
	}
	s.Middle = rest

	a := state.Layout
	wanted := state.Size.X >= sidebarMinWidth && unplaced(state.World) > 1
	if state.Sidebar != nil {
		wanted = *state.Sidebar
	}
	if wanted && !a.Zoom && !IsNarrow(state.Size) {
		s.Sidebar = rest
		s.Sidebar.Max.X, rest.Min.X = sidebarWidth, sidebarWidth
	}
	if IsNarrow(state.Size) && state.Size.Y >= tabsHeight && len(a.Order) > 1 {
		s.Tabs = image.Rect(0, rest.Min.Y, rest.Max.X, rest.Min.Y+1)
		rest.Min.Y++
	}
	s.Stage = rest
	s.Panes = a.Place(rest)
	// A phone's strip has no room for what the border says.
	s.Borderless = a.Zoom && len(s.Panes) == 1 && !s.Strip.Empty() && !IsNarrow(state.Size)
	if s.Borderless {
		s.Panes[0].Area = rest.Inset(-1)
	}
	if state.Popup != "" {
		s.hasPopup = true
		s.Behind = s.Panes
		s.Panes = []layout.Slot{{Agent: state.Popup, Area: PopupArea(s.Middle)}}
	}
	if a.ShowsCards() && a.Focus != "" {
		groups := make([][]string, draw.Groups)
		for _, id := range a.Order {
			agent, _ := panel.FindAgent(state.World, id)
			group := t.Status(agent).Group
			groups[group] = append(groups[group], id)
		}
		s.Board = layout.Cards(rest, groups, a.Focus)
	}
	return s
}

// unplaced counts the panes other than splits and popups, which must not bring up the
// sidebar and so take room from the agent that they were opened from.
func unplaced(world api.World) (n int) {
	for _, agent := range world.Agents {
		if agent.Placement == "" {
			n++
		}
	}
	return n
}

// Inside returns a pane's room without its border, which a tiny one goes without.
func Inside(area image.Rectangle) image.Rectangle {
	if area.Dx() < 5 || area.Dy() < 3 {
		return area
	}
	return area.Inset(1)
}
