package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/machines"
	"conduit/tui/panel"
)

// Locate implements panel.Hub.
func (m *model) Locate(id string) (*client.Conn, string) {
	mc, own := m.machines.Locate(id)
	return mc.Conn(), own
}

// Machines implements panel.Hub.
func (m *model) Machines() []panel.Machine {
	var all []panel.Machine
	for _, mc := range m.machines.All() {
		all = append(all, panel.Machine{Host: site{m, mc}, Name: mc.Name(), Up: mc.Up(), Fault: mc.Failure(), Mark: mc.Prefix})
	}
	return all
}

// Visit implements panel.Hub.
func (m *model) Visit(name string) tea.Cmd {
	mc, _ := m.machines.Locate(name + ":")
	if !mc.Up() {
		mc.RetryNow()
		m.Tell("Trying " + name + " now. " + mc.Failure())
		return nil
	}
	return site{m, mc}.browse(api.Project{})
}

// site is the interface as a panel sees it that works on one machine. Such a panel
// knows of no other, so it cannot send one what was meant for another.
type site struct {
	*model
	machine *machines.Machine
}

// site is the machine that the person is working on.
func (m *model) site() site { return site{m, m.current()} }

// World implements panel.Host.
func (s site) World() api.World { return s.machine.World() }

// Server implements panel.Host.
func (s site) Server() *client.Conn { return s.machine.Conn() }

// Qualify implements panel.Host.
func (s site) Qualify(name string) string {
	return textfmt.VisibleLine(draw.Join(":", s.machine.Name(), name))
}

// ShowProject implements panel.Host.
func (s site) ShowProject(id string) { s.model.ShowProject(s.machine.Prefix(id)) }

// Mute implements panel.Host.
func (s site) Mute() string {
	switch {
	case s.options.ReadOnly:
		return "This terminal is read-only."
	case !s.machine.Up():
		return "Not connected: that was not sent."
	}
	return ""
}

// here returns the project that a new agent goes into.
func (s site) here() api.Project {
	id := s.scope
	if id == panel.AllProjects {
		focused, _ := s.agent(s.layout().Focus)
		id = cmp.Or(focused.ProjectID, s.machines.Home().Conn().Attached.ProjectID)
	}
	_, own := s.machines.Locate(id)
	project, _ := panel.FindProject(s.World(), own)
	return project
}
