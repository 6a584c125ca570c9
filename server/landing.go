package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"conduit/agent"
	"conduit/agent/adapter"
	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/workspace/github"
	"conduit/workspace/project"
	"conduit/workspace/result"
	"conduit/workspace/team"
	"conduit/workspace/worktree"
)

// landingHandlers merge a worktree's work, or open a pull request for it.
type landingHandlers struct {
	worktrees worktreeHandlers
	results   *result.Table
	follower  *result.Follower
	team      *team.Team
}

func (h landingHandlers) register(r *router) {
	route(r, api.MergeWorktree, toManage, outlastingDetach(asFileOperation(h.worktrees.operations, h.merge)))
	route(r, api.OpenPullRequest, toManage, asFileOperation(h.worktrees.operations, h.openPullRequest))
}

// outlastingDetach lets a person leave the interface while a merge is checked. A command
// that is interrupted still ends its own.
func outlastingDetach[P, R any](handle handler[P, R]) handler[P, R] {
	return func(ctx context.Context, c *caller, params P) (R, error) {
		if c.terminal.Load() != nil {
			ctx = context.WithoutCancel(ctx)
		}
		return handle(ctx, c, params)
	}
}

// owner describes a worktree's agent, or the worktree alone if that is forgotten.
func (h landingHandlers) owner(tree worktree.Tree, a *agent.Agent) api.Agent {
	if a != nil {
		return a.Info()
	}
	home, _ := h.worktrees.projects.At(tree.Repo)
	return api.Agent{Dir: tree.Dir, ProjectID: home.ID}
}

func (h landingHandlers) merge(ctx context.Context, c *caller, m api.Merge) (api.Merged, error) {
	tree, a, err := h.worktrees.find(c, m.Worktree)
	if err != nil {
		return api.Merged{}, err
	}
	owner := h.owner(tree, a)
	order, unchecked, err := h.orderFor(c, owner, m)
	if err != nil {
		return api.Merged{}, err
	}

	defer h.follower.Await(ctx)
	defer h.follower.Refresh(owner.ID)
	defer h.results.Merging(owner.ID)()
	merged, err := h.worktrees.manager(c.hello.Env).Merge(ctx, tree, order)
	if conflict, conflicted := errors.AsType[*worktree.Conflict](err); conflicted {
		return merged, h.askToResolve(c, tree, a, conflict)
	}
	if merged.Commit == "" {
		return merged, err
	}
	merged.Checked = order.Verify != nil
	merged.Unchecked = unchecked
	h.results.Merged(owner.ID, merged.Commit)
	if owner.ProjectID != "" {
		h.team.Record(owner.ProjectID, api.ActivityResult, owner.Name, fmt.Sprintf("%s merged into %s by %s", tree.Branch, merged.Into, c.decider().By))
	}
	return merged, err
}

// orderFor adds the project's check to a merge, or else says why there is none.
func (h landingHandlers) orderFor(c *caller, owner api.Agent, m api.Merge) (order worktree.MergeOrder, unchecked string, err error) {
	order = worktree.MergeOrder{Merge: m, Subject: api.CommitSubject(owner.Task)}
	switch _, err := h.follower.Checks.InForce(owner); {
	case m.NoCheck:
	case errors.Is(err, result.ErrNoCheck), errors.Is(err, project.ErrUntrusted):
		unchecked = err.Error()
	case err != nil:
		return order, "", fmt.Errorf("%w; mend that, or merge with --no-check", err)
	default:
		order.Verify = h.verifier(owner, c.hello.Env)
	}
	return order, unchecked, nil
}

// shownLines is how much of a failed check's output the error of a merge quotes.
const shownLines = 20

func (h landingHandlers) verifier(owner api.Agent, env api.Env) func(ctx context.Context, dir, into string) error {
	return func(ctx context.Context, dir, into string) error {
		outcome, err := h.follower.Checks.Run(ctx, result.Order{Agent: owner, Env: env, Trial: dir, Into: into})
		if err != nil || outcome.State == api.CheckPassed {
			return err
		}
		return fmt.Errorf("the check %s, so %s is untouched:\n%s", outcome.Headline(), into, outcome.LastLines(shownLines))
	}
}

func (h landingHandlers) askToResolve(c *caller, tree worktree.Tree, a *agent.Agent, conflict *worktree.Conflict) error {
	if a != nil && conflict.Into == tree.Target {
		h.results.Resolving(a.Info().ID)
	}
	if a != nil && a.Info().Kind != adapter.Shell && a.Info().State != api.Exited {
		_, unsent := a.Post(inbox.Letter{From: c.principal.label(), Text: conflict.Request()})
		if unsent == nil {
			return fmt.Errorf("%w; %s has been asked to resolve that", conflict, a.Info().Name)
		}
	}
	return fmt.Errorf("%w; no agent there can be asked, so merge %s in %s yourself, or restart the agent and merge again", conflict, conflict.Into, tree.Dir)
}

func (h landingHandlers) openPullRequest(ctx context.Context, c *caller, o api.PullRequestOrder) (api.PullRequest, error) {
	tree, a, err := h.worktrees.find(c, o.Worktree)
	if err != nil {
		return api.PullRequest{}, err
	}
	manager, gh := h.worktrees.manager(c.hello.Env), github.Client{Dir: tree.Dir, Env: c.hello.Env}
	remote, noRemote := manager.RemoteOf(ctx, tree)
	if err := errors.Join(noRemote, gh.CheckReady(ctx)); err != nil {
		return api.PullRequest{}, err
	}
	owner := h.owner(tree, a)
	order := worktree.MergeOrder{Merge: api.Merge{Into: o.Into, Commit: o.Commit, Message: o.Message}, Subject: api.CommitSubject(owner.Task)}
	draft := github.Draft{Base: cmp.Or(o.Into, tree.Target), NotReady: o.Draft}
	if remote.Only {
		draft.Head = tree.Branch // in a fork it would need its owner's name, which gh finds by itself
	}
	draft.Description, err = manager.Push(ctx, tree, remote, order)
	if err != nil {
		return api.PullRequest{}, err
	}
	pull, err := gh.Open(ctx, draft)
	if err != nil {
		return pull, fmt.Errorf("%s is pushed to %s, but has no pull request: %w", tree.Branch, remote.Name, err)
	}
	if a != nil {
		h.follower.Pulls.Opened(owner, pull, c.hello.Env)
		h.team.Record(owner.ProjectID, api.ActivityResult, owner.Name, fmt.Sprintf("%s pushed by %s: %s", tree.Branch, c.decider().By, pull.URL))
	}
	return pull, nil
}
