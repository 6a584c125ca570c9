package widget

import (
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// Button is a key that can also be clicked.
type Button struct {
	keymap.Hint
	Style lipgloss.Style
	Click func() tea.Cmd
}

// placed is a button as it is drawn.
type placed struct {
	text   string
	x, row int
}

// place puts the buttons on one roomy row or, failing that, on as many tight ones
// as they need.
func place(width int, buttons []Button) []placed {
	const roomyGap, tightGap = 3, 2
	roomy := -roomyGap
	for _, b := range buttons {
		roomy += draw.Width(b.Key+b.Does) + 3 + roomyGap
	}
	var all []placed
	x := 0
	row := 0
	for _, b := range buttons {
		text := draw.Pill(b.Style, b.Key) + " " + b.Style.Render(b.Does)
		gap := roomyGap
		if roomy > width {
			text = draw.Pill(b.Style, draw.Join(" ", b.Key, b.Does))
			gap = tightGap
		}
		if x > 0 && x+draw.Width(text) > width {
			x = 0
			row++
		}
		all = append(all, placed{text, x, row})
		x += draw.Width(text) + gap
	}
	return all
}

// ButtonRows returns how many rows the buttons need.
func ButtonRows(width int, buttons ...Button) int {
	if len(buttons) == 0 {
		return 0
	}
	return place(width, buttons)[len(buttons)-1].row + 1
}

// Buttons draws the buttons. Where c is tall enough their rows are kept apart, so
// that a thumb cannot take one for another.
func Buttons(c draw.Canvas, buttons ...Button) {
	pitch := 1
	if c.Height() >= 2*ButtonRows(c.Width(), buttons...)-1 {
		pitch = 2
	}
	all := place(c.Width(), buttons)
	for i, p := range all {
		if last := all[len(all)-1]; pitch == 1 && p.row > 0 && p.row == last.row {
			// With no gap between rows, right-align the last, so that a tap meant for it misses
			// the first button.
			p.x += max(c.Width()-last.x-draw.Width(last.text), 0)
		}
		button := c.Sub(p.x, p.row*pitch, draw.Width(p.text), 1)
		button.Put(0, 0, p.text)
		button.OnClick(buttons[i].Click)
	}
}
