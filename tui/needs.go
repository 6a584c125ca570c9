package tui

import (
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/tui/panel/needs"
)

func (m *model) showNeeds() { m.panel = needs.New(m, m.goToNeed, m.actOnFlag) }

// goToNeed opens a gate's modal, or goes to the pane.
func (m *model) goToNeed(n needs.Need) {
	if n.Gate != nil {
		m.goToGate(n.Gate.ID)
		return
	}
	m.Focus(n.Agent.ID)
	if n.Agent.Need != "" {
		m.Notify(n.Agent.Name + " needs you; " + n.Agent.Need)
	}
}

// goToNextNeed goes to what needs the person. Pressed again, it goes on to the next.
func (m *model) goToNextNeed() {
	opened := m.gates.Open(time.Now())
	if opened {
		return
	}
	// No gate has a modal, so the other needs are handled in panes. List each agent once.
	var waiting []needs.Need
	at := func(agent string) int {
		return slices.IndexFunc(waiting, func(n needs.Need) bool { return n.Agent.ID == agent })
	}
	for _, n := range needs.In(m.World()) {
		if n.Agent.ID != "" && at(n.Agent.ID) < 0 {
			waiting = append(waiting, needs.Need{Agent: n.Agent})
		}
	}
	if len(waiting) == 0 {
		m.Notify("Nothing needs you.")
		return
	}
	m.panel = nil
	m.goToNeed(waiting[(at(m.focusedAgent())+1)%len(waiting)])
}

// goToGate opens a gate's modal, or for a routine one goes to its pane.
func (m *model) goToGate(id string) {
	i := slices.IndexFunc(m.World().Gates, func(g api.Gate) bool { return g.ID == id })
	if i < 0 {
		return
	}
	opened := m.gates.OpenAt(id, time.Now())
	if !opened {
		m.Focus(m.World().Gates[i].AgentID)
	}
}
