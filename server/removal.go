package server

import (
	"context"
	"fmt"
	"slices"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/workspace/worktree"
)

func (h worktreeHandlers) removeWorktree(ctx context.Context, c *caller, r api.WorktreeRemoval) (api.RemovalReport, error) {
	ctx = context.WithoutCancel(ctx) // the caller may be in its pane
	tree, own, err := h.find(c, r.Worktree)
	if err != nil {
		return api.RemovalReport{}, err
	}
	if err := h.checkNoOtherRuns(own, tree); err != nil {
		return api.RemovalReport{}, err
	}
	if own != nil && own.Info().State != api.Exited {
		// Checked first, so that a refusal leaves the agent running.
		if _, err := h.manager(c.hello.Env).CheckRemoval(ctx, tree, r.Discard); err != nil {
			return api.RemovalReport{}, err
		}
		if err := own.Stop(ctx); err != nil {
			return api.RemovalReport{}, err
		}
	}
	report, err := h.manager(c.hello.Env).Remove(ctx, tree, r.Discard)
	return report, withUndoHint(report, err)
}

func (h worktreeHandlers) checkNoOtherRuns(own *agent.Agent, tree worktree.Tree) error {
	for _, a := range agentsIn(h.fleet, tree.Dir) {
		if info := a.Info(); a != own && info.State != api.Exited {
			return fmt.Errorf("%s also runs in %s; stop it first", info.Name, tree.Dir)
		}
	}
	return nil
}

// withUndoHint names the saved copy in the error of a removal that failed late.
func withUndoHint(report api.RemovalReport, err error) error {
	if err == nil || report.UndoID == "" {
		return err
	}
	return fmt.Errorf("the worktree is removed, and `conduit undo %s` brings it back, but part of it is left: %w", report.UndoID, err)
}

// removeAgent forgets an agent. Its worktree goes too, if that has no other agent and
// no work.
func (h worktreeHandlers) removeAgent(ctx context.Context, c *caller, r api.Removal) (api.RemovalReport, error) {
	return withAgent(c, r.Agent, func(a *agent.Agent) (api.RemovalReport, error) {
		if info := a.Info(); info.State != api.Exited && !r.Force {
			return api.RemovalReport{}, fmt.Errorf("%s still runs; stop it first, or use `conduit rm --force %[1]s`", info.Name)
		}
		ctx := context.WithoutCancel(ctx) // the caller may be in that pane
		if err := a.Stop(ctx); err != nil {
			return api.RemovalReport{}, err
		}
		if a.Info().Placement != "" { // the worktree is not the shell's
			return api.RemovalReport{}, h.fleet.Remove(ctx, a)
		}
		tree, err := h.manager(c.hello.Env).At(a.Info().Dir)
		if err != nil || tree == nil {
			return api.RemovalReport{}, h.fleet.Remove(ctx, a) // a record that cannot be read keeps its worktree
		}
		var report api.RemovalReport
		err = h.checkAlone(a, *tree)
		if err == nil {
			report, err = h.manager(c.hello.Env).Remove(ctx, *tree, false)
		}
		if report.UndoID != "" {
			return report, withUndoHint(report, err)
		}
		return kept(*tree, err), h.fleet.Remove(ctx, a)
	})
}

func (h worktreeHandlers) checkAlone(a *agent.Agent, tree worktree.Tree) error {
	others := slices.DeleteFunc(agentsIn(h.fleet, tree.Dir), func(other *agent.Agent) bool { return other == a })
	if len(others) > 0 {
		return fmt.Errorf("%s is in %s too", others[0].Info().Name, tree.Dir)
	}
	return nil
}

func kept(tree worktree.Tree, why error) api.RemovalReport {
	return api.RemovalReport{Dir: tree.Dir, Branch: tree.Branch, Kept: why.Error()}
}

func (h worktreeHandlers) previewRemoval(ctx context.Context, c *caller, name string) (api.RemovalReport, error) {
	return withAgent(c, name, func(a *agent.Agent) (api.RemovalReport, error) {
		tree, err := h.manager(c.hello.Env).At(a.Info().Dir)
		if tree == nil {
			return api.RemovalReport{}, err
		}
		report, err := h.manager(c.hello.Env).CheckRemoval(ctx, *tree, false)
		if err != nil {
			return kept(*tree, err), nil
		}
		for _, other := range agentsIn(h.fleet, tree.Dir) {
			if other != a {
				report.Others = append(report.Others, other.Info().Name)
			}
		}
		return report, nil
	})
}
