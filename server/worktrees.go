package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

func worktreeRoutes(mux *rpc.Mux[*session]) {
	route(mux, api.ReadDiff, toRead, (*session).readDiff)
	route(mux, api.ListWorktrees, toRead, asFileOperation((*session).listWorktrees))
	route(mux, api.MergeWorktree, toManage, asFileOperation((*session).mergeWorktree))
	route(mux, api.RemoveWorktree, toManage, asFileOperation((*session).removeWorktree))
	route(mux, api.PreviewRemoval, toRead, (*session).previewRemoval)
	route(mux, api.ListProjectFiles, toDecide, (*session).listProjectFiles)
	route(mux, api.TrustProject, toDecide, (*session).trustProject)
}

func (s *session) worktrees() worktree.Manager { return s.worktreesWith(s.hello.Env) }

func (s *server) worktreesWith(env api.Env) worktree.Manager {
	return worktree.Manager{Paths: s.paths, Env: env, Agents: worktreeAgents{s}, Projects: s.projects}
}

// worktreeAgents implements worktree.Agents.
type worktreeAgents struct{ server *server }

func (w worktreeAgents) AnyIn(t worktree.Tree) bool { return len(w.server.agentsIn(t.Dir)) > 0 }

func (w worktreeAgents) ForgetIn(ctx context.Context, t worktree.Tree) (err error) {
	for _, a := range w.server.agentsIn(t.Dir) {
		err = errors.Join(err, w.server.fleet.Remove(ctx, a))
	}
	return err
}

// startInWorktree makes a checkout only for an agent that can start.
func (s *session) startInWorktree(ctx context.Context, n api.NewAgent) (api.Agent, error) {
	p, err := s.projects.Find(n.Project)
	if err != nil {
		return api.Agent{}, err
	}
	name, err := s.fleet.Check(n, s.hello.Env)
	if err != nil {
		return api.Agent{}, err
	}
	request := worktree.Request{Project: p, Dir: n.Dir, Base: n.Base, Name: name}
	if n.Name == "" {
		request.Taken = func(name string) bool {
			return slices.ContainsFunc(s.fleet.In(p.ID), func(a *agent.Agent) bool { return a.Info().Name == name })
		}
	}
	made, err := s.worktrees().Create(ctx, request)
	if err != nil {
		return api.Agent{}, err
	}
	n.Name, n.Dir = made.Name, made.Start
	a, err := s.fleet.Start(n, s.sender(), s.hello.Env)
	if err != nil {
		return api.Agent{}, errors.Join(err, s.worktrees().Abandon(ctx, made.Tree))
	}
	if err := s.worktrees().Keep(made.Tree); err != nil {
		return api.Agent{}, err
	}
	info := a.Info()
	info.Warning = strings.TrimSpace(strings.Join(append(made.Skipped, info.Warning), "\n"))
	return info, nil
}

// agentsIn returns those that were started in a checkout, oldest first.
func (s *server) agentsIn(checkout string) []*agent.Agent {
	tree := worktree.Tree{Dir: checkout}
	return slices.DeleteFunc(slices.Clone(s.fleet.All()), func(a *agent.Agent) bool { return !tree.Holds(a.Info().Dir) })
}

// findWorktree also returns the worktree's agent: the one named, or else its
// first, or nil.
func (s *session) findWorktree(name string) (worktree.Tree, *agent.Agent, error) {
	trees, err := s.worktrees().All()
	if err != nil {
		return worktree.Tree{}, nil, err
	}
	a, noAgent := s.find(name)
	home, _ := s.here()
	repo := cmp.Or(home.Dir, project.Root(s.hello.Dir)) // its project may be forgotten
	i := slices.IndexFunc(trees, func(t worktree.Tree) bool {
		if noAgent == nil {
			return t.Holds(a.Info().Dir)
		}
		return t.Dir == s.resolve(name) || t.Branch == name && t.Repo == repo
	})
	switch {
	case i < 0 && noAgent != nil:
		return worktree.Tree{}, nil, fmt.Errorf("%w, and no worktree here has that branch or directory; see `conduit worktree ls`", noAgent)
	case i < 0:
		return worktree.Tree{}, nil, fmt.Errorf("%s has no worktree of its own; an agent gets one from `conduit new --worktree`", a.Info().Name)
	}
	if inside := s.agentsIn(trees[i].Dir); a == nil && len(inside) > 0 {
		a = inside[0]
	}
	return trees[i], a, nil
}

func (s *session) describe(ctx context.Context, t worktree.Tree) api.Worktree {
	home, _ := s.projects.At(t.Repo)
	w := api.Worktree{Dir: t.Dir, Branch: t.Branch, Target: t.Target, Project: home.Name, Agents: []string{}}
	for _, a := range s.agentsIn(t.Dir) {
		w.Agents = append(w.Agents, a.Info().Name)
	}
	var err error
	if w.Work, err = t.Work(ctx); err != nil {
		w.Fault = err.Error()
	}
	return w
}

func (s *session) listWorktrees(ctx context.Context, _ rpc.None) ([]api.Worktree, error) {
	trees, err := s.worktrees().All()
	if err != nil {
		return nil, err
	}
	var all []api.Worktree
	for _, t := range trees {
		all = append(all, s.describe(ctx, t))
	}
	return inScope(s, all, func(w api.Worktree) string { return w.Project })
}

func (s *session) readDiff(ctx context.Context, name string) (api.Diff, error) {
	return withAgent(s, name, func(a *agent.Agent) (api.Diff, error) {
		info := a.Info()
		tree, err := s.worktrees().At(info.Dir)
		if err != nil {
			return api.Diff{}, err
		}
		var described *api.Worktree
		if tree != nil {
			info.Base, described = tree.Fork(ctx), new(s.describe(ctx, *tree))
		}
		diff, err := worktree.Diff(ctx, info.Dir, info.Base)
		if err != nil {
			return api.Diff{}, err
		}
		diff.Worktree, diff.SharedWith = described, []string{}
		for _, other := range s.agentsIn(diff.Dir) {
			// It may be in another checkout that is nested in this one.
			if top, _ := (git.Repo{Dir: other.Info().Dir}).Top(ctx); other != a && top == diff.Dir {
				diff.SharedWith = append(diff.SharedWith, other.Info().Name)
			}
		}
		return diff, nil
	})
}

func (s *session) mergeWorktree(ctx context.Context, m api.Merge) (api.Merged, error) {
	tree, a, err := s.findWorktree(m.Worktree)
	if err != nil {
		return api.Merged{}, err
	}
	merged, err := s.worktrees().Merge(ctx, tree, m)
	conflict, conflicted := errors.AsType[*worktree.Conflict](err)
	if !conflicted {
		return merged, err
	}
	if a != nil && a.Info().Kind != agent.Shell && a.Info().State != api.Exited {
		if _, unsent := a.Post(agent.Letter{From: s.sender(), Text: conflict.Request()}); unsent == nil {
			return merged, fmt.Errorf("%w; %s has been asked to resolve that", err, a.Info().Name)
		}
	}
	return merged, fmt.Errorf("%w; no agent there can be asked, so merge %s in %s yourself, or restart the agent and merge again", err, conflict.Into, tree.Dir)
}
