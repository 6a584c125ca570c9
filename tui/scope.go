package tui

import (
	"cmp"
	"maps"
	"slices"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/layout"
	"conduit/tui/panel"
)

// layout returns the arrangement of the scope that is shown.
func (m *model) layout() *layout.Arrangement {
	if m.arrangements[m.scope] == nil {
		m.arrangements[m.scope] = &layout.Arrangement{}
	}
	m.arrangements[m.scope].Single = m.narrow()
	return m.arrangements[m.scope]
}

// looking returns the agent that keys go to, or "".
func (m *model) looking() string {
	if m.layout().ShowsCards() {
		return ""
	}
	return m.layout().Focus
}

// arrange brings the arrangement into line with the world.
func (m *model) arrange() {
	awaited, arrived := m.agent(m.awaited)
	if arrived && m.scope != panel.AllProjects {
		m.scope = awaited.ProjectID
	}
	if _, exists := m.project(m.scope); !exists {
		m.scope = panel.AllProjects
	}
	m.finishSplit()

	a := m.layout()
	var agents []string
	for _, agent := range m.world.Agents {
		inScope := m.scope == panel.AllProjects || agent.ProjectID == m.scope
		// During a split a newcomer may be the shell, which has its own place.
		if inScope && (m.split == nil || m.split.of != a || slices.Contains(a.Order, agent.ID)) {
			agents = append(agents, agent.ID)
		}
	}
	a.Sync(agents)
	if arrived {
		a.SetFocus(awaited.ID)
		m.awaited, a.Zoom = "", a.Zoom || a.ShowsCards()
		m.save()
	}
}

// show tells the servers which panes to send, if that has changed. When the person
// has acted it always does, which makes the panes take this terminal's size.
func (m *model) show(acted bool) {
	view := api.View{Focus: m.looking(), Passive: !acted}
	for _, slot := range m.scene.panes {
		port := api.Viewport{Agent: slot.Agent}
		if size := inside(slot.Area).Size(); !m.options.ReadOnly {
			port.Size = api.Size{Cols: min(max(size.X, 1), api.MaxSide), Rows: min(max(size.Y, 1), api.MaxSide)}
		}
		view.Panes = append(view.Panes, port)
	}
	has := func(agent string) bool {
		return slices.ContainsFunc(view.Panes, func(p api.Viewport) bool { return p.Agent == agent })
	}
	// A pane that is brought forward keeps its size: a resize could redraw the
	// very question that is being decided.
	if gate, open := m.gates.Current(); open && gate.AgentID != "" && !has(gate.AgentID) {
		view.Panes = append(view.Panes, api.Viewport{Agent: gate.AgentID})
	}
	slices.SortFunc(view.Panes, func(a, b api.Viewport) int { return cmp.Compare(a.Agent, b.Agent) })
	for _, mc := range m.machines {
		if own := m.share(mc, view); mc.up && (acted || mc.shown == nil || mc.shown.Focus != own.Focus || !slices.Equal(mc.shown.Panes, own.Panes)) {
			mc.shown = &own
			client.Notify(mc.conn, api.Show, own)
		}
	}
	maps.DeleteFunc(m.screens, func(id string, _ *screen) bool {
		_, exists := m.agent(id)
		return !exists
	})
}

// share returns the part of a view that is on one machine.
func (m *model) share(mc *machine, view api.View) api.View {
	elsewhere := func(agent string) bool {
		owner, _ := m.locate(agent)
		return owner != mc
	}
	if elsewhere(view.Focus) {
		view.Focus = ""
	}
	view.Panes = slices.DeleteFunc(slices.Clone(view.Panes), func(p api.Viewport) bool { return elsewhere(p.Agent) })
	return view
}
