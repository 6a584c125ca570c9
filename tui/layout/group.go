package layout

import (
	"image"
	"slices"
)

// The least widths, borders included, at which an agent and its shells stand side by side.
const minAgentWidth, minShellWidth = 60, 30

// Group is a pane and the shells that were split from it. They share one tile of the
// mode, so a shell takes room from no other agent, and comes and goes with its own.
type Group struct {
	Panes []string `json:"panes"`
	// Agent is the pane that keeps a usable width, or "" if all are shells.
	Agent string `json:"agent,omitempty"`
	Tiles *Tile  `json:"tiles,omitempty"`
}

// Split is a new shell, and the pane that it was opened from.
type Split struct {
	Shell, From string
	FromAgent   bool
	Below       bool
}

// Split adds a shell. If the pane that it was opened from is not here, it goes last.
func (a *Arrangement) Split(s Split) {
	if slices.Contains(a.Order, s.From) {
		g := a.groupOf(s.From)
		if len(g.Panes) == 1 {
			a.Groups = append(a.Groups, g)
		}
		if s.FromAgent && g.Agent == "" {
			g.Agent = s.From
		}
		i := slices.Index(g.Panes, s.From)
		g.Tiles = g.Tiles.split(i, s.Below)
		g.Panes = slices.Insert(g.Panes, i+1, s.Shell)
		a.Order = slices.Insert(a.Order, slices.Index(a.Order, s.From)+1, s.Shell)
	}
	a.Sync(append(slices.Clone(a.Order), s.Shell))
}

// groupOf returns a pane's group. One that has no shells gets a group that is not stored.
func (a *Arrangement) groupOf(id string) *Group {
	if i := indexOfGroup(a.Groups, id); i >= 0 {
		return a.Groups[i]
	}
	return &Group{Panes: []string{id}}
}

func indexOfGroup(groups []*Group, id string) int {
	return slices.IndexFunc(groups, func(g *Group) bool { return slices.Contains(g.Panes, id) })
}

// allGroups returns what the mode's tiles hold, in order.
func (a *Arrangement) allGroups() (all []*Group) {
	for _, id := range a.Order {
		if indexOfGroup(all, id) < 0 {
			all = append(all, a.groupOf(id))
		}
	}
	return all
}

// dropBrokenGroups forgets the groups that are down to one pane, or were stored wrongly.
func (a *Arrangement) dropBrokenGroups() {
	free := slices.Clone(a.Order)
	a.Groups = slices.DeleteFunc(a.Groups, func(g *Group) bool {
		if g == nil || len(g.Panes) < 2 || g.Tiles.count() != len(g.Panes) {
			return true
		}
		before := len(free)
		free = slices.DeleteFunc(free, func(id string) bool { return slices.Contains(g.Panes, id) })
		return before-len(free) != len(g.Panes)
	})
}

// fit returns the panes to show in room, and their tiles. Where the room is too narrow
// they are stacked, and where it is too low as well, one is shown alone.
func (g *Group) fit(room image.Rectangle, focus string) ([]string, *Tile) {
	agent := slices.Index(g.Panes, g.Agent)
	tiles := g.Tiles.clone()
	if tiles.minWidth(agent) <= room.Dx() {
		tiles.keepWidths(room, agent)
	} else if tiles.hasColumns() {
		tiles = evenly(true, make([]*Tile, len(g.Panes))...)
	}
	switch {
	case tiles.fits(room):
		return g.Panes, tiles
	case slices.Contains(g.Panes, focus):
		return []string{focus}, nil
	}
	return []string{g.Panes[max(agent, 0)]}, nil
}

func (t *Tile) hasColumns() bool {
	return t != nil && (!t.Stacked || t.A.hasColumns() || t.B.hasColumns())
}

// minWidth is the width that a group's tiles need. The pane with that index is the agent.
func (t *Tile) minWidth(agent int) int {
	switch {
	case t == nil && agent == 0:
		return minAgentWidth
	case t == nil:
		return minShellWidth
	}
	a, b := t.A.minWidth(agent), t.B.minWidth(agent-t.A.count())
	if t.Stacked {
		return max(a, b)
	}
	return a + b
}

// keepWidths moves the dividers so that each pane has its minWidth.
func (t *Tile) keepWidths(area image.Rectangle, agent int) {
	if t == nil {
		return
	}
	agentInB := agent - t.A.count()
	if !t.Stacked {
		width := float64(area.Dx())
		t.Share = max(float64(t.A.minWidth(agent))/width, min(t.Share, 1-float64(t.B.minWidth(agentInB))/width))
	}
	a, b := t.halves(area)
	t.A.keepWidths(a, agent)
	t.B.keepWidths(b, agentInB)
}
