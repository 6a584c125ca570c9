package tui

import (
	"cmp"
	"image"
	"slices"

	"conduit/internal/api"
	"conduit/internal/rpc"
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
	if popup := m.popup(); popup != "" || m.layout().ShowsCards() {
		return popup
	}
	return m.layout().Focus
}

func (m *model) inScope(agent api.Agent) bool {
	return m.scope == panel.AllProjects || agent.ProjectID == m.scope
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

	a := m.layout()
	var agents []string
	var newShells []api.Agent
	for _, agent := range m.World().Agents {
		switch {
		case !m.inScope(agent) || agent.Placement == api.Popup:
		case agent.Placement != "" && !slices.Contains(a.Order, agent.ID):
			newShells = append(newShells, agent)
		default:
			agents = append(agents, agent.ID)
		}
	}
	a.Sync(agents)
	m.placeShells(newShells)
	m.finishSplit()
	if arrived {
		if awaited.Placement == api.Popup {
			a.SetFocus(awaited.Beside)
		}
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
	for _, slot := range slices.Concat(m.scene.Behind, m.scene.Panes) {
		port := api.Viewport{Agent: slot.Agent}
		if m.may(rpc.Owner) {
			port.Size = paneSize(slot.Area)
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

// paneSize is the size of the terminal in a slot.
func paneSize(slot image.Rectangle) api.Size {
	size := view.Inside(slot).Size()
	return api.Size{Cols: min(max(size.X, 1), api.MaxSide), Rows: min(max(size.Y, 1), api.MaxSide)}
}
