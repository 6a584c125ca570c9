package draw

import (
	"image"
	"image/color"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/glyph"
	"conduit/tui/grid"
)

// Narrow is the width under which a screen is laid out for a phone.
const Narrow = 64

// Cursor is where the terminal's own cursor stands.
type Cursor struct {
	At image.Point
	// Placed means that it stands At, even if hidden: an input method opens there.
	Placed  bool
	Visible bool
	// Style is the parameter of DECSCUSR.
	Style int
}

// Surface is one picture of the whole terminal: its cells, its cursor and what
// can be clicked.
type Surface struct {
	Cells *grid.Grid
	// Boxes are the areas whose rows may scroll.
	Boxes  []image.Rectangle
	Cursor Cursor
	Theme  Theme
	spots  []hotspot
}

type hotspot struct {
	area  image.Rectangle
	click func() tea.Cmd
}

// Begin starts a blank picture of the given size.
func (s *Surface) Begin(size image.Point) Canvas {
	if s.Cells == nil || s.Cells.Bounds().Size() != size {
		s.Cells = grid.New(size)
	}
	s.Cells.Clear(s.Cells.Bounds())
	s.Boxes = s.Boxes[:0]
	s.Cursor = Cursor{}
	s.spots = s.spots[:0]
	return s.Canvas(s.Cells.Bounds())
}

// Canvas returns a part of the picture to draw on.
func (s *Surface) Canvas(area image.Rectangle) Canvas {
	return Canvas{Theme: &s.Theme, Area: area.Intersect(s.Cells.Bounds()), surface: s}
}

// Hotspot returns what a click at p does, or nil.
func (s *Surface) Hotspot(p image.Point) func() tea.Cmd {
	for _, spot := range slices.Backward(s.spots) {
		if p.In(spot.area) {
			return spot.click
		}
	}
	return nil
}

// Canvas is a rectangle of a Surface. Its methods count from its own corner.
type Canvas struct {
	Theme *Theme
	// Area is in the terminal's coordinates.
	Area    image.Rectangle
	surface *Surface
}

// Width is in cells.
func (c Canvas) Width() int { return c.Area.Dx() }

// Height is in rows.
func (c Canvas) Height() int { return c.Area.Dy() }

// Sub returns a part of the canvas.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	c.Area = image.Rect(x, y, x+max(width, 0), y+max(height, 0)).Add(c.Area.Min).Intersect(c.Area)
	return c
}

// Rows returns n whole rows.
func (c Canvas) Rows(y, n int) Canvas { return c.Sub(0, y, c.Width(), n) }

// Inset returns the canvas without a margin.
func (c Canvas) Inset(x, y int) Canvas { return c.Sub(x, y, c.Width()-2*x, c.Height()-2*y) }

// Put draws one row of styled text and returns the column after it.
func (c Canvas) Put(x, y int, text string) int {
	text = Fit(text, c.Width()-x)
	width := Width(text)
	c.Sub(x, y, width, 1).Row(0, text)
	return x + width
}

// PutRight draws styled text against the right edge and returns its column.
func (c Canvas) PutRight(y int, text string) int {
	x := max(c.Width()-Width(text), 0)
	c.Put(x, y, text)
	return x
}

// Lines draws rows of styled text from the top.
func (c Canvas) Lines(lines []string) {
	for y, line := range lines[:min(len(lines), c.Height())] {
		c.Put(0, y, line)
	}
}

// Row replaces a whole row with styled text, cut off at the edge.
func (c Canvas) Row(y int, text string) {
	row := c.Rows(y, 1).Area
	if !row.Empty() {
		c.surface.Cells.Write(row, text)
	}
}

// Clear blanks the canvas, and hides the cursor and hotspots under it.
func (c Canvas) Clear() {
	c.surface.Cells.Clear(c.Area)
	if c.surface.Cursor.At.In(c.Area) {
		c.surface.Cursor.Visible = false
	}
	c.OnClick(nil)
}

// Restyle changes the style of every cell.
func (c Canvas) Restyle(change func(*glyph.Style)) {
	c.surface.Cells.Touch(c.Area)
	for y := c.Area.Min.Y; y < c.Area.Max.Y; y++ {
		row := c.surface.Cells.Row(y)
		for x := c.Area.Min.X; x < c.Area.Max.X; x++ {
			style := row[x].Pen.Style()
			change(&style)
			row[x].Pen = grid.PenOf(style)
		}
	}
}

// CellColor converts a colour of the theme, for Restyle.
func CellColor(c color.Color) glyph.Color {
	if _, none := c.(lipgloss.NoColor); none {
		return 0
	}
	return glyph.ColorOf(c)
}

// Highlight marks the canvas as the current row of a list.
func (c Canvas) Highlight() {
	background := CellColor(c.Theme.Selected.GetBackground())
	c.Restyle(func(s *glyph.Style) {
		s.Attrs |= glyph.Bold
		if !c.Theme.Plain {
			s.Bg = background
		}
	})
}

// Dim turns what has been drawn into a backdrop.
func (c Canvas) Dim() {
	dim := glyph.Style{Attrs: glyph.Faint}
	if !c.Theme.Plain {
		dim = glyph.Style{Fg: CellColor(c.Theme.Border.GetForeground())}
	}
	c.Restyle(func(s *glyph.Style) { *s = dim })
	c.surface.Cursor.Visible = false
	c.OnClick(nil)
}

// SetCursor places the terminal's cursor, or hides it if it is off the canvas.
func (c Canvas) SetCursor(x, y, style int) {
	at := c.Area.Min.Add(image.Pt(x, y))
	c.surface.Cursor = Cursor{At: at, Placed: at.In(c.Area), Visible: at.In(c.Area), Style: style}
}

// HideCursor hides the cursor, and leaves it in its place.
func (c Canvas) HideCursor() { c.surface.Cursor.Visible = false }

// OnClick says what a click on the canvas does.
func (c Canvas) OnClick(click func() tea.Cmd) {
	c.surface.spots = append(c.surface.spots, hotspot{c.Area, click})
}

// Box clears the canvas, draws a border and returns the inside.
func (c Canvas) Box(style lipgloss.Style, active bool) Canvas {
	border := lipgloss.RoundedBorder()
	if active && c.Theme.Plain {
		border = lipgloss.ThickBorder()
	}
	c.Clear()
	if c.Width() < 2 || c.Height() < 2 {
		return c.Rows(0, 0)
	}
	edge := strings.Repeat(border.Top, c.Width()-2)
	c.Row(0, style.Render(border.TopLeft+edge+border.TopRight))
	c.Row(c.Height()-1, style.Render(border.BottomLeft+edge+border.BottomRight))
	side := style.Render(border.Left)
	for y := 1; y < c.Height()-1; y++ {
		c.Sub(0, y, 1, 1).Row(0, side)
		c.Sub(c.Width()-1, y, 1, 1).Row(0, side)
	}
	c.Inset(1, 1).MayScroll()
	return c.Inset(1, 1)
}

// MayScroll says that the rows of the canvas may move together, which the terminal can
// then be told to do. The inside of a Box always may.
func (c Canvas) MayScroll() { c.surface.Boxes = append(c.surface.Boxes, c.Area) }

// LabelRoom is how wide the labels on one edge of a box can be together.
func (c Canvas) LabelRoom() int { return c.Width() - 9 }

// Label writes into row y of a box's border. The left text is cut to leave room
// for the right.
func (c Canvas) Label(y int, left, right string) {
	edge := c.Sub(2, y, c.Width()-4, 1)
	room := edge.Width()
	if Width(right) > 0 {
		room = edge.PutRight(0, " "+Fit(right, room-2)+" ") - 1
	}
	left = Fit(left, room-2)
	if Width(left) > 0 {
		edge.Put(0, 0, " "+left+" ")
	}
}
