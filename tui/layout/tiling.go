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
	groups := a.allGroups()
	tiles := a.Tiles
	if tiles == nil || tiles.count() > len(groups) || !tiles.fits(area) {
		tiles = nil
		for n := min(a.Mode.capacity(), len(groups)); n > 1 && tiles == nil; n-- {
			if t := preset(a.Mode, n, area); t.fits(area) {
				tiles = t
			}
		}
	}
	n := tiles.count()
	focus := indexOfGroup(groups, a.Focus)
	a.First = clamp(clamp(a.First, focus-n+1, focus), 0, len(groups)-n)
	return tiles
}

// handle is a divider, and how to store the tiles that it is a part of.
type handle struct {
	divider
	store func()
}

// handlesAt returns the dividers of the tiles that hold p, the innermost first.
func (a *Arrangement) handlesAt(area image.Rectangle, p image.Point) (handles []handle) {
	tiles := a.fit(area)
	groups := a.allGroups()
	for i, room := range tiles.areas(area) {
		g := groups[a.First+i]
		_, inner := g.fit(room, a.Focus)
		for _, d := range inner.dividersAt(room, p) {
			handles = append(handles, handle{d, func() { g.Tiles = inner }})
		}
	}
	for _, d := range tiles.dividersAt(area, p) {
		handles = append(handles, handle{d, func() { a.Tiles = tiles }})
	}
	return handles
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
	slots := a.Place(area)
	room := slots[slices.IndexFunc(slots, func(s Slot) bool { return s.Agent == a.Focus })].Area
	for _, d := range a.handlesAt(area, room.Min) {
		if step := dot(by, d.tile.axis()); step != 0 {
			d.moveTo(d.at() + step)
			d.store()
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
	for _, d := range a.handlesAt(area, p) {
		// A divider is two borders thick.
		if offset := d.at() - dot(p, d.tile.axis()); offset == 0 || offset == 1 {
			return func(to image.Point) {
				d.moveTo(dot(to, d.tile.axis()) + offset)
				d.store()
			}
		}
	}
	return nil
}
