// Package layout decides where panes go. It is pure geometry: whatever was
// stored and however small the area, the focused pane is placed, nothing lies
// outside the area, and tiled panes fill it without overlapping.
package layout

import (
	"image"
	"slices"
)

// Mode is a way of placing panes.
type Mode string

// The modes.
const (
	OneUp   Mode = "1-up"
	TwoUp   Mode = "2-up"
	ThreeUp Mode = "3-up"
	Grid    Mode = "grid"
	Canvas  Mode = "canvas"
	Board   Mode = "board"
)

// Modes is the order in which they are stepped through.
var Modes = []Mode{OneUp, TwoUp, ThreeUp, Grid, Canvas, Board}

// The directions.
var (
	Left  = image.Pt(-1, 0)
	Down  = image.Pt(0, 1)
	Up    = image.Pt(0, -1)
	Right = image.Pt(1, 0)
)

// Slot is the room that an agent has, its border included.
type Slot struct {
	Agent string
	Area  image.Rectangle
}

// Arrangement is how one set of agents is laid out. Call Sync before anything else.
type Arrangement struct {
	Mode  Mode     `json:"mode"`
	Order []string `json:"order"`
	Focus string   `json:"focus,omitempty"`
	Last  string   `json:"last,omitempty"`
	Zoom  bool     `json:"zoom,omitempty"`
	// First counts the groups before the first tile.
	First int `json:"first,omitempty"`
	// Tiles replaces the mode's own once the person has resized.
	Tiles *Tile `json:"tiles,omitempty"`
	// Groups are the panes that have shells. Each other pane is a group by itself.
	Groups []*Group `json:"groups,omitempty"`
	// Floats are the canvas's panes, from back to front.
	Floats []Float `json:"floats,omitempty"`
	// Single shows the focused pane alone whatever the mode, which stays as it is.
	Single bool `json:"-"`
}

// Sync drops the agents that have gone and appends those that are new.
func (a *Arrangement) Sync(agents []string) {
	if !slices.Contains(Modes, a.Mode) {
		a.Mode = ThreeUp
	}
	a.dropBrokenGroups()
	for _, id := range slices.Clone(a.Order) {
		if !slices.Contains(agents, id) {
			a.remove(id)
		}
	}
	for _, id := range agents {
		if !slices.Contains(a.Order, id) {
			if a.Tiles.count() < a.Mode.capacity() {
				a.Tiles = nil
			}
			a.Order = append(a.Order, id)
		}
	}
	if !slices.Contains(a.Order, a.Focus) {
		a.Focus = ""
		if len(a.Order) > 0 {
			a.Focus = a.Order[0]
		}
	}
	a.syncFloats()
}

func (a *Arrangement) remove(id string) {
	groups := a.allGroups()
	tile := indexOfGroup(groups, id)
	g := groups[tile]
	i := slices.Index(a.Order, id)
	a.Order = slices.Delete(a.Order, i, i+1)
	heirs := a.Order
	switch {
	case len(g.Panes) > 1:
		i = slices.Index(g.Panes, id)
		g.Tiles = g.Tiles.without(i)
		g.Panes = slices.Delete(g.Panes, i, i+1)
		heirs = g.Panes
		a.dropBrokenGroups()
	case tile < a.First:
		a.First--
	case len(groups) <= a.Tiles.count():
		a.Tiles = a.Tiles.without(tile - a.First)
	}
	if id != a.Focus || len(heirs) == 0 {
		return
	}
	a.Focus = a.Last
	a.Zoom = false
	if !slices.Contains(heirs, a.Focus) {
		a.Focus = heirs[max(i-1, 0)]
	}
}

// SetFocus focuses an agent, if it is here.
func (a *Arrangement) SetFocus(id string) {
	if id != a.Focus && slices.Contains(a.Order, id) {
		a.Last, a.Focus = a.Focus, id
		a.raise(id)
	}
}

// Step moves the focus along the order, round its ends.
func (a *Arrangement) Step(by int) {
	if len(a.Order) > 0 {
		a.SetFocus(a.Order[a.indexFromFocus(by)])
	}
}

// Swap moves the focused pane along the order, round its ends. At the end of its group,
// the whole group moves.
func (a *Arrangement) Swap(by int) {
	if len(a.Order) == 0 {
		return
	}
	groups := a.allGroups()
	here, there := indexOfGroup(groups, a.Focus), indexOfGroup(groups, a.Order[a.indexFromFocus(by)])
	if panes := groups[here].Panes; here == there {
		i, j := slices.Index(panes, a.Focus), slices.Index(panes, a.Order[a.indexFromFocus(by)])
		panes[i], panes[j] = panes[j], panes[i]
	}
	groups[here], groups[there] = groups[there], groups[here]
	a.Order = nil
	for _, g := range groups {
		a.Order = append(a.Order, g.Panes...)
	}
}

func (a *Arrangement) indexFromFocus(by int) int {
	return (slices.Index(a.Order, a.Focus) + by + len(a.Order)) % len(a.Order)
}

// NextMode steps to the next way of placing panes.
func (a *Arrangement) NextMode() {
	a.Mode = Modes[(slices.Index(Modes, a.Mode)+1)%len(Modes)]
	a.Tiles = nil
	a.Zoom = false
}

// ShowsCards reports whether the board is on screen, and so no pane is.
func (a *Arrangement) ShowsCards() bool { return a.Mode == Board && !a.alone() }

func (a *Arrangement) alone() bool { return a.Zoom || a.Single }

func (a *Arrangement) tiled() bool { return a.Mode != Canvas && a.Mode != Board }

// Place returns the panes to draw, from back to front.
func (a *Arrangement) Place(area image.Rectangle) []Slot {
	switch {
	case len(a.Order) == 0 || a.ShowsCards():
		return nil
	case a.alone():
		return []Slot{{a.Focus, area}}
	case a.Mode == Canvas:
		return a.placeFloats(area)
	}
	var slots []Slot
	groups := a.allGroups()
	for i, room := range a.fit(area).areas(area) {
		panes, tiles := groups[a.First+i].fit(room, a.Focus)
		for j, part := range tiles.areas(room) {
			slots = append(slots, Slot{panes[j], part})
		}
	}
	return slots
}

// Neighbour returns the nearest slot in a direction, or "".
func Neighbour(slots []Slot, from string, toward image.Point) string {
	i := slices.IndexFunc(slots, func(s Slot) bool { return s.Agent == from })
	if i < 0 {
		return ""
	}
	here := slots[i].Area
	across := image.Pt(abs(toward.Y), abs(toward.X))
	best, least := "", 0
	for _, slot := range slots {
		there := slot.Area
		ahead := dot(there.Min.Sub(here.Min), toward)
		if ahead <= 0 || dot(there.Max.Sub(here.Max), toward) <= 0 {
			continue
		}
		cost := 4*ahead + abs(dot(there.Min.Sub(here.Min), across))
		if dot(there.Max.Sub(here.Min), across) <= 0 || dot(here.Max.Sub(there.Min), across) <= 0 {
			// Any slot in line comes before one that is off to the side.
			cost += 1 << 20
		}
		if best == "" || cost < least {
			best, least = slot.Agent, cost
		}
	}
	return best
}

func dot(p, q image.Point) int { return p.X*q.X + p.Y*q.Y }

func abs(n int) int { return max(n, -n) }

// clamp prefers low when the bounds cross, as they do in a tiny area.
func clamp(n, low, high int) int { return max(low, min(n, high)) }
