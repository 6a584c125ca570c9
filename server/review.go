package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/server/message"
	"conduit/workspace/team"
	"conduit/workspace/worktree"
)

// reviewHandlers show an agent's changes, keep and send the person's comments on them, and
// let the person edit or revert a file.
type reviewHandlers struct {
	worktrees worktreeHandlers
	messages  *message.Service
	team      *team.Team
}

func (h reviewHandlers) register(r *router) {
	route(r, api.ReadDiff, toRead, h.readDiff)
	route(r, api.ListComments, toReadDrafts, h.listComments)
	route(r, api.SaveComments, toManage, h.saveComments)
	route(r, api.SendReview, toManage, h.sendReview)
	route(r, api.OpenFile, toManage, h.openFile)
	route(r, api.WriteFile, toManage, asFileOperation(h.worktrees.operations, h.writeFile))
	route(r, api.RevertFile, toManage, asFileOperation(h.worktrees.operations, h.revertFile))
}

func (h reviewHandlers) readDiff(ctx context.Context, c *caller, q api.DiffQuery) (api.Diff, error) {
	around := api.UsualContext
	if q.Context != nil {
		around = min(*q.Context, api.WholeFile)
	}
	if around < 0 {
		return api.Diff{}, fmt.Errorf("the context is %d lines, but it must be 0 or more", around)
	}
	return withAgent(c, q.Agent, func(a *agent.Agent) (api.Diff, error) {
		info := a.Info()
		baseline, err := h.team.Baseline(info.ProjectID, info.ID).Load()
		switch {
		case !q.SinceComments: // the store has warned of any error
		case err != nil:
			return api.Diff{}, err
		case baseline.Time.IsZero():
			return api.Diff{}, fmt.Errorf("%s has not been sent any comments to compare from", info.Name)
		}
		diff, err := h.wholeDiff(ctx, c, a, around)
		diff.CommentsSent = baseline.Time
		if err != nil || !q.SinceComments {
			return diff, err
		}
		return baseline.Narrow(ctx, diff, around)
	})
}

// wholeDiff is all of an agent's outstanding work, with so many lines around each change.
func (h reviewHandlers) wholeDiff(ctx context.Context, c *caller, a *agent.Agent, around int) (api.Diff, error) {
	info := a.Info()
	tree, err := h.worktrees.manager(c.hello.Env).At(info.Dir)
	if err != nil {
		return api.Diff{}, err
	}
	var described *api.Worktree
	if tree != nil {
		info.Base = tree.Fork(ctx)
		described = new(h.worktrees.describe(ctx, *tree))
	}
	diff, err := worktree.Diff(ctx, info.Dir, info.Base, around)
	if err != nil {
		return api.Diff{}, err
	}
	diff.Worktree = described
	diff.SharedWith = []string{}
	for _, other := range agentsIn(h.worktrees.fleet, diff.Dir) {
		// It may be in another checkout that is nested in this one.
		if top, _ := (git.Repo{Dir: other.Info().Dir}).Top(ctx); other != a && top == diff.Dir {
			diff.SharedWith = append(diff.SharedWith, other.Info().Name)
		}
	}
	return diff, nil
}

func (h reviewHandlers) listComments(_ context.Context, c *caller, name string) ([]api.Comment, error) {
	return withAgent(c, name, func(a *agent.Agent) ([]api.Comment, error) { return h.team.Comments(a.Info()) })
}

func (h reviewHandlers) saveComments(_ context.Context, c *caller, review api.Review) (rpc.None, error) {
	return onAgent(c, review.Agent, func(a *agent.Agent) error { return h.team.SaveComments(a.Info(), review.Comments) })
}

// sendReview reads the baseline before the agent can act on the comments. Without one the
// comments go all the same, and the last baseline stays, under its own time.
func (h reviewHandlers) sendReview(ctx context.Context, c *caller, review api.Review) (api.Delivery, error) {
	return withAgent(c, review.Agent, func(a *agent.Agent) (api.Delivery, error) {
		info := a.Info()
		baseline, noBaseline := h.newBaseline(ctx, c, a)
		sent, err := h.messages.SendReview(c.author(), info, review.Comments)
		if err != nil {
			return api.Delivery{}, err
		}
		if noBaseline == nil {
			noBaseline = h.team.Baseline(info.ProjectID, info.ID).Save(baseline)
		}
		if noBaseline != nil {
			slog.Error("keep the files that were commented on", "agent", info.Name, "err", noBaseline)
		}
		return a.AwaitDelivery(ctx, sent.Receipts[0].MessageID), nil
	})
}

func (h reviewHandlers) newBaseline(ctx context.Context, c *caller, a *agent.Agent) (worktree.Baseline, error) {
	diff, err := h.wholeDiff(ctx, c, a, 0)
	if err != nil {
		return worktree.Baseline{}, err
	}
	return worktree.NewBaseline(ctx, diff)
}

func (reviewHandlers) openFile(_ context.Context, c *caller, file api.FileRef) ([]byte, error) {
	return withAgent(c, file.Agent, func(a *agent.Agent) ([]byte, error) { return worktree.ReadFile(a.Info().Dir, file.Path) })
}

func (reviewHandlers) writeFile(_ context.Context, c *caller, edit api.FileEdit) (rpc.None, error) {
	return onAgent(c, edit.Agent, func(a *agent.Agent) error { return worktree.WriteFile(a.Info().Dir, edit.Path, edit.Was, edit.Data) })
}

func (h reviewHandlers) revertFile(ctx context.Context, c *caller, request api.FileRevert) (api.FileReverted, error) {
	return withAgent(c, request.Agent, func(a *agent.Agent) (api.FileReverted, error) {
		info := a.Info()
		diff, err := h.wholeDiff(ctx, c, a, 0)
		if err != nil {
			return api.FileReverted{}, err
		}
		wanted := path.Clean(request.Path)
		i := slices.IndexFunc(diff.Files, func(f api.FileDiff) bool { return path.Clean(f.Path) == wanted || f.From == wanted })
		if i < 0 {
			return api.FileReverted{}, fmt.Errorf("%s has no change to %q; `conduit diff %[1]s --stat` lists its files", info.Name, request.Path)
		}
		result := api.FileReverted{File: diff.Files[i], Caveat: textfmt.VisibleLine(diff.SharedCaveat())}
		result.File.Hunks = nil
		originals, err := worktree.Originals(ctx, c.hello.Env, diff, result.File)
		if err != nil || request.DryRun {
			return result, err
		}
		saved := api.Saved{
			ID: "revert-" + strings.ToLower(rand.Text()[:5]), Agent: info.Name, Project: info.Project, ProjectID: info.ProjectID,
			Command: textfmt.ShellWords("conduit", "revert", info.Name, result.File.Path), Dir: diff.Dir,
		}
		if err := h.worktrees.history.Replace(ctx, saved, originals); err != nil {
			return api.FileReverted{}, err
		}
		h.team.Record(info.ProjectID, api.ActivityFile, info.Name, result.File.Title()+" was reverted by "+c.decider().By)
		_, untold := a.Post(inbox.Letter{From: inbox.FromConduit, Text: revertNotice(result.File)})
		result.UndoID = saved.ID
		result.Told = untold == nil
		return result, nil
	})
}

// revertNotice tells an agent what has become of a file.
func revertNotice(f api.FileDiff) string {
	state := "it is again as it was before your work"
	switch f.Change {
	case api.FileAdded:
		state = "it is deleted"
	case api.FileRenamed:
		state = "it has its old name and content again"
	}
	return fmt.Sprintf("The user has reverted %s: %s. Do not make that change again unless they ask. This needs no action from you.", f.Title(), state)
}
