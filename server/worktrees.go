package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
	"conduit/workspace/history"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// worktreeHandlers make, compare and remove agents' worktrees.
type worktreeHandlers struct {
	paths      store.Paths
	projects   *project.List
	fleet      *agent.Fleet
	history    *history.History
	operations *fileOperations
}

func (h worktreeHandlers) register(r *router) {
	route(r, api.PreviewRemoval, toRead, h.previewRemoval)
	route(r, api.ListWorktrees, toRead, asFileOperation(h.operations, h.list))
	route(r, api.RemoveWorktree, toManage, asFileOperation(h.operations, h.removeWorktree))
	route(r, api.RemoveAgent, toManage, asFileOperation(h.operations, h.removeAgent))
}

// manager runs git and set-up commands with a caller's environment.
func (h worktreeHandlers) manager(env api.Env) worktree.Manager {
	return worktree.Manager{Paths: h.paths, Env: env, Agents: worktreeAgents{h.fleet}, Projects: h.projects, History: h.history}
}

// worktreeAgents implements worktree.Agents.
type worktreeAgents struct{ fleet *agent.Fleet }

func (w worktreeAgents) AnyIn(t worktree.Tree) bool { return len(agentsIn(w.fleet, t.Dir)) > 0 }

func (w worktreeAgents) ForgetIn(ctx context.Context, t worktree.Tree) (err error) {
	for _, a := range agentsIn(w.fleet, t.Dir) {
		err = errors.Join(err, w.fleet.Remove(ctx, a))
	}
	return err
}

// agentsIn returns those that were started in a checkout, oldest first.
func agentsIn(fleet *agent.Fleet, checkout string) []*agent.Agent {
	tree := worktree.Tree{Dir: checkout}
	return slices.DeleteFunc(slices.Clone(fleet.All()), func(a *agent.Agent) bool { return !tree.Contains(a.Info().Dir) })
}

// find also returns the worktree's agent: the one named, or else its
// first, or nil.
func (h worktreeHandlers) find(c *caller, name string) (worktree.Tree, *agent.Agent, error) {
	trees, err := h.manager(c.hello.Env).All()
	if err != nil {
		return worktree.Tree{}, nil, err
	}
	a, noAgent := c.findAgent(name)
	home, _ := c.project()
	repo := cmp.Or(home.Dir, project.Root(c.hello.Dir)) // its project may be forgotten
	i := slices.IndexFunc(trees, func(t worktree.Tree) bool {
		if noAgent == nil {
			return t.Contains(a.Info().Dir)
		}
		return t.Dir == c.resolve(name) || t.Branch == name && t.Repo == repo
	})
	switch {
	case i < 0 && noAgent != nil:
		return worktree.Tree{}, nil, fmt.Errorf("%w, and no worktree here has that branch or directory; see `conduit worktree ls`", noAgent)
	case i < 0:
		return worktree.Tree{}, nil, fmt.Errorf("%s has no worktree of its own; an agent gets one from `conduit new --worktree`", a.Info().Name)
	}
	if inside := agentsIn(h.fleet, trees[i].Dir); a == nil && len(inside) > 0 {
		a = inside[0]
	}
	return trees[i], a, nil
}

func (h worktreeHandlers) describe(ctx context.Context, t worktree.Tree) api.Worktree {
	home, _ := h.projects.At(t.Repo)
	w := api.Worktree{Dir: t.Dir, Branch: t.Branch, Target: t.Target, Project: home.Name, Agents: []string{}}
	for _, a := range agentsIn(h.fleet, t.Dir) {
		w.Agents = append(w.Agents, a.Info().Name)
	}
	work, err := t.Work(ctx)
	w.Work = work
	if err != nil {
		w.Error = err.Error()
	}
	return w
}

func (h worktreeHandlers) list(ctx context.Context, c *caller, _ rpc.None) ([]api.Worktree, error) {
	trees, err := h.manager(c.hello.Env).All()
	if err != nil {
		return nil, err
	}
	var all []api.Worktree
	for _, t := range trees {
		all = append(all, h.describe(ctx, t))
	}
	return inScope(c, all, func(w api.Worktree) string { return w.Project })
}
