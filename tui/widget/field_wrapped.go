package widget

import (
	"image"
	"strings"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// WrappedHeight returns how many rows DrawWrapped needs at a width.
func (f *Field) WrappedHeight(width int) int {
	lines, _ := f.wrap(width)
	return len(lines)
}

// DrawWrapped draws the text over several rows, with no label, and keeps the cursor in view.
func (f *Field) DrawWrapped(c draw.Canvas) {
	if c.Area.Empty() {
		return
	}
	lines, cursor := f.wrap(c.Width())
	top := max(cursor.Y+1-c.Height(), 0)
	c.Lines(lines[top:])
	if f.Value() == "" {
		f.drawPlaceholder(c, 0)
	}
	c.SetCursor(cursor.X, cursor.Y-top, steadyBar)
}

// wrap breaks the text between words. Unlike draw.Wrap it drops no space, so it can place the cursor.
func (f *Field) wrap(width int) (lines []string, cursor image.Point) {
	lines = []string{""}
	x := 0
	makeRoom := func(cells int) {
		// The last column is kept for the cursor.
		if x > 0 && x+cells >= width {
			lines = append(lines, "")
			x = 0
		}
	}
	position := 0
	for word := range strings.SplitAfterSeq(f.Value(), " ") {
		makeRoom(draw.Width(textfmt.VisibleLine(word)))
		for _, r := range word {
			shown := textfmt.VisibleLine(string(r))
			makeRoom(draw.Width(shown))
			if position == f.input.Position() {
				cursor = image.Pt(x, len(lines)-1)
			}
			lines[len(lines)-1] += shown
			x += draw.Width(shown)
			position++
		}
	}
	if position == f.input.Position() {
		cursor = image.Pt(x, len(lines)-1)
	}
	return lines, cursor
}
