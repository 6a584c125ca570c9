package view

import (
	"cmp"
	"strings"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// drawPeople says who is attached, at the strip's right up to end. It returns the new end.
func (v *View) drawPeople(c draw.Canvas, end int) int {
	var names []string
	for _, name := range v.state.MachineWorld.People {
		names = append(names, textfmt.VisibleLine(cmp.Or(name, "owner")))
	}
	if len(names) == 0 {
		return end
	}
	room := end / 3
	text := draw.FirstFit(room, strings.Join(names, ", "), textfmt.Count(len(names), "user"))
	if draw.Width(text) > room {
		return end
	}
	return c.Sub(0, 0, end, 1).PutRight(0, " "+c.Theme.Accent.Render(text)+c.Theme.Border.Render(" │ "))
}
