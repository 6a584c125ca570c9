package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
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
		all = append(all, panel.Machine{Host: machineHost{m, mc}, Name: mc.Name(), Up: mc.Up(), Failure: mc.Failure(), Prefix: mc.Prefix})
	}
	return all
}

// OpenMachine implements panel.Hub.
func (m *model) OpenMachine(name string) tea.Cmd {
	mc, _ := m.machines.Locate(name + ":")
	if !mc.Up() {
		mc.RetryNow()
		m.Notify("Trying " + name + " now. " + mc.Failure())
		return nil
	}
	return machineHost{m, mc}.browse(api.Project{})
}

// machineHost is the panel.Host of a panel that works on one machine. It exposes only that
// machine's world and connection, so the panel cannot call the wrong server.
type machineHost struct {
	*model
	machine *machines.Machine
}

// currentHost returns the host for the machine that the person is working on.
func (m *model) currentHost() machineHost { return machineHost{m, m.current()} }

// World implements panel.Host.
func (s machineHost) World() api.World { return s.machine.World() }

// Server implements panel.Host.
func (s machineHost) Server() *client.Conn { return s.machine.Conn() }

// Qualify implements panel.Host.
func (s machineHost) Qualify(name string) string {
	return textfmt.VisibleLine(draw.Join(":", s.machine.Name(), name))
}

// ShowProject implements panel.Host.
func (s machineHost) ShowProject(id string) { s.model.ShowProject(s.machine.Prefix(id)) }

// Refusal implements panel.Host.
func (s machineHost) Refusal(needs rpc.Role) string {
	switch {
	case s.options.ReadOnly:
		return "This terminal is read-only."
	case !s.machine.Person().Has(needs):
		return roleLimits[s.machine.Person().Rights()]
	case !s.machine.Up():
		return "Not connected: that was not sent."
	}
	return ""
}

var roleLimits = map[rpc.Role]string{
	rpc.Viewer:   "You are a viewer: you can only watch.",
	rpc.Reviewer: "You are a reviewer: you can decide and chat, but that takes an owner.",
}

// ReadOnlyReason implements panel.Host.
func (s machineHost) ReadOnlyReason() string { return s.Refusal(rpc.Owner) }

// Remote implements panel.Host.
func (s machineHost) Remote() bool { return s.machine.Name() != "" || s.options.Name != "" }

// currentProject returns the project that a new agent goes into.
func (s machineHost) currentProject() api.Project {
	id := s.scope
	if id == panel.AllProjects {
		focused, _ := s.agent(s.layout().Focus)
		id = cmp.Or(focused.ProjectID, s.machines.Home().Conn().Attached.ProjectID)
	}
	_, own := s.machines.Locate(id)
	project, _ := panel.FindProject(s.World(), own)
	return project
}
