package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/panel"
)

// Locate implements panel.Hub.
func (m *model) Locate(id string) (*client.Conn, string) {
	mc, own := m.locate(id)
	return mc.conn, own
}

// Machines implements panel.Hub.
func (m *model) Machines() []panel.Machine {
	all := make([]panel.Machine, len(m.machines))
	for i, mc := range m.machines {
		all[i] = panel.Machine{Host: site{m, mc}, Name: mc.Name, Up: mc.up, Fault: mc.fault, Mark: mc.mark}
	}
	return all
}

// Visit implements panel.Hub.
func (m *model) Visit(name string) tea.Cmd {
	mc, _ := m.locate(name + ":")
	if !mc.up {
		mc.Hurry()
		m.Tell("Trying " + name + " now. " + mc.fault)
		return nil
	}
	return site{m, mc}.browse(api.Project{})
}

// site is the interface as a panel sees it that works on one machine. Such a panel
// knows of no other, so it cannot send one what was meant for another.
type site struct {
	*model
	machine *machine
}

// site is the machine that the person is working on.
func (m *model) site() site { return site{m, m.current()} }

// World implements panel.Host.
func (s site) World() api.World { return s.machine.world }

// Server implements panel.Host.
func (s site) Server() *client.Conn { return s.machine.conn }

// Qualify implements panel.Host.
func (s site) Qualify(name string) string {
	return textfmt.VisibleLine(draw.Join(":", s.machine.Name, name))
}

// ShowProject implements panel.Host.
func (s site) ShowProject(id string) { s.model.ShowProject(s.machine.mark(id)) }

// Mute implements panel.Host.
func (s site) Mute() string {
	switch {
	case s.options.ReadOnly:
		return "This terminal is read-only."
	case !s.machine.up:
		return "Not connected: that was not sent."
	}
	return ""
}

// here returns the project that a new agent goes into.
func (s site) here() api.Project {
	id := s.scope
	if id == panel.AllProjects {
		focused, _ := s.agent(s.layout().Focus)
		id = cmp.Or(focused.ProjectID, s.home().conn.Attached.ProjectID)
	}
	_, own := s.locate(id)
	project, _ := findProject(s.World(), own)
	return project
}

func findProject(world api.World, id string) (api.Project, bool) {
	if i := slices.IndexFunc(world.Projects, func(p api.Project) bool { return p.ID == id }); i >= 0 {
		return world.Projects[i], true
	}
	return api.Project{}, false
}
