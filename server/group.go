package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/workspace/project"
)

// maxGroupName is how many cells a group's name takes of its prompt. It leaves room for a kind.
const maxGroupName = 14

func (h agentHandlers) startGroup(ctx context.Context, c *caller, g api.NewGroup) ([]api.Agent, error) {
	if len(g.Kinds) < 2 || len(g.Kinds) > api.MaxGroup {
		return nil, fmt.Errorf("from 2 to %d agents can start on one prompt, not %d", api.MaxGroup, len(g.Kinds))
	}
	n := g.NewAgent
	n.Name = "" // no agent gets it as it is, so it may be taken
	request, err := h.worktreeRequest(c, n, g.Kinds)
	if err != nil {
		return nil, err
	}
	request.Name = cmp.Or(g.Name, project.NameFromText(g.Prompt, maxGroupName), project.NameFromText(g.Branch, maxGroupName), "try")
	if err := project.CheckName(request.Name, func(string) bool { return false }); err != nil {
		return nil, err
	}
	var suffixes []string
	for _, kind := range g.Kinds {
		suffixes = append(suffixes, "-"+kind)
	}
	made, err := h.worktrees.manager(envFor(c, n)).CreateEach(ctx, request, suffixes)
	if err != nil {
		return nil, err
	}
	n.Project = request.Project.ID
	n.Group = request.Name + "-" + strings.ToLower(rand.Text()[:5])
	return h.startIn(ctx, c, n, g.Kinds, made)
}

// keep removes none of the others unless it can remove them all.
func (h agentHandlers) keep(ctx context.Context, c *caller, name string) ([]api.RemovalReport, error) {
	kept, err := c.findAgent(name)
	if err != nil {
		return nil, err
	}
	group := kept.Info().Group
	others := slices.DeleteFunc(slices.Clone(h.fleet.All()), func(a *agent.Agent) bool { return a == kept || a.Info().Group != group })
	if group == "" || len(others) == 0 {
		return nil, api.NoGroupError(kept.Info().Name)
	}
	for _, other := range others {
		if err := h.checkDiscardable(ctx, c, other); err != nil {
			return nil, fmt.Errorf("nothing was removed: %w", err)
		}
	}
	ctx = context.WithoutCancel(ctx) // the caller may be in one of their panes
	var reports []api.RemovalReport
	for _, other := range others {
		report, err := h.discard(ctx, c, other)
		if err != nil {
			return nil, fmt.Errorf("%s was not removed, and `conduit undo --list` shows any that were: %w", other.Info().Name, err)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (h agentHandlers) checkDiscardable(ctx context.Context, c *caller, a *agent.Agent) error {
	manager := h.worktrees.manager(c.hello.Env)
	tree, err := manager.At(a.Info().Dir)
	if tree == nil {
		return err
	}
	if err := h.worktrees.checkNoOtherRuns(a, *tree); err != nil {
		return err
	}
	_, err = manager.CheckRemoval(ctx, *tree, true)
	return err
}

// discard removes an agent with its worktree, which the person may have deleted already.
func (h agentHandlers) discard(ctx context.Context, c *caller, a *agent.Agent) (api.RemovalReport, error) {
	tree, err := h.worktrees.manager(c.hello.Env).At(a.Info().Dir)
	switch {
	case err != nil:
		return api.RemovalReport{}, err
	case tree == nil:
		return api.RemovalReport{}, h.fleet.Remove(ctx, a)
	}
	return h.worktrees.removeWorktree(ctx, c, api.WorktreeRemoval{Worktree: a.Info().ID, Discard: true})
}
