package layout

import (
	"image"
	"math"
	"slices"
)

// Float is a pane of the canvas, measured in fractions of the area so that it
// keeps its place on another terminal.
type Float struct {
	Agent string  `json:"agent"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	W     float64 `json:"w"`
	H     float64 `json:"h"`
}

func (a *Arrangement) float(id string) int {
	return slices.IndexFunc(a.Floats, func(f Float) bool { return f.Agent == id })
}

// syncFloats places new panes in the four quarters in turn, offsetting each set of four a
// little.
func (a *Arrangement) syncFloats() {
	a.Floats = slices.DeleteFunc(a.Floats, func(f Float) bool { return !slices.Contains(a.Order, f.Agent) })
	for i, id := range a.Order {
		if a.float(id) < 0 {
			inward := 0.01 + 0.04*float64(i/4%4)
			x, y := float64(i%2), float64(i/2%2)
			a.Floats = append(a.Floats, Float{id, 0.5*x + inward, 0.46*y + 0.06*x + inward, 0.47, 0.44})
		}
	}
	a.raise(a.Focus)
}

func (a *Arrangement) raise(id string) {
	if i := a.float(id); i >= 0 {
		f := a.Floats[i]
		a.Floats = append(slices.Delete(a.Floats, i, i+1), f)
	}
}

func (a *Arrangement) placeFloats(area image.Rectangle) []Slot {
	slots := make([]Slot, len(a.Floats))
	for i, f := range a.Floats {
		slots[i] = Slot{f.Agent, f.in(area)}
	}
	return slots
}

func (f Float) in(area image.Rectangle) image.Rectangle {
	span := func(start, length float64, least, whole int) (int, int) {
		cells := func(fraction float64) int { return int(math.Round(fraction * float64(whole))) }
		n := clamp(cells(length), min(least, whole), whole)
		from := clamp(cells(start), 0, whole-n)
		return from, from + n
	}
	x0, x1 := span(f.X, f.W, minPaneSize.X, area.Dx())
	y0, y1 := span(f.Y, f.H, minPaneSize.Y, area.Dy())
	return image.Rect(x0, y0, x1, y1).Add(area.Min)
}

// Move shifts the canvas's focused pane.
func (a *Arrangement) Move(area image.Rectangle, by image.Point) { a.reshape(area, by, image.Point{}) }

func (a *Arrangement) reshape(area image.Rectangle, move, grow image.Point) {
	if i := a.float(a.Focus); i >= 0 && a.Mode == Canvas && !a.alone() {
		room := a.Floats[i].in(area).Add(move)
		room.Max = room.Max.Add(grow)
		a.setFloat(area, room)
	}
}

func (a *Arrangement) setFloat(area, room image.Rectangle) {
	if i := a.float(a.Focus); i >= 0 && !area.Empty() {
		w := float64(area.Dx())
		h := float64(area.Dy())
		corner := room.Min.Sub(area.Min)
		a.Floats[i] = Float{a.Focus, float64(corner.X) / w, float64(corner.Y) / h, float64(room.Dx()) / w, float64(room.Dy()) / h}
	}
}

// grabFloat moves a pane by its title, and resizes it by its other edges.
func (a *Arrangement) grabFloat(area image.Rectangle, from image.Point) func(image.Point) {
	start := a.Floats[a.float(a.Focus)].in(area)
	if a.Mode != Canvas || !from.In(start) || from.In(start.Inset(1)) {
		return nil
	}
	return func(to image.Point) {
		room := start.Add(to.Sub(from))
		if from.Y != start.Min.Y {
			room = start
			switch from.X {
			case start.Min.X:
				room.Min.X = clamp(to.X, area.Min.X, start.Max.X-minPaneSize.X)
			case start.Max.X - 1:
				room.Max.X = min(to.X+1, area.Max.X)
			}
			if from.Y == start.Max.Y-1 {
				room.Max.Y = min(to.Y+1, area.Max.Y)
			}
		}
		a.setFloat(area, room)
	}
}
