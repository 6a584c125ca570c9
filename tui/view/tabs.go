package view

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
)

// drawTabs lists the agents here, shown or not, keeping the focused one in view.
func (v *View) drawTabs(c draw.Canvas) {
	t := c.Theme
	a := v.state.Layout
	tabs := make([]string, len(a.Order))
	for i, id := range a.Order {
		agent, _ := v.agent(id)
		name := t.Muted
		if id == a.Focus {
			name = t.Strong
		}
		tabs[i] = name.Render(fmt.Sprint(" ", i+1, " ", draw.Fit(v.name(agent), 20))) + " " + t.Status(agent).Mark() + " "
	}
	const arrow = 3
	focus := slices.Index(a.Order, a.Focus)
	first := 0
	for first < focus && draw.Width(draw.Join("", tabs[first:focus+1]...)) > c.Width()-2*arrow {
		first++
	}
	// An arrow leads to the nearest tab that is out of sight.
	linkTo := func(to, x, width int) {
		id := a.Order[to]
		c.Sub(x, 0, width, 1).OnClick(func() tea.Cmd {
			v.controls.FocusTab(id)
			return nil
		})
	}
	x := 0
	if first > 0 {
		x = c.Put(0, 0, t.Muted.Render(" ‹ "))
		linkTo(first-1, 0, x)
	}
	for i := first; i < len(tabs); i++ {
		room := c.Width() - x
		if i < len(tabs)-1 {
			room -= arrow
		}
		if i > focus && draw.Width(tabs[i]) > room {
			c.Put(x, 0, t.Muted.Render(" › "))
			linkTo(i, x, c.Width())
			return
		}
		tab := c.Sub(x, 0, min(draw.Width(tabs[i]), room), 1)
		tab.Put(0, 0, tabs[i])
		if i == focus {
			tab.Highlight()
		}
		linkTo(i, x, tab.Width())
		x += tab.Width()
	}
}
