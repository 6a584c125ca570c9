package draw

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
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
	Cells  *uv.RenderBuffer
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
		s.Cells = uv.NewRenderBuffer(size.X, size.Y)
	}
	s.Cells.Clear()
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
	c.Area = uv.Rect(x, y, max(width, 0), max(height, 0)).Add(c.Area.Min).Intersect(c.Area)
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
		c.surface.Cells.TouchLine(row.Min.X, row.Min.Y, row.Dx())
		uv.NewStyledString(text).Draw(clipped{c.surface.Cells, row.Max.X}, row)
	}
}

// Clear blanks the canvas, and hides the cursor and hotspots under it.
func (c Canvas) Clear() {
	c.surface.Cells.ClearArea(c.Area)
	if c.surface.Cursor.At.In(c.Area) {
		c.surface.Cursor.Visible = false
	}
	c.OnClick(nil)
}

// Restyle changes the style of every cell.
func (c Canvas) Restyle(change func(*uv.Style)) {
	for y := c.Area.Min.Y; y < c.Area.Max.Y; y++ {
		for x := c.Area.Min.X; x < c.Area.Max.X; x++ {
			if cell := c.surface.Cells.CellAt(x, y); cell.Width > 0 {
				change(&cell.Style)
			}
		}
	}
}

// Highlight marks the canvas as the current row of a list.
func (c Canvas) Highlight() {
	c.Restyle(func(s *uv.Style) {
		s.Attrs |= uv.AttrBold
		if !c.Theme.Plain {
			s.Bg = c.Theme.Selected.GetBackground()
		}
	})
}

// Dim turns what has been drawn into a backdrop.
func (c Canvas) Dim() {
	dim := uv.Style{Attrs: uv.AttrFaint}
	if !c.Theme.Plain {
		dim = uv.Style{Fg: c.Theme.Border.GetForeground()}
	}
	c.Restyle(func(s *uv.Style) { *s = dim })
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
	return c.Inset(1, 1)
}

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

// clipped is the screen that styled text is drawn on. It leaves the caller to mark
// the row as touched, which costs far less than comparing each cell.
type clipped struct {
	*uv.RenderBuffer
	right int
}

func (clipped) WidthMethod() uv.WidthMethod { return ansi.GraphemeWidth }

// SetCell keeps borders straight. A wide character may not cross the edge, and
// the cursor is put back after a cluster whose width terminals disagree on.
func (s clipped) SetCell(x, y int, cell *uv.Cell) {
	switch {
	case cell == nil:
	case x+cell.Width > s.right:
		cell = nil
	case len(cell.Content) > len("─") && ansi.StringWidthWc(cell.Content) != cell.Width:
		cell = cell.Clone()
		cell.Content += ansi.CursorHorizontalAbsolute(x + cell.Width + 1)
	}
	s.Line(y).Set(x, cell)
}
