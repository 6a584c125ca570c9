package tui

import (
	"cmp"
	"encoding/json"

	"conduit/tui/layout"
	"conduit/tui/machines"
	"conduit/tui/panel"
	"conduit/tui/panel/newagent"
)

// These are stored beside the arrangements, which are named by project ID.
const (
	preferencesScope = "habits"
	memoryScope      = "new-agent"
)

// preferences are the choices that belong to no one project.
type preferences struct {
	All bool `json:"all,omitempty"`
	// Sidebar is unset until the person chooses; the width then decides.
	Sidebar *bool `json:"sidebar,omitempty"`
}

// loadSaved loads what earlier terminals stored on a machine, ignoring what does not
// parse. Each machine stores its own projects' arrangements, and home stores the rest.
func (m *model) loadSaved(mc *machines.Machine) {
	m.memories[mc] = &newagent.Memory{}
	for _, stored := range mc.Conn().Attached.Arrangements {
		switch stored.Scope {
		case preferencesScope:
			if mc == m.machines.Home() {
				_ = json.Unmarshal(stored.Layout, &m.preferences)
			}
		case memoryScope:
			_ = json.Unmarshal(stored.Layout, m.memories[mc])
		default:
			a := new(layout.Arrangement)
			if err := json.Unmarshal(stored.Layout, a); err == nil {
				m.arrangements[mc.Prefix(stored.Scope)] = a
			}
		}
	}
	// Reload the arrangement of all projects, which dropped this machine's agents while it
	// was not connected. The focus stays, since the person may be typing.
	shown := m.arrangements[panel.AllProjects]
	var stored layout.Arrangement
	err := json.Unmarshal(m.machines.Home().Stored(panel.AllProjects), &stored)
	if shown != nil && err == nil {
		stored.Focus = cmp.Or(shown.Focus, stored.Focus)
		*shown = stored
	}
}

// save stores what the person has changed. It is not called for changes that
// the server caused, or an idle terminal would overwrite a busy one.
func (m *model) save() {
	if m.options.ReadOnly || m.drag != nil {
		return
	}
	mc, scope := m.machines.Locate(m.scope)
	// A narrow terminal cannot change the layout, and must not overwrite a wide terminal's.
	if !m.narrow() {
		saveAs(mc, scope, m.layout())
	}
	saveAs(m.machines.Home(), preferencesScope, m.preferences)
}

func saveAs[T *layout.Arrangement | preferences | newagent.Memory](mc *machines.Machine, scope string, value T) {
	if data, err := json.Marshal(value); err == nil {
		mc.Store(scope, data)
	}
}
