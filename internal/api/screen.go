package api

import (
	"slices"
	"unicode/utf8"

	"conduit/internal/scroll"
)

// Screen is a pane's picture. Both ends keep one for each shown pane, and
// frames keep them equal.
type Screen struct {
	Shape
	// Rows hold text with SGR and OSC 8 sequences and no other control. Each
	// starts in the default style, and is laid out by grapheme width.
	Rows   []string
	Cursor Cursor
}

// Shape is the part of a Screen that seldom changes.
type Shape struct {
	Size Size `json:"size"`
	// Alternate is set while a full-screen program runs; it has no history.
	Alternate bool `json:"alternate,omitempty"`
	// Mouse is set while the program asks for mouse events.
	Mouse bool `json:"mouse,omitempty"`
	// Hover is set while it also asks for motion with no button held.
	Hover bool `json:"hover,omitempty"`
}

// Cursor is where a pane's cursor stands.
type Cursor struct {
	X      int  `json:"x"`
	Y      int  `json:"y"`
	Hidden bool `json:"hidden,omitempty"`
	// Style is the parameter of DECSCUSR.
	Style int `json:"style,omitempty"`
}

// Frame is the change from one Screen to the next.
type Frame struct {
	Agent string `json:"agent"`
	// Shape, if set, starts a blank screen of that shape. The first frame of a
	// newly shown pane has one.
	Shape *Shape `json:"shape,omitempty"`
	// Shift comes before the edits. Only a packed frame has one.
	Shift  scroll.Shift `json:"-"`
	Rows   []RowEdit    `json:"rows,omitempty"`
	Cursor Cursor       `json:"cursor"`
}

// RowEdit keeps Head and Tail bytes at the ends of row Y and puts Text between
// them, so that a typed key costs a few bytes however full its row is.
type RowEdit struct {
	Y    int    `json:"y"`
	Head int    `json:"head,omitempty"`
	Tail int    `json:"tail,omitempty"`
	Text string `json:"text,omitempty"`
}

// MaxSide is the most rows or columns that a pane has.
const MaxSide = 1000

// Diff returns the frame that turns s into next, and whether they differ. With
// shifts, rows that have scrolled are not sent again.
func (s *Screen) Diff(next Screen, shifts bool) (Frame, bool) {
	frame := Frame{Cursor: next.Cursor}
	old := s.Rows
	if s.Shape != next.Shape {
		frame.Shape = &next.Shape
		old = make([]string, len(next.Rows))
	}
	if shifts && countChanged(old, next.Rows) > 2 {
		frame.Shift, _ = scroll.Find(old, next.Rows)
		old = slices.Clone(old)
		scroll.Apply(frame.Shift, old)
	}
	for y, row := range next.Rows {
		if row != old[y] {
			frame.Rows = append(frame.Rows, editRow(y, old[y], row))
		}
	}
	return frame, frame.Shape != nil || frame.Shift.By != 0 || frame.Rows != nil || s.Cursor != next.Cursor
}

func countChanged(old, rows []string) (n int) {
	for y, row := range rows {
		if row != old[y] {
			n++
		}
	}
	return n
}

func editRow(y int, old, row string) RowEdit {
	shared := min(len(old), len(row))
	head, tail := 0, 0
	for head < shared && old[head] == row[head] {
		head++
	}
	// JSON cannot carry part of a character.
	for head > 0 && head < len(row) && !utf8.RuneStart(row[head]) {
		head--
	}
	for tail < shared-head && old[len(old)-1-tail] == row[len(row)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(row[len(row)-tail]) {
		tail--
	}
	return RowEdit{Y: y, Head: head, Tail: tail, Text: row[head : len(row)-tail]}
}

// Apply changes s by a frame, skipping any edit that does not fit.
func (s *Screen) Apply(frame Frame) {
	if frame.Shape != nil {
		s.Shape = *frame.Shape
		s.Rows = make([]string, min(max(s.Size.Rows, 0), MaxSide))
	}
	s.Cursor = frame.Cursor
	scroll.Apply(frame.Shift, s.Rows)
	for _, edit := range frame.Rows {
		if edit.Y < 0 || edit.Y >= len(s.Rows) {
			continue
		}
		old := s.Rows[edit.Y]
		if edit.Head >= 0 && edit.Tail >= 0 && edit.Head <= len(old)-edit.Tail {
			s.Rows[edit.Y] = old[:edit.Head] + edit.Text + old[len(old)-edit.Tail:]
		}
	}
}
