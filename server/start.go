package server

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/workspace/worktree"
)

func (h agentHandlers) start(ctx context.Context, c *caller, n api.NewAgent) (api.Agent, error) {
	if n.Worktree || n.Branch != "" {
		return asFileOperation(h.worktrees.operations, h.startInWorktree)(ctx, c, n)
	}
	if n.Base != "" {
		return api.Agent{}, errors.New("a base is where a worktree starts; ask for a worktree too, or leave the base out")
	}
	home, dir, err := h.placeOf(c, n)
	if err != nil {
		return api.Agent{}, err
	}
	n.Project = home.ID
	n.Dir = dir
	a, err := h.fleet.Start(n, c.principal.label(), c.hello.Env)
	if err != nil {
		return api.Agent{}, err
	}
	return a.Info(), nil
}

// placeOf works out a new agent's project and directory.
func (h agentHandlers) placeOf(c *caller, n api.NewAgent) (home api.Project, dir string, err error) {
	if n.Dir != "" {
		dir = c.resolve(n.Dir)
	}
	switch named := cmp.Or(n.Project, c.hello.Project); {
	case n.Beside != "":
		neighbour, err := c.findAgent(n.Beside)
		if err != nil {
			return home, "", err
		}
		home, err = h.projects.Find(neighbour.Info().ProjectID)
		return home, cmp.Or(dir, neighbour.WorkingDir()), err
	case named != "":
		home, err = h.projects.Find(named)
		return home, cmp.Or(dir, c.dirIn(home)), err
	}
	dir = cmp.Or(dir, c.hello.Dir)
	home, err = h.projects.Open(dir, "")
	return home, dir, err
}

func (h agentHandlers) startInWorktree(ctx context.Context, c *caller, n api.NewAgent) (api.Agent, error) {
	request, err := h.worktreeRequest(c, n, []string{n.Kind})
	if err != nil {
		return api.Agent{}, err
	}
	request.Name = cmp.Or(n.Name, agent.DefaultName(n))
	if n.Name != "" {
		request.Taken = nil // it gets this name or none
	}
	made, err := h.worktrees.manager(envFor(c, n)).Create(ctx, request)
	if err != nil {
		return api.Agent{}, err
	}
	n.Project = request.Project.ID
	started, err := h.startIn(ctx, c, n, []string{n.Kind}, []worktree.Created{made})
	if err != nil {
		return api.Agent{}, err
	}
	return started[0], nil
}

// worktreeRequest fails unless an agent of each kind can start, so that no checkout is
// made in vain. The request has no name yet.
func (h agentHandlers) worktreeRequest(c *caller, n api.NewAgent, kinds []string) (worktree.Request, error) {
	home, dir, err := h.placeOf(c, n)
	if err != nil {
		return worktree.Request{}, err
	}
	n.Project = home.ID
	n.Dir = dir
	for _, kind := range kinds {
		n.Kind = kind
		if err := h.fleet.Check(n, envFor(c, n)); err != nil {
			return worktree.Request{}, err
		}
	}
	return worktree.Request{Project: home, Dir: dir, Base: n.Base, Branch: n.Branch, Taken: h.fleet.NameTaken(home.ID), Sent: n.Sent}, nil
}

// startIn starts an agent of each kind in the new worktree with that index. If one fails,
// no agent and no worktree is left.
func (h agentHandlers) startIn(ctx context.Context, c *caller, n api.NewAgent, kinds []string, made []worktree.Created) ([]api.Agent, error) {
	manager := h.worktrees.manager(c.hello.Env)
	var all []api.NewAgent
	for i, one := range made {
		n.Kind = kinds[i]
		n.Name = one.Name
		n.Dir = one.Start
		all = append(all, n)
	}
	started, err := h.fleet.StartAll(all, c.principal.label(), envFor(c, n))
	if err != nil {
		return nil, errors.Join(err, manager.AbandonEach(ctx, made))
	}
	var infos []api.Agent
	for i, a := range started {
		err = errors.Join(err, manager.Keep(made[i].Tree))
		info := a.Info()
		info.Warning = strings.TrimSpace(strings.Join(append(made[i].Skipped, info.Warning), "\n"))
		infos = append(infos, info)
	}
	return infos, err
}

// envFor is the caller's environment, with any variables that were sent for the agent.
func envFor(c *caller, n api.NewAgent) api.Env {
	env := api.Env(c.hello.Env)
	for _, entry := range n.Env {
		name, value, _ := strings.Cut(entry, "=")
		env = env.With(name, value)
	}
	return env
}
