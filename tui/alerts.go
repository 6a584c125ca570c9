package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/wire"
)

type alerts struct{ gates []wire.Gate }

// see is shown every message before the model handles it.
func (a *alerts) see(*model, tea.Msg) {}

// alert is called after every change.
func (m *model) alert() {
	isNew := func(g wire.Gate) bool {
		return !slices.ContainsFunc(m.alerts.gates, func(old wire.Gate) bool { return old.ID == g.ID })
	}
	if slices.ContainsFunc(m.world.Gates, isNew) {
		m.ring()
	}
	m.alerts.gates = m.world.Gates
}

// ring lets the terminal call a person who is in another window.
func (m *model) ring() { m.console.Write(string(rune(ansi.BEL))) }
