package tui

import (
	"cmp"
	"encoding/json"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/layout"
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
func (m *model) restore(mc *machine, left []api.Arrangement) {
	mc.saved = map[string]string{}
	for _, stored := range left {
		switch stored.Scope {
		case habitsScope:
			if mc == m.home() {
				_ = json.Unmarshal(stored.Layout, &m.habits)
			}
		case memoryScope:
			_ = json.Unmarshal(stored.Layout, &mc.memory)
		default:
			if a := new(layout.Arrangement); json.Unmarshal(stored.Layout, a) == nil {
				m.arrangements[mc.mark(stored.Scope)] = a
			}
		}
		mc.saved[stored.Scope] = string(stored.Layout)
	}
	// The arrangement of all projects had no place for this machine's agents until now.
	// The focus stays, since the person may be typing.
	if a, now := new(layout.Arrangement), m.arrangements[panel.AllProjects]; now != nil && json.Unmarshal([]byte(m.home().saved[panel.AllProjects]), a) == nil {
		a.Focus = cmp.Or(now.Focus, a.Focus)
		*now = *a
	}
}

// save stores what the person has changed. It is not called for changes that
// the server caused, or an idle terminal would overwrite a busy one.
func (m *model) save() {
	if m.options.ReadOnly || m.drag != nil {
		return
	}
	mc, scope := m.locate(m.scope)
	// A phone must not put its copy of the layout over what a desk has saved since.
	if !m.narrow() {
		saveAs(mc, scope, m.layout())
	}
	saveAs(m.home(), habitsScope, m.habits)
}

func saveAs[T *layout.Arrangement | habits | newagent.Memory](mc *machine, scope string, value T) {
	if data, err := json.Marshal(value); err == nil && mc.up && string(data) != mc.saved[scope] {
		mc.saved[scope] = string(data)
		client.Notify(mc.conn, api.Arrange, api.Arrangement{Scope: scope, Layout: data})
	}
}
