package tui

import (
	"cmp"
	"slices"

	"conduit/internal/api"
	"conduit/tui/layout"
	"conduit/tui/panel"
	"conduit/tui/view"
)

// layout returns the arrangement of the scope that is shown.
func (m *model) layout() *layout.Arrangement {
	if m.arrangements[m.scope] == nil {
		m.arrangements[m.scope] = &layout.Arrangement{}
	}
	m.arrangements[m.scope].Single = m.narrow()
	return m.arrangements[m.scope]
}

// focusedAgent returns the agent that keys go to, or "".
func (m *model) focusedAgent() string {
	if m.layout().ShowsCards() {
		return ""
	}
	return m.layout().Focus
}

// syncLayout brings the arrangement into line with the world.
func (m *model) syncLayout() {
	awaited, arrived := m.agent(m.pendingFocus)
	if arrived && m.scope != panel.AllProjects {
		m.scope = awaited.ProjectID
	}
	if _, exists := panel.FindProject(m.World(), m.scope); !exists {
		m.scope = panel.AllProjects
	}
	m.finishSplit()

	a := m.layout()
	var agents []string
	for _, agent := range m.World().Agents {
		inScope := m.scope == panel.AllProjects || agent.ProjectID == m.scope
		// During a split a new agent may be the shell, which finishSplit places.
		if inScope && (m.split == nil || m.split.arrangement != a || slices.Contains(a.Order, agent.ID)) {
			agents = append(agents, agent.ID)
		}
	}
	a.Sync(agents)
	if arrived {
		a.SetFocus(awaited.ID)
		m.pendingFocus = ""
		a.Zoom = a.Zoom || a.ShowsCards()
		m.save()
	}
}

// sendView tells the servers which panes to send, if that has changed. When the person
// has acted it always does, which makes the panes take this terminal's size.
func (m *model) sendView(acted bool) {
	shown := api.View{Focus: m.focusedAgent(), Blurred: m.blurred, Passive: !acted}
	if m.needsList() != nil {
		shown.Focus = "" // so that the result of the pane behind the list stays unseen
	}
	for _, slot := range m.scene.Panes {
		port := api.Viewport{Agent: slot.Agent}
		if size := view.Inside(slot.Area).Size(); !m.options.ReadOnly {
			port.Size = api.Size{Cols: min(max(size.X, 1), api.MaxSide), Rows: min(max(size.Y, 1), api.MaxSide)}
		}
		shown.Panes = append(shown.Panes, port)
	}
	has := func(agent string) bool {
		return slices.ContainsFunc(shown.Panes, func(p api.Viewport) bool { return p.Agent == agent })
	}
	// A pane that is brought forward keeps its size: a resize could redraw the
	// very question that is being decided.
	if gate, open := m.gates.Current(); open && gate.AgentID != "" && !has(gate.AgentID) {
		shown.Panes = append(shown.Panes, api.Viewport{Agent: gate.AgentID})
	}
	slices.SortFunc(shown.Panes, func(a, b api.Viewport) int { return cmp.Compare(a.Agent, b.Agent) })
	m.machines.Show(shown)
	m.painter.KeepScreens(m.World().Agents)
}
