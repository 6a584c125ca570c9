package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/keymap"
	"conduit/tui/panel/flags"
	"conduit/tui/panel/timeline"
)

// showFlag opens the agent's flag. If it has none, the first in view is taken.
func (m *model) showFlag(focused api.Agent) tea.Cmd {
	for _, agent := range slices.Concat([]api.Agent{focused}, m.World().Agents) {
		if agent.Flag.Kind != "" && m.inScope(agent) {
			return m.actOnFlag(agent, flags.EvidenceAction)
		}
	}
	m.Notify("No agent here has a flag.")
	return nil
}

// actOnFlag carries out one of the flags package's actions, on the agent's own machine.
func (m *model) actOnFlag(agent api.Agent, action keymap.Action) (load tea.Cmd) {
	machine, _ := m.machines.Locate(agent.ID)
	host := machineHost{m, machine}
	switch action {
	case flags.EvidenceAction:
		m.Focus(agent.ID)
		m.panel, load = timeline.NewAtEvidence(host, agent)
	case flags.RewindAction:
		m.Focus(agent.ID)
		m.panel, load = timeline.NewAtRewind(host, agent)
	case flags.MessageAction:
		if why := flags.CannotMessageReason(host, agent); why != "" {
			m.Notify(why)
			return nil
		}
		m.Focus(agent.ID)
		m.panel = flags.NewMessageBox(host, agent, agent.Flag.TurnFlag, m.Close)
	case flags.DismissAction:
		return flags.Dismiss(host, agent)
	}
	return load
}
