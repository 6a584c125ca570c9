package paint

import (
	"conduit/internal/api"
	"conduit/tui/draw"
)

// screen is a pane's picture, and its rows as they were last drawn.
type screen struct {
	api.Screen
	drawn []string
}

// drawChanges draws the rows that differ from those drawn.
func (s *screen) drawChanges(c draw.Canvas) {
	for y := range min(len(s.Rows), len(s.drawn)) {
		if s.Rows[y] != s.drawn[y] {
			s.drawn[y] = s.Rows[y]
			s.drawRow(c, y, s.Rows[y])
		}
	}
}

// used returns how many rows from the top hold text or the cursor.
func (s *screen) used() int {
	n := len(s.Rows)
	for n > 0 && s.Rows[n-1] == "" && s.Cursor.Y < n-1 {
		n--
	}
	return n
}

// draw draws the screen, or the end of it if it is too tall, and returns the
// first row drawn.
func (s *screen) draw(c draw.Canvas) (top int) {
	top = max(s.used()-c.Height(), 0)
	for y, row := range s.Rows[top:min(top+c.Height(), len(s.Rows))] {
		if row != "" {
			s.drawRow(c, y, row)
		}
	}
	s.drawn = append(s.drawn[:0], s.Rows...)
	return top
}

// drawRow marks the cut in a row of a screen that is wider than its room.
func (s *screen) drawRow(c draw.Canvas, y int, row string) {
	if s.Size.Cols > c.Width() {
		row = draw.Fit(row, c.Width())
	}
	c.Row(y, row)
}

func (s *screen) placeCursor(c draw.Canvas, top int) {
	c.SetCursor(min(s.Cursor.X, s.Size.Cols-1), s.Cursor.Y-top, s.Cursor.Style)
	if s.Cursor.Hidden || len(s.Rows) == 0 {
		c.HideCursor()
	}
}
