package keeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/evidence"
)

// Live is the state of every project. It can only be read.
type Live interface {
	Projects() []api.Project
	Agents() []api.Agent
	Gates() []api.Gate
	Screen(agentID string) []string
	// ReadTurns returns up to count turns from the number first on, or with first 0 the latest
	// count, oldest first. They hold nothing of ignored files' contents.
	ReadTurns(ctx context.Context, agentID string, first, count int) ([]evidence.Turn, error)
	Activity(ctx context.Context, projectID string, q api.ActivityQuery) (api.ActivityLog, error)
	ReadWiki(projectID, page string) (string, error)
	ReadShared(projectID, path string) (string, error)
}

// ToolContext is the context of one caller's tool calls: what they can read, and who proposes.
type ToolContext struct {
	Live Live
	// Hosts may be nil.
	Hosts HostsFunc
	// Propose puts a proposal to the person, and returns its gate's ID.
	Propose func(gate.Proposal) (id string, err error)
	// By is the kind of caller, and Label its name on its proposals and their messages.
	By    gate.Proposer
	Label string
	// Home is the ID of the caller's current project, if any.
	Home string
	// Confined hides every project but Home, even from errors.
	Confined bool
	// followProposal is set only for an MCP client.
	followProposal func(ctx context.Context, id string, wait time.Duration) (string, error)
}

func (d ToolContext) projects() []api.Project {
	return filter(d.Live.Projects(), func(p api.Project) bool { return !d.Confined || p.ID == d.Home })
}

func (d ToolContext) agents() []api.Agent {
	return filter(d.Live.Agents(), func(a api.Agent) bool { return !d.Confined || a.ProjectID == d.Home })
}

func (d ToolContext) agentsIn(p api.Project) []api.Agent {
	return filter(d.agents(), func(a api.Agent) bool { return a.ProjectID == p.ID })
}

func (d ToolContext) gatesIn(p api.Project) []api.Gate {
	return filter(d.Live.Gates(), func(g api.Gate) bool { return g.Project == p.Name })
}

// project finds one by name or ID. With neither it is Home, or the only one.
func (d ToolContext) project(name string) (api.Project, error) {
	projects := d.projects()
	var names []string
	for _, p := range projects {
		if p.Name == name || p.ID == cmp.Or(name, d.Home) || name == "" && len(projects) == 1 {
			return p, nil
		}
		names = append(names, p.Name)
	}
	switch {
	case namesHost(name):
		return api.Project{}, notHereError(name)
	case len(names) == 0:
		return api.Project{}, errors.New("there is no project yet")
	case name == "":
		return api.Project{}, fmt.Errorf("say which project: %s", strings.Join(names, ", "))
	}
	return api.Project{}, fmt.Errorf("no project is named %q (there are: %s)", name, strings.Join(names, ", "))
}

// projectOrAll is the named project, or with no name all of them.
func (d ToolContext) projectOrAll(name string) ([]api.Project, error) {
	if name == "" {
		return d.projects(), nil
	}
	p, err := d.project(name)
	return []api.Project{p}, err
}

// agent finds one by name, project/name or ID. A name that two projects have is
// refused, not guessed at.
func (d ToolContext) agent(ref agentRef) (api.Agent, error) {
	agents := d.agents()
	name := strings.TrimPrefix(ref.Agent, "@")
	if ref.Project != "" {
		p, err := d.project(ref.Project)
		if err != nil {
			return api.Agent{}, err
		}
		agents = d.agentsIn(p)
	}
	switch found := filter(agents, func(a api.Agent) bool { return name == a.Name || name == fullName(a) || name == a.ID }); len(found) {
	case 0:
		if namesHost(name) {
			return api.Agent{}, notHereError(name)
		}
		return api.Agent{}, fmt.Errorf("no agent is named %q (there are: %s)", name, cmp.Or(fullNames(agents), "none"))
	case 1:
		return found[0], nil
	default:
		return api.Agent{}, fmt.Errorf("%q could be any of %s; say which", name, fullNames(found))
	}
}

func fullName(a api.Agent) string { return a.Project + "/" + a.Name }

func fullNames(agents []api.Agent) string {
	var names []string
	for _, a := range agents {
		names = append(names, fullName(a))
	}
	return strings.Join(names, ", ")
}

func filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
