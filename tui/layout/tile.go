package layout

import (
	"image"
	"math"
)

// minPaneSize is the least room in which a pane is of any use.
var minPaneSize = image.Pt(16, 4)

// Tile is a rectangle cut in two. A nil Tile is one pane.
type Tile struct {
	// Stacked puts A above B, not beside it.
	Stacked bool `json:"stacked,omitempty"`
	// Share is A's part of the whole.
	Share float64 `json:"share"`
	A     *Tile   `json:"a,omitempty"`
	B     *Tile   `json:"b,omitempty"`
}

// evenly lines tiles up at equal sizes.
func evenly(stacked bool, tiles ...*Tile) *Tile {
	if len(tiles) == 1 {
		return tiles[0]
	}
	return &Tile{Stacked: stacked, Share: 1 / float64(len(tiles)), A: tiles[0], B: evenly(stacked, tiles[1:]...)}
}

func (t *Tile) count() int {
	if t == nil {
		return 1
	}
	return t.A.count() + t.B.count()
}

func (t *Tile) clone() *Tile {
	if t == nil {
		return nil
	}
	return &Tile{Stacked: t.Stacked, Share: t.Share, A: t.A.clone(), B: t.B.clone()}
}

func (t *Tile) axis() image.Point {
	if t.Stacked {
		return Down
	}
	return Right
}

func (t *Tile) halves(area image.Rectangle) (a, b image.Rectangle) {
	length := dot(area.Size(), t.axis())
	cut := clamp(int(math.Round(t.Share*float64(length))), 0, length)
	a, b = area, area
	a.Max = a.Max.Sub(t.axis().Mul(length - cut))
	b.Min = b.Min.Add(t.axis().Mul(cut))
	return a, b
}

func (t *Tile) areas(area image.Rectangle) []image.Rectangle {
	if t == nil {
		return []image.Rectangle{area}
	}
	a, b := t.halves(area)
	return append(t.A.areas(a), t.B.areas(b)...)
}

func (t *Tile) fits(area image.Rectangle) bool {
	for _, room := range t.areas(area) {
		if room.Dx() < minPaneSize.X || room.Dy() < minPaneSize.Y {
			return false
		}
	}
	return true
}

// split cuts the i-th pane in two.
func (t *Tile) split(i int, stacked bool) *Tile {
	switch {
	case t == nil:
		return evenly(stacked, nil, nil)
	case i < t.A.count():
		t.A = t.A.split(i, stacked)
	default:
		t.B = t.B.split(i-t.A.count(), stacked)
	}
	return t
}

// without gives the i-th pane's room to its sibling.
func (t *Tile) without(i int) *Tile {
	if t == nil {
		return nil
	}
	switch inA := i < t.A.count(); {
	case inA && t.A == nil:
		return t.B
	case inA:
		t.A = t.A.without(i)
	case t.B == nil:
		return t.A
	default:
		t.B = t.B.without(i - t.A.count())
	}
	return t
}

// divider is a Tile's cut, in the area that the tile has.
type divider struct {
	tile *Tile
	area image.Rectangle
}

// dividersAt returns the dividers of the tiles that hold p, the innermost first.
func (t *Tile) dividersAt(area image.Rectangle, p image.Point) []divider {
	if t == nil || !p.In(area) {
		return nil
	}
	a, b := t.halves(area)
	return append(append(t.A.dividersAt(a, p), t.B.dividersAt(b, p)...), divider{t, area})
}

// at is the first row or column of the second half.
func (d divider) at() int {
	_, b := d.tile.halves(d.area)
	return dot(b.Min, d.tile.axis())
}

// moveTo goes as far toward a row or column as leaves every pane usable.
func (d divider) moveTo(to int) {
	axis := d.tile.axis()
	for at := d.at(); at != to; {
		at += clamp(to-at, -1, 1)
		before := d.tile.Share
		d.tile.Share = float64(at-dot(d.area.Min, axis)) / float64(dot(d.area.Size(), axis))
		if !d.tile.fits(d.area) {
			d.tile.Share = before
			return
		}
	}
}
