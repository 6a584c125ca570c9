package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"conduit/agent"
	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
)

// startPanes goes on after a pane that cannot start.
func (h agentHandlers) startPanes(ctx context.Context, c *caller, _ rpc.None) ([]api.PaneStart, error) {
	home, err := c.openProject()
	if err != nil {
		return nil, err
	}
	settings, err := project.TrustIn(h.worktrees.paths).Settings(home)
	switch {
	case errors.Is(err, project.ErrUntrusted):
		return nil, fmt.Errorf("%w, so nothing was started; see `conduit project trust`", err)
	case err != nil:
		return nil, err
	case len(settings.Panes) == 0:
		return nil, fmt.Errorf("%s has no panes to start; add a [[pane]] with a name and a command to %s", home.Name, project.FilePath(home, project.SettingsFile))
	}
	var outcomes []api.PaneStart
	for _, pane := range settings.Panes {
		started, err := h.startPane(context.WithoutCancel(ctx), c, home, pane)
		outcome := api.PaneStart{Name: pane.Name, Started: started && err == nil}
		if err != nil {
			outcome.Error = err.Error()
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// startPane resumes a pane that has exited, unless its command has changed since.
func (h agentHandlers) startPane(ctx context.Context, c *caller, home api.Project, pane project.Pane) (started bool, err error) {
	n, err := paneRequest(home, pane)
	if err != nil {
		return false, err
	}
	agents := h.fleet.In(home.ID)
	if i := slices.IndexFunc(agents, func(a *agent.Agent) bool { return a.Info().Name == pane.Name }); i >= 0 {
		old := agents[i]
		switch was := old.Request(); {
		case was.Kind != n.Kind || was.Dir != n.Dir:
			return false, fmt.Errorf("a %s pane in %s has that name; rename or remove it", was.Kind, was.Dir)
		case old.Info().State != api.Exited:
			return false, nil
		case slices.Equal(was.Args, n.Args):
			return true, h.fleet.Restart(ctx, old, c.hello.Env)
		case n.Kind != adapter.Shell && n.Kind != adapter.Exec:
			return false, fmt.Errorf("it has a conversation that was started with other arguments; resume it with `conduit restart %s`, or remove it", pane.Name)
		}
		if err := h.fleet.Remove(ctx, old); err != nil {
			return false, err
		}
	}
	_, err = h.fleet.Start(n, c.principal.label(), c.hello.Env)
	return true, err
}

func paneRequest(home api.Project, pane project.Pane) (api.NewAgent, error) {
	n := api.NewAgent{
		Kind: cmp.Or(pane.Kind, adapter.Shell), Name: pane.Name, Project: home.ID, Args: pane.Args, Prompt: pane.Prompt,
		Dir: filepath.Join(project.MainCheckout(home.Dir), pane.Dir),
	}
	switch {
	case pane.Command == "":
	case n.Kind == adapter.Shell:
		n.Args = []string{"-c", pane.Command}
	case n.Kind == adapter.Exec:
		n.Args = []string{"/bin/sh", "-c", pane.Command}
	default:
		return n, fmt.Errorf("only a shell or an exec pane takes a command; give %s args or a prompt", n.Kind)
	}
	return n, nil
}
