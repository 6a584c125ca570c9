package layout

import (
	"image"
	"math"
	"slices"
)

// minColumnWidth is the width under which a mode stacks panes instead of lining them up.
const minColumnWidth = 36

func (m Mode) capacity() int {
	if i := slices.Index(Modes, m); i < slices.Index(Modes, Grid) {
		return i + 1
	}
	return 16
}

// preset returns a mode's own tiles for n panes.
func preset(mode Mode, n int, area image.Rectangle) *Tile {
	columns := clamp(area.Dx()/minColumnWidth, 1, int(math.Ceil(math.Sqrt(float64(n)))))
	if mode == ThreeUp && n == 3 && columns > 1 {
		return evenly(false, nil, evenly(true, nil, nil))
	}
	var rows []*Tile
	for row := range slices.Chunk(make([]*Tile, n), columns) {
		rows = append(rows, evenly(false, row...))
	}
	return evenly(true, rows...)
}

// fit returns the tiles to use in area, and slides them over the focused pane.
func (a *Arrangement) fit(area image.Rectangle) *Tile {
	tiles := a.Tiles
	if tiles == nil || tiles.count() > len(a.Order) || !tiles.fits(area) {
		tiles = nil
		for n := min(a.Mode.capacity(), len(a.Order)); n > 1 && tiles == nil; n-- {
			if t := preset(a.Mode, n, area); t.fits(area) {
				tiles = t
			}
		}
	}
	n := tiles.count()
	focus := slices.Index(a.Order, a.Focus)
	a.First = clamp(clamp(a.First, focus-n+1, focus), 0, len(a.Order)-n)
	return tiles
}

// Split adds a new agent beside or below the focused one, and focuses it.
func (a *Arrangement) Split(area image.Rectangle, id string, below bool) {
	focus := slices.Index(a.Order, a.Focus)
	if a.tiled() && focus >= 0 && !a.Single {
		tiles := a.fit(area).clone()
		tiles = tiles.split(focus-a.First, below)
		if tiles.fits(area) {
			a.Tiles = tiles
			for a.Mode != Grid && a.Mode.capacity() < tiles.count() {
				a.Mode = Modes[slices.Index(Modes, a.Mode)+1]
			}
		}
	}
	a.Order = slices.Insert(a.Order, focus+1, id)
	a.Zoom = a.Mode == Board
	a.syncFloats()
	a.SetFocus(id)
}

// Resize moves the focused pane's nearest divider, or on the canvas its corner.
func (a *Arrangement) Resize(area image.Rectangle, by image.Point) {
	if a.alone() || len(a.Order) == 0 {
		return
	}
	if !a.tiled() {
		a.reshape(area, image.Point{}, by)
		return
	}
	tiles := a.fit(area)
	room := tiles.areas(area)[slices.Index(a.Order, a.Focus)-a.First]
	for _, d := range tiles.dividersAt(area, room.Min) {
		if step := dot(by, d.tile.axis()); step != 0 {
			d.moveTo(d.at() + step)
			a.Tiles = tiles
			return
		}
	}
}

// Grab returns what dragging from p does, or nil if p is on nothing that moves:
// a divider, or the border of the canvas's focused pane.
func (a *Arrangement) Grab(area image.Rectangle, p image.Point) (drag func(to image.Point)) {
	if a.alone() || len(a.Order) == 0 {
		return nil
	}
	if !a.tiled() {
		return a.grabFloat(area, p)
	}
	tiles := a.fit(area)
	for _, d := range tiles.dividersAt(area, p) {
		// A divider is two borders thick.
		if offset := d.at() - dot(p, d.tile.axis()); offset == 0 || offset == 1 {
			return func(to image.Point) {
				d.moveTo(dot(to, d.tile.axis()) + offset)
				a.Tiles = tiles
			}
		}
	}
	return nil
}
