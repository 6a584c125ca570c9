package server

import (
	"context"
	"fmt"
	"slices"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/workspace/worktree"
)

func (s *session) removeWorktree(ctx context.Context, r api.WorktreeRemoval) (api.RemovalReport, error) {
	ctx = context.WithoutCancel(ctx) // the caller may be in its pane
	tree, own, err := s.findWorktree(r.Worktree)
	if err != nil {
		return api.RemovalReport{}, err
	}
	for _, a := range s.agentsIn(tree.Dir) {
		if info := a.Info(); a != own && info.State != api.Exited {
			return api.RemovalReport{}, fmt.Errorf("%s also runs in %s; stop it first", info.Name, tree.Dir)
		}
	}
	if own != nil && own.Info().State != api.Exited {
		// Checked first, so that a refusal leaves the agent running.
		if _, err := s.worktrees().CheckRemoval(ctx, tree, r.Discard); err != nil {
			return api.RemovalReport{}, err
		}
		if err := own.Stop(ctx); err != nil {
			return api.RemovalReport{}, err
		}
	}
	report, err := s.worktrees().Remove(ctx, tree, r.Discard)
	return report, withUndoHint(report, err)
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
func (s *session) removeAgent(ctx context.Context, r api.Removal) (api.RemovalReport, error) {
	return withAgent(s, r.Agent, func(a *agent.Agent) (api.RemovalReport, error) {
		if info := a.Info(); info.State != api.Exited && !r.Force {
			return api.RemovalReport{}, fmt.Errorf("%s still runs; stop it first, or use `conduit rm --force %[1]s`", info.Name)
		}
		ctx := context.WithoutCancel(ctx) // the caller may be in that pane
		if err := a.Stop(ctx); err != nil {
			return api.RemovalReport{}, err
		}
		tree, err := s.worktrees().At(a.Info().Dir)
		if err != nil || tree == nil {
			return api.RemovalReport{}, s.fleet.Remove(ctx, a) // a record that cannot be read keeps its worktree
		}
		var report api.RemovalReport
		err = s.checkAlone(a, *tree)
		if err == nil {
			report, err = s.worktrees().Remove(ctx, *tree, false)
		}
		if report.UndoID != "" {
			return report, withUndoHint(report, err)
		}
		return kept(*tree, err), s.fleet.Remove(ctx, a)
	})
}

func (s *session) checkAlone(a *agent.Agent, tree worktree.Tree) error {
	others := slices.DeleteFunc(s.agentsIn(tree.Dir), func(other *agent.Agent) bool { return other == a })
	if len(others) > 0 {
		return fmt.Errorf("%s is in %s too", others[0].Info().Name, tree.Dir)
	}
	return nil
}

func kept(tree worktree.Tree, why error) api.RemovalReport {
	return api.RemovalReport{Dir: tree.Dir, Branch: tree.Branch, Kept: why.Error()}
}

func (s *session) previewRemoval(ctx context.Context, name string) (api.RemovalReport, error) {
	return withAgent(s, name, func(a *agent.Agent) (api.RemovalReport, error) {
		tree, err := s.worktrees().At(a.Info().Dir)
		if tree == nil {
			return api.RemovalReport{}, err
		}
		report, err := s.worktrees().CheckRemoval(ctx, *tree, false)
		if err != nil {
			return kept(*tree, err), nil
		}
		for _, other := range s.agentsIn(tree.Dir) {
			if other != a {
				report.Others = append(report.Others, other.Info().Name)
			}
		}
		return report, nil
	})
}
