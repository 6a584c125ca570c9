package newagent

import (
	"maps"
	"slices"

	"conduit/internal/api"
)

// longestRemembered keeps a pasted book out of what is stored, in bytes.
const longestRemembered = 4 << 10

// Memory is what the dialog keeps from one start to the next.
type Memory struct {
	Kind    string `json:"kind,omitempty"`
	Project string `json:"project,omitempty"`
	// Args are by kind, as they were typed.
	Args map[string]string `json:"args,omitempty"`
	// Habits are by project ID.
	Habits map[string]Habit `json:"habits,omitempty"`
}

// Habit is how the last agent of a project was started.
type Habit struct {
	Worktree bool   `json:"worktree,omitempty"`
	Base     string `json:"base,omitempty"`
	// Prompt is offered and never filled in, so that Enter alone repeats no task.
	Prompt string `json:"prompt,omitempty"`
}

func (m *Memory) note(n api.NewAgent, args string, projects []api.Project) {
	m.Kind = n.Kind
	m.Project = n.Project
	if m.Args == nil {
		m.Args = map[string]string{}
	}
	if m.Habits == nil {
		m.Habits = map[string]Habit{}
	}
	if len(args) <= longestRemembered {
		m.Args[n.Kind] = args
	}
	habit := m.Habits[n.Project]
	habit.Worktree = n.Worktree
	if n.Worktree {
		habit.Base = n.Base
	}
	if n.Prompt != "" && len(n.Prompt) <= longestRemembered {
		habit.Prompt = n.Prompt
	}
	m.Habits[n.Project] = habit
	maps.DeleteFunc(m.Habits, func(id string, _ Habit) bool { return indexOf(projects, id) < 0 })
}

func indexOf(projects []api.Project, id string) int {
	return slices.IndexFunc(projects, func(p api.Project) bool { return p.ID == id })
}
