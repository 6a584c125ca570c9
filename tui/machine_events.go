package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/client"
	"conduit/tui/machines"
	"conduit/tui/panel"
)

// current is the machine that the person is working on.
func (m *model) current() *machines.Machine {
	id := m.scope
	if id == panel.AllProjects {
		id = m.layout().Focus
	}
	mc, _ := m.machines.Locate(id)
	return mc
}

// applyMachineEvent passes an event to the machines, and reacts to what it changed.
func (m *model) applyMachineEvent(event client.Event) tea.Cmd {
	if over, is := event.(client.Ended); is {
		m.serverEnded = true
		m.err = over.Err
		return tea.Quit
	}
	current := m.current()
	change := m.machines.Apply(event)
	switch change.Kind {
	case machines.Ignored:
		return nil
	case machines.FirstConnected, machines.Reconnected:
		if change.Kind == machines.FirstConnected {
			m.loadSaved(change.Machine)
			m.syncLayout()
			m.greet("")
		}
		m.shareColors()
		if change.Machine == current {
			m.notice = notice{}
			change.Notice = ""
		}
	case machines.Disconnected:
		if change.Machine == current {
			m.split = nil
			m.drag = nil
		}
	case machines.Removed:
		if m.notice.text != "" {
			change.Notice = ""
		}
	}
	if change.Notice != "" {
		m.Notify(change.Notice)
	}
	m.gates.Sync(m.World().Gates, time.Now())
	return m.refreshPanel()
}
