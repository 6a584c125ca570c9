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
	lines, cells := f.wrap(c.Width())
	cursor := cells[f.input.Position()]
	top := max(cursor.Y+1-c.Height(), 0)
	c.Lines(lines[top:])
	if f.Value() == "" {
		f.drawPlaceholder(c, 0)
	}
	c.SetCursor(cursor.X, cursor.Y-top, steadyBar)
}

// wrap breaks the text at its line breaks and between words. Unlike draw.Wrap it drops no
// space, so it can give the cell of each position of the cursor.
func (f *Field) wrap(width int) (lines []string, cells []image.Point) {
	var row strings.Builder
	x := 0
	endRow := func() {
		lines = append(lines, row.String())
		row.Reset()
		x = 0
	}
	makeRoom := func(needed int) {
		// The last column is kept for the cursor.
		if x > 0 && x+needed >= width {
			endRow()
		}
	}
	for line := range strings.SplitSeq(f.Value(), "\n") {
		for word := range strings.SplitAfterSeq(line, " ") {
			makeRoom(draw.Width(textfmt.Visible(word)))
			for _, r := range word {
				shown := textfmt.Visible(string(r))
				makeRoom(draw.Width(shown))
				cells = append(cells, image.Pt(x, len(lines)))
				row.WriteString(shown)
				x += draw.Width(shown)
			}
		}
		cells = append(cells, image.Pt(x, len(lines)))
		endRow()
	}
	return lines, cells
}
