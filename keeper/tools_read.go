package keeper

import (
	"cmp"
	"context"
	"fmt"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/textfmt"
)

// Limits on what a tool tells a model, in bytes and in entries.
const (
	maxField    = 400
	maxScreen   = 6 << 10
	maxDocument = 32 << 10
	maxActivity = 15
)

type (
	projectRef struct {
		Project string `json:"project,omitempty" jsonschema:"the project's name; needed only if there are several"`
	}
	projectFilter struct {
		Project string `json:"project,omitempty" jsonschema:"only this project; by default all"`
	}
	agentRef struct {
		Agent   string `json:"agent" jsonschema:"the agent's name, or project/name"`
		Project string `json:"project,omitempty" jsonschema:"its project, if several have an agent of that name"`
	}
	pageRef struct {
		projectRef
		Page string `json:"page,omitempty" jsonschema:"leave out to list the pages"`
	}
	fileRef struct {
		projectRef
		Path string `json:"path,omitempty" jsonschema:"leave out to list the files"`
	}
)

func (d ToolContext) listProjects(ctx context.Context, _ struct{}) (string, error) {
	return section("Projects", d.projects(), func(p api.Project) string {
		return fmt.Sprintf("%s, in %q: %s, %s", p.Name, p.Dir,
			textfmt.Count(len(d.agentsIn(p)), "agent"), textfmt.Count(len(d.gatesIn(p)), "open decision"))
	}) + d.hostSections(ctx), nil
}

func (d ToolContext) listAgents(ctx context.Context, in projectFilter) (string, error) {
	projects, err := d.projectOrAll(in.Project)
	if err != nil {
		return d.onHosts(ctx, err)
	}
	var agents []api.Agent
	for _, p := range projects {
		agents = append(agents, d.agentsIn(p)...)
	}
	if in.Project == "" {
		return d.agentSection(ctx, agents) + d.hostSections(ctx), nil
	}
	return d.agentSection(ctx, agents), nil
}

func (d ToolContext) agentStatus(ctx context.Context, in agentRef) (string, error) {
	a, err := d.agent(in)
	if err != nil {
		return d.onHosts(ctx, err)
	}
	log, err := d.Live.Activity(ctx, a.ProjectID, api.ActivityQuery{Agent: a.Name, Limit: maxActivity})
	var screen string
	switch a.Guard {
	case api.GuardNone:
		screen = "It is the person's own shell, so its screen is not shown."
	case api.GuardHook:
		screen = "read_turn shows what it has run and changed."
	default:
		screen = "Its screen:\n" + quote(screenText(d.Live.Screen(a.ID)))
	}
	return fmt.Sprintf("%s\nIts directory: %q\n", d.agentSummary(ctx, a), a.Dir) +
		section("Open decisions", filter(d.Live.Gates(), func(g api.Gate) bool { return g.AgentID == a.ID }), gateLine) +
		section("Recent activity", log.Events, activityLine) + screen, err
}

func (d ToolContext) projectOverview(ctx context.Context, in projectRef) (string, error) {
	p, err := d.project(in.Project)
	if err != nil {
		return d.onHosts(ctx, err)
	}
	log, err := d.Live.Activity(ctx, p.ID, api.ActivityQuery{Limit: maxActivity})
	if err != nil {
		return "", err
	}
	pages, err := d.Live.ReadWiki(p.ID, "")
	return fmt.Sprintf("Project %s, in %q\n", p.Name, p.Dir) +
		d.agentSection(ctx, d.agentsIn(p)) +
		section("Open decisions", d.gatesIn(p), gateLine) +
		section("Recent activity", log.Events, activityLine) +
		"Wiki pages:\n" + quote(llm.Clip(pages, maxScreen)), err
}

func (d ToolContext) readWiki(_ context.Context, in pageRef) (string, error) {
	return d.document(in.Project, in.Page, d.Live.ReadWiki)
}

func (d ToolContext) readShared(_ context.Context, in fileRef) (string, error) {
	return d.document(in.Project, in.Path, d.Live.ReadShared)
}

func (d ToolContext) document(project, name string, read func(projectID, name string) (string, error)) (string, error) {
	p, err := d.project(project)
	if err != nil {
		return "", err
	}
	text, err := read(p.ID, name)
	return cmp.Or(llm.Clip(text, maxDocument), "It is empty."), err
}
