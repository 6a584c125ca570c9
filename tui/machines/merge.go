package machines

import (
	"slices"

	"conduit/internal/api"
	"conduit/tui/draw"
)

// merge joins the machines' worlds. A lost machine keeps its agents, so that their panes
// stay in place, but their state is draw.Lost and its gates are left out.
func merge(all []*Machine) api.World {
	merged := all[0].world
	merged.Projects = nil
	merged.Agents = nil
	merged.Gates = nil
	connected := 0
	for _, m := range all {
		for _, p := range m.world.Projects {
			p.ID, p.Name = m.Prefix(p.ID), m.Prefix(p.Name)
			merged.Projects = append(merged.Projects, p)
		}
		for _, a := range m.world.Agents {
			a.ProjectID, a.Project = m.Prefix(a.ProjectID), m.Prefix(a.Project)
			if !m.up {
				a.State = draw.Lost
				a.Mark = ""
				a.Need = ""
				a.Flag = api.AgentFlag{}
				a.Suspended = false
			}
			merged.Agents = append(merged.Agents, a)
		}
		if !m.up {
			continue
		}
		connected++
		for _, g := range m.world.Gates {
			g.ID, g.Project = m.Prefix(g.ID), m.Prefix(g.Project)
			merged.Gates = append(merged.Gates, g)
		}
	}
	if connected > 1 {
		slices.SortStableFunc(merged.Gates, queueOrder)
	}
	return merged
}

// queueOrder sorts gates as a server does: oldest first, routine last.
func queueOrder(a, b api.Gate) int {
	switch {
	case a.Routine == b.Routine:
		return a.Opened.Compare(b.Opened)
	case a.Routine:
		return 1
	}
	return -1
}
