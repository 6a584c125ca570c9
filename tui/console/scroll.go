package console

import (
	"image"
	"slices"
	"strings"

	"conduit/internal/scroll"
	"conduit/tui/grid"
)

// minScrolled is how many rows a scroll must save to be worth its own bytes.
const minScrolled = 2

// scroll has the terminal move the rows of a box that have only moved. It goes by likely
// matches: whatever it does, drawRow then draws all that differs.
func (r *renderer) scroll(next *grid.Grid, box image.Rectangle) {
	if touchedRows(next, box) <= minScrolled {
		return
	}
	shift, saved := scroll.Find(hashRows(r.shown, box), hashRows(next, box))
	if saved < minScrolled {
		return
	}
	area := image.Rect(box.Min.X, box.Min.Y+shift.Top, box.Max.X, box.Min.Y+shift.Bottom)
	rows := image.Rect(0, area.Min.Y, next.Bounds().Dx(), area.Max.Y)
	r.clearBackground()
	switch {
	case r.margins && area != rows && r.hasCleanEdges(area):
		r.scrollBetweenMargins(area, shift.By)
	case r.spoiltBeside(next, area, shift.By) < saved*area.Dx()/4: // a row is seldom full
		area = rows
		r.scrollRows(area, shift.By)
	default:
		return
	}
	r.shiftShown(area, shift.By)
	next.Touch(area)
}

// touchedRows counts the rows that were drawn across all of a box, as those that have moved are.
func touchedRows(g *grid.Grid, box image.Rectangle) (n int) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		if from, to := g.Touched(y); from <= box.Min.X && to >= box.Max.X {
			n++
		}
	}
	return n
}

// hashRows is 0 for a blank row.
func hashRows(g *grid.Grid, box image.Rectangle) []uint64 {
	hashes := make([]uint64, box.Dy())
	for i := range hashes {
		var hash uint64
		cells := g.Row(box.Min.Y + i)[box.Min.X:box.Max.X]
		for x := range cells {
			hash = hash*1099511628211 + uint64(cells[x].Rune)
		}
		hashes[i] = hash
	}
	return hashes
}

// hasCleanEdges reports whether the terminal is sure to have whole cells at an area's sides.
func (r *renderer) hasCleanEdges(area image.Rectangle) bool {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := r.shown.Row(y)
		if row[area.Min.X].Spacer || area.Max.X < len(row) && row[area.Max.X].Spacer || hasDisputed(row) {
			return false
		}
	}
	return area.Dx() > 1
}

// spoiltBeside counts the cells beside an area that scrolling its whole rows would make wrong.
func (r *renderer) spoiltBeside(next *grid.Grid, area image.Rectangle, by int) (spoilt int) {
	for y := max(area.Min.Y, area.Min.Y-by); y < min(area.Max.Y, area.Max.Y-by); y++ {
		wanted, here, moved := next.Row(y), r.shown.Row(y), r.shown.Row(y+by)
		for _, side := range [...][2]int{{0, area.Min.X}, {area.Max.X, len(wanted)}} {
			for x := side[0]; x < side[1]; x++ {
				if wanted[x].Rune != moved[x].Rune && wanted[x].Rune == here[x].Rune {
					spoilt++
				}
			}
		}
	}
	return spoilt
}

func (r *renderer) scrollRows(area image.Rectangle, by int) {
	r.setRegion(area.Min.Y, area.Max.Y)
	edge, step := area.Max.Y-1, "\n"
	if by < 0 {
		edge, step = area.Min.Y, "\x1bM"
	}
	r.moveTo(0, edge)
	r.out = append(r.out, strings.Repeat(step, max(by, -by))...)
}

func (r *renderer) scrollBetweenMargins(area image.Rectangle, by int) {
	r.setRegion(area.Min.Y, area.Max.Y)
	r.csiPair(area.Min.X+1, area.Max.X, 's')
	if by > 0 {
		r.csi(by, 'S')
	} else {
		r.csi(-by, 'T')
	}
	r.csiPair(1, r.shown.Bounds().Dx(), 's')
	r.at = image.Pt(unknown, unknown)
}

// setRegion leaves the region set, as the next scroll is likely to be in it too.
func (r *renderer) setRegion(top, bottom int) {
	if top != r.top || bottom != r.bottom {
		r.top, r.bottom = top, bottom
		r.csiPair(top+1, bottom, 'r')
		r.at = image.Pt(unknown, unknown)
	}
}

// shiftShown does to the picture what the terminal has done.
func (r *renderer) shiftShown(area image.Rectangle, by int) {
	rows := make([][]grid.Cell, area.Dy())
	for i := range rows {
		rows[i] = r.shown.Row(area.Min.Y + i)[area.Min.X:area.Max.X]
	}
	if by < 0 {
		slices.Reverse(rows)
		by = -by
	}
	for i, row := range rows {
		if i+by < len(rows) {
			copy(row, rows[i+by])
		} else {
			clear(row)
		}
	}
}
