package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

func (s *session) find(name string) (*agent.Agent, error) {
	home, known := s.here()
	a, err := s.fleet.Find(name, home.ID, s.underAgent())
	if err == nil && s.hello.Project != "" && (!known || a.Info().ProjectID != home.ID) {
		return nil, fmt.Errorf("the project %q has no agent named %q", s.hello.Project, name)
	}
	if err == nil && s.underAgent() {
		_, err = s.teamOf(a.Info().ProjectID)
	}
	return a, err
}

// withAgent runs a handler's body on the agent that the caller named.
func withAgent[R any](s *session, name string, use func(*agent.Agent) (R, error)) (result R, err error) {
	a, err := s.find(name)
	if err != nil {
		return result, err
	}
	return use(a)
}

// onAgent is withAgent for a body that has no result.
func (s *session) onAgent(name string, act func(*agent.Agent) error) (rpc.None, error) {
	return withAgent(s, name, func(a *agent.Agent) (rpc.None, error) { return rpc.None{}, act(a) })
}

func (s *session) listAgents(context.Context, rpc.None) ([]api.Agent, error) {
	return inScope(s, s.fleet.List(), func(a api.Agent) string { return a.Project })
}

func (s *session) listKinds(context.Context, rpc.None) ([]api.Kind, error) {
	return s.fleet.Kinds(s.hello.Env)
}

func (s *session) startAgent(ctx context.Context, n api.NewAgent) (api.Agent, error) {
	if n.Base != "" && !n.Worktree {
		return api.Agent{}, errors.New("a base is where a worktree starts; ask for a worktree too, or leave the base out")
	}
	project, dir, err := s.placeOf(n)
	if err != nil {
		return api.Agent{}, err
	}
	n.Project, n.Dir = project.ID, dir
	if n.Worktree {
		return asFileOperation((*session).startInWorktree)(s, ctx, n)
	}
	a, err := s.fleet.Start(n, s.sender(), s.hello.Env)
	if err != nil {
		return api.Agent{}, err
	}
	return a.Info(), nil
}

// placeOf works out a new agent's project and directory.
func (s *session) placeOf(n api.NewAgent) (project api.Project, dir string, err error) {
	if n.Dir != "" {
		dir = s.resolve(n.Dir)
	}
	switch named := cmp.Or(n.Project, s.hello.Project); {
	case n.Beside != "":
		neighbour, err := s.find(n.Beside)
		if err != nil {
			return project, "", err
		}
		project, err = s.projects.Find(neighbour.Info().ProjectID)
		return project, cmp.Or(dir, neighbour.WorkingDir()), err
	case named != "":
		project, err = s.projects.Find(named)
		if standing, _ := s.projects.At(s.hello.Dir); standing.ID == project.ID {
			dir = cmp.Or(dir, s.hello.Dir)
		}
		return project, cmp.Or(dir, project.Dir), err
	}
	dir = cmp.Or(dir, s.hello.Dir)
	project, err = s.projects.Open(dir, "")
	return project, dir, err
}

func (s *session) renameAgent(_ context.Context, r api.Rename) (rpc.None, error) {
	return s.onAgent(r.Target, func(a *agent.Agent) error { return s.fleet.Rename(a, r.Name) })
}

func (s *session) setTask(_ context.Context, t api.Task) (rpc.None, error) {
	return s.onAgent(t.Agent, func(a *agent.Agent) error {
		a.SetTask(t.Text)
		return nil
	})
}

func (s *session) stopAgent(ctx context.Context, name string) (rpc.None, error) {
	return s.onAgent(name, func(a *agent.Agent) error { return a.Stop(ctx) })
}

func (s *session) restartAgent(ctx context.Context, name string) (api.Agent, error) {
	return withAgent(s, name, func(a *agent.Agent) (api.Agent, error) {
		err := a.Restart(context.WithoutCancel(ctx), s.hello.Env) // the caller may be in that pane
		return a.Info(), err
	})
}

func (s *session) deliverNow(_ context.Context, name string) (rpc.None, error) {
	return s.onAgent(name, func(a *agent.Agent) error {
		a.DeliverNow()
		return nil
	})
}

func (s *session) typeKeys(_ context.Context, keys api.Keys) (rpc.None, error) {
	return s.onAgent(keys.Agent, func(a *agent.Agent) error { return a.TypeKeys(keys, agent.Typist(!s.inside)) })
}

func (s *session) capture(_ context.Context, e api.Excerpt) ([]string, error) {
	return withAgent(s, e.Agent, func(a *agent.Agent) ([]string, error) { return a.Text(e.History), nil })
}

func (s *session) scrollback(_ context.Context, name string) ([]api.HistoryRow, error) {
	return withAgent(s, name, func(a *agent.Agent) ([]api.HistoryRow, error) { return a.Scrollback(), nil })
}

func (s *session) waitAgent(ctx context.Context, w api.Wait) (api.Agent, error) {
	return withAgent(s, w.Agent, func(a *agent.Agent) (api.Agent, error) { return a.Wait(ctx, w.States) })
}
