// Package grid is a picture as cells, and reads styled text into it.
package grid

import (
	"image"
	"strings"
)

// Grid is a rectangle of cells that knows which of them may have changed.
type Grid struct {
	size    image.Point
	cells   []Cell
	touched []span // by row
}

// span is the columns [from, to).
type span struct{ from, to int }

// New returns a blank grid.
func New(size image.Point) *Grid {
	return &Grid{size: size, cells: make([]Cell, size.X*size.Y), touched: make([]span, size.Y)}
}

// Bounds starts at the origin.
func (g *Grid) Bounds() image.Rectangle { return image.Rectangle{Max: g.size} }

// Row returns the cells themselves. After changing them, call Touch.
func (g *Grid) Row(y int) []Cell { return g.cells[y*g.size.X:][:g.size.X] }

// Touch notes that an area may have changed.
func (g *Grid) Touch(area image.Rectangle) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		t := &g.touched[y]
		if t.from >= t.to {
			*t = span{area.Min.X, area.Max.X}
		}
		*t = span{min(t.from, area.Min.X), max(t.to, area.Max.X)}
	}
}

// Touched returns the columns [from, to) of a row that may have changed since Untouch.
func (g *Grid) Touched(y int) (from, to int) { return g.touched[y].from, g.touched[y].to }

// Untouch notes that the picture has been shown.
func (g *Grid) Untouch() { clear(g.touched) }

// Clear blanks an area, and any wide character that its edge cuts.
func (g *Grid) Clear(area image.Rectangle) {
	if area.Empty() {
		return
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := g.Row(y)
		from, to := area.Min.X, area.Max.X
		if row[from].Spacer {
			from--
		}
		if to < len(row) && row[to].Spacer {
			to++
		}
		clear(row[from:to])
		g.Touch(image.Rect(from, y, to, y+1))
	}
}

// String is the picture without its styles and trailing blanks.
func (g *Grid) String() string {
	lines := make([]string, g.size.Y)
	for y := range lines {
		var line []byte
		for _, c := range g.Row(y) {
			if !c.Spacer {
				line = c.AppendText(line)
			}
		}
		lines[y] = strings.TrimRight(string(line), " ")
	}
	return strings.Join(lines, "\n")
}
