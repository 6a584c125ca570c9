package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/card"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/panel/needs"
)

// detour is a panel that was opened from the list of needs, which comes back when it closes.
type detour struct {
	panel panel.Panel
	from  *needs.Panel
}

func (m *model) showNeeds() { m.panel = needs.New(m, m.needsTargets()) }

func (m *model) needsTargets() needs.Targets {
	return needs.Targets{Open: m.goToNeed, Act: m.actFromList, Type: m.typeAfterGreeting}
}

// greet opens the list for a person who has just attached, if a result waits for them that
// is not in front of them. It reports whether it did.
func (m *model) greet(intro string) bool {
	if !m.arriving || m.panel != nil || m.layout().ShowsCards() {
		return false
	}
	elsewhere := func(n needs.Need) bool {
		return n.Gate == nil && n.Agent.ID != m.focusedAgent() && card.HasResult(n.Agent)
	}
	if !slices.ContainsFunc(needs.In(m.World()), elsewhere) {
		return false
	}
	m.panel = needs.NewGreeting(m, m.needsTargets(), intro)
	return true
}

// typeAfterGreeting gives the focused agent what was typed, unless that could answer a
// question which the greeting has covered.
func (m *model) typeAfterGreeting(msg tea.Msg) tea.Cmd {
	if agent, _ := m.agent(m.focusedAgent()); agent.State == api.Gated || agent.State == api.AwaitingInput {
		return nil
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.route(msg, api.Input{Key: apiKey(msg)})
	case tea.PasteMsg:
		return m.paste(msg)
	}
	return nil
}

// actFromList carries out an action on a row's agent, and comes back to the list afterwards.
func (m *model) actFromList(agent api.Agent, action keymap.Action) tea.Cmd {
	list := m.needsList()
	load := m.actOnCard(agent, action)
	m.detour = detour{m.panel, list}
	return load
}

// actOnCard carries out an action of package card or flags.
func (m *model) actOnCard(agent api.Agent, action keymap.Action) tea.Cmd {
	show, isCardAction := map[keymap.Action]func(api.Agent) tea.Cmd{
		card.DiffAction: m.showDiff, card.CheckAction: m.showCheck, card.TimelineAction: m.showTimeline,
	}[action]
	if !isCardAction {
		return m.actOnFlag(agent, action)
	}
	if !m.layout().ShowsCards() || !slices.Contains(m.layout().Order, agent.ID) {
		m.Focus(agent.ID)
	}
	m.layout().SetFocus(agent.ID)
	return show(agent)
}

// closePanel closes the open panel, and returns to the list if it was opened from there.
func (m *model) closePanel() {
	back := m.detour
	m.detour = detour{}
	if back.panel != m.panel || back.panel == panel.Panel(back.from) {
		m.panel = nil
		return
	}
	back.from.Refresh()
	back.from.DelayInput()
	m.panel = back.from
}

// needsList returns the list of needs if it is open, or nil.
func (m *model) needsList() *needs.Panel {
	list, _ := m.panel.(*needs.Panel)
	return list
}

// greeting reports whether the list is open without the person having taken it up.
func (m *model) greeting() bool { return m.needsList() != nil && m.needsList().Greeting() }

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
	// A reviewer cannot answer a routine question in its pane.
	if gates := m.World().Gates; len(gates) > 0 && m.may(rpc.Reviewer) && !m.may(rpc.Owner) {
		m.goToGate(gates[0].ID)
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

func (m *model) goToGate(id string) { m.gates.OpenAt(id, time.Now()) }
