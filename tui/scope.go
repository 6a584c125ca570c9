package tui

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"conduit/tui/layout"
	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/panel/newagent"
	"conduit/wire"
)

// These are stored beside the arrangements, which are named by project ID.
const (
	habitsScope = "habits"
	memoryScope = "new-agent"
)

// habits are the choices that belong to no one project.
type habits struct {
	All bool `json:"all,omitempty"`
	// Sidebar is unset until the person chooses; the width then decides.
	Sidebar *bool `json:"sidebar,omitempty"`
}

// restore takes up what an earlier terminal left. What cannot be read starts afresh.
func (m *model) restore(at wire.Attached) {
	m.arrangements, m.saved, m.screens = map[string]*layout.Arrangement{}, map[string]string{}, map[string]*screen{}
	for _, stored := range at.Arrangements {
		switch stored.Scope {
		case habitsScope:
			_ = json.Unmarshal(stored.Layout, &m.habits)
		case memoryScope:
			_ = json.Unmarshal(stored.Layout, &m.starts.memory)
		default:
			if a := new(layout.Arrangement); json.Unmarshal(stored.Layout, a) == nil {
				m.arrangements[stored.Scope] = a
			}
		}
		m.saved[stored.Scope] = string(stored.Layout)
	}
	m.scope, m.awaited = at.ProjectID, at.AgentID
	if m.habits.All {
		m.scope = panel.AllProjects
	}
}

// save stores what the person has changed. It is not called for changes that
// the server caused, or an idle terminal would overwrite a busy one.
func (m *model) save() {
	if m.options.ReadOnly || m.lost || m.drag != nil {
		return
	}
	saveAs(m, m.scope, m.layout())
	saveAs(m, habitsScope, m.habits)
}

func saveAs[T *layout.Arrangement | habits | newagent.Memory](m *model, scope string, value T) {
	if data, err := json.Marshal(value); err == nil && string(data) != m.saved[scope] {
		m.saved[scope] = string(data)
		link.Notify(m.conn, wire.Arrange, wire.Arrangement{Scope: scope, Layout: data})
	}
}

// layout returns the arrangement of the scope that is shown.
func (m *model) layout() *layout.Arrangement {
	if m.arrangements[m.scope] == nil {
		m.arrangements[m.scope] = &layout.Arrangement{}
	}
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
		m.awaited, a.Zoom = "", a.Zoom || a.Mode == layout.Board
		m.save()
	}
}

// here returns the project that a new agent goes into.
func (m *model) here() wire.Project {
	focused, _ := m.agent(m.layout().Focus)
	project, exists := m.project(m.scope)
	if !exists {
		project, _ = m.project(cmp.Or(focused.ProjectID, m.conn.Attached.ProjectID))
	}
	return project
}

// show tells the server which panes to send, if that has changed. When the person
// has acted it always does, which makes the panes take this terminal's size.
func (m *model) show(acted bool) {
	view := wire.View{Focus: m.looking(), Passive: !acted}
	for _, slot := range m.scene.panes {
		port := wire.Viewport{Agent: slot.Agent}
		if size := inside(slot.Area).Size(); !m.options.ReadOnly {
			port.Size = wire.Size{Cols: min(max(size.X, 1), wire.MaxSide), Rows: min(max(size.Y, 1), wire.MaxSide)}
		}
		view.Panes = append(view.Panes, port)
	}
	has := func(agent string) bool {
		return slices.ContainsFunc(view.Panes, func(p wire.Viewport) bool { return p.Agent == agent })
	}
	// A pane that is brought forward keeps its size: a resize could redraw the
	// very question that is being decided.
	if gate, open := m.gates.Current(); open && gate.AgentID != "" && !has(gate.AgentID) {
		view.Panes = append(view.Panes, wire.Viewport{Agent: gate.AgentID})
	}
	slices.SortFunc(view.Panes, func(a, b wire.Viewport) int { return cmp.Compare(a.Agent, b.Agent) })
	if m.lost || !acted && m.shown != nil && m.shown.Focus == view.Focus && slices.Equal(m.shown.Panes, view.Panes) {
		return
	}
	m.shown = &view
	link.Notify(m.conn, wire.Show, view)
	maps.DeleteFunc(m.screens, func(id string, _ *screen) bool {
		_, exists := m.agent(id)
		return !exists
	})
}
