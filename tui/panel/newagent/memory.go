package newagent

import (
	"maps"
	"slices"

	"conduit/internal/api"
)

// maxRemembered is the longest prompt or argument line that is stored, in bytes.
const maxRemembered = 4 << 10

// Memory is what the dialog keeps from one start to the next.
type Memory struct {
	Kind    string `json:"kind,omitempty"`
	Project string `json:"project,omitempty"`
	// Args are by kind, as they were typed.
	Args map[string]string `json:"args,omitempty"`
	// Defaults are by project ID.
	Defaults map[string]ProjectDefaults `json:"habits,omitempty"`
}

// ProjectDefaults is how the last agent of a project was started.
type ProjectDefaults struct {
	NoWorktree  bool            `json:"no_worktree,omitempty"`
	Permissions api.Permissions `json:"permissions,omitempty"`
	Base        string          `json:"base,omitempty"`
	// Prompt is offered and never filled in, so that Enter alone repeats no task.
	Prompt string `json:"prompt,omitempty"`
}

func (m *Memory) remember(g api.NewGroup, args string, defaults ProjectDefaults, projects []api.Project) {
	m.Kind = g.Kinds[0]
	m.Project = g.Project
	if m.Args == nil {
		m.Args = map[string]string{}
	}
	if m.Defaults == nil {
		m.Defaults = map[string]ProjectDefaults{}
	}
	if len(g.Kinds) == 1 && len(args) <= maxRemembered {
		m.Args[m.Kind] = args
	}
	m.Defaults[g.Project] = defaults
	maps.DeleteFunc(m.Defaults, func(id string, _ ProjectDefaults) bool { return id == "" || indexOf(projects, id) < 0 })
}

func indexOf(projects []api.Project, id string) int {
	return slices.IndexFunc(projects, func(p api.Project) bool { return p.ID == id })
}
