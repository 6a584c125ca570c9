package api

import (
	"conduit/internal/rpc"
)

// Methods on projects, which are named by Name or ID.
const (
	ListProjects  rpc.Method[rpc.None, []Project] = "project.list"
	AddProject    rpc.Method[NewProject, Project] = "project.add"
	RenameProject rpc.Method[Rename, rpc.None]    = "project.rename"
	// RemoveProject forgets a project that has no running agent.
	RemoveProject rpc.Method[string, rpc.None] = "project.remove"
)

// Project is a repository with its worktrees, or a plain directory.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Dir  string `json:"dir"`
}

// NewProject asks for the project that holds Dir, by default the caller's.
type NewProject struct {
	Dir  string `json:"dir,omitempty"`
	Name string `json:"name,omitempty"`
}

// Rename gives an agent or a project a new name.
type Rename struct {
	Target string `json:"target"`
	Name   string `json:"name"`
}
