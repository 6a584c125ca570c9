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
	habitsScope = "habits"
	memoryScope = "new-agent"
)

// habits are the choices that belong to no one project.
type habits struct {
	All bool `json:"all,omitempty"`
	// Sidebar is unset until the person chooses; the width then decides.
	Sidebar *bool `json:"sidebar,omitempty"`
}

// restore takes up what an earlier terminal left on a machine. What cannot be read
// starts afresh. Each keeps its own projects' arrangements, and home the rest.
func (m *model) restore(mc *machines.Machine) {
	m.memories[mc] = &newagent.Memory{}
	for _, stored := range mc.Conn().Attached.Arrangements {
		switch stored.Scope {
		case habitsScope:
			if mc == m.machines.Home() {
				_ = json.Unmarshal(stored.Layout, &m.habits)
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
	// The arrangement of all projects had no place for this machine's agents until now.
	// The focus stays, since the person may be typing.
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
	// A phone must not put its copy of the layout over what a desk has saved since.
	if !m.narrow() {
		saveAs(mc, scope, m.layout())
	}
	saveAs(m.machines.Home(), habitsScope, m.habits)
}

func saveAs[T *layout.Arrangement | habits | newagent.Memory](mc *machines.Machine, scope string, value T) {
	if data, err := json.Marshal(value); err == nil {
		mc.Store(scope, data)
	}
}
