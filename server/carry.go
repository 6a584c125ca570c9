package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/workspace/carry"
	"conduit/workspace/project"
	"conduit/workspace/worktree"
)

// carryHandlers take in a project from another machine, and give its agents' work back. On
// that other machine, land merges it.
type carryHandlers struct {
	agents  agentHandlers
	landing landingHandlers
	packs   packFiles
	// receiving is held while a copy changes.
	receiving sync.Mutex
}

func (h *carryHandlers) register(r *router) {
	operations := h.agents.worktrees.operations
	route(r, api.ListSent, toManage, h.list)
	route(r, api.WritePack, toManage, h.packs.write)
	route(r, api.ReadPack, toManage, h.packs.read)
	route(r, api.ReceiveProject, toManage, asFileOperation(operations, h.receive))
	route(r, api.StartSent, toManage, asFileOperation(operations, h.start))
	route(r, api.FindOrigin, toManage, h.origin)
	route(r, api.CollectWork, toManage, asFileOperation(operations, h.collect))
	route(r, api.MarkLanded, toManage, asFileOperation(operations, h.markLanded))
	route(r, api.ReturnConflict, toManage, asFileOperation(operations, h.returnConflict))
	route(r, api.LandWork, toManage, asFileOperation(operations, h.land))
}

func (h *carryHandlers) manager(c *caller) worktree.Manager {
	return h.agents.worktrees.manager(c.hello.Env)
}

func (*carryHandlers) list(ctx context.Context, c *caller, p api.SentProject) (api.Inventory, error) {
	held, err := carry.CopyOf(p, c.hello.Env)
	if err != nil {
		return api.Inventory{}, err
	}
	return held.Inventory(ctx)
}

func (h *carryHandlers) receive(ctx context.Context, c *caller, s api.Shipment) (api.Project, error) {
	held, err := carry.CopyOf(s.SentProject, c.hello.Env)
	if err != nil {
		return api.Project{}, err
	}
	h.receiving.Lock()
	defer h.receiving.Unlock()
	// The pack is whole by now, so the link is needed no longer.
	err = h.packs.use(c, func(pack io.Reader) error { return held.Receive(context.WithoutCancel(ctx), s, pack) })
	if err != nil {
		return api.Project{}, err
	}
	return h.agents.projects.Open(held.Dir, "")
}

func (h *carryHandlers) start(ctx context.Context, c *caller, s api.SentStart) ([]api.Agent, error) {
	g := s.Group
	home, err := h.agents.projects.Find(g.Project)
	if err != nil {
		return nil, err
	}
	g.Dir = filepath.Join(home.Dir, g.Dir)
	if project.CheckDir(g.Dir) != nil {
		g.Dir = home.Dir // it is empty or ignored, and was not sent
	}
	g.Base, err = h.manager(c).NewSentTarget(ctx, home.Dir, s.Commit, s.Sent.Origin)
	if err != nil {
		return nil, err
	}
	g.Sent = &s.Sent
	g.Env = s.Env
	var started []api.Agent
	if len(g.Kinds) == 1 {
		g.Kind = g.Kinds[0]
		started = make([]api.Agent, 1)
		started[0], err = h.agents.startInWorktree(ctx, c, g.NewAgent)
	} else {
		started, err = h.agents.startGroup(ctx, c, g)
	}
	if err != nil {
		return nil, errors.Join(err, git.Offline(home.Dir, c.hello.Env).Do(context.WithoutCancel(ctx), "branch", "-D", g.Base))
	}
	return started, nil
}

func (h *carryHandlers) origin(_ context.Context, c *caller, name string) (*api.Origin, error) {
	tree, _, err := h.agents.worktrees.find(c, name)
	return tree.Origin(), err
}

// findSent is find for a worktree that was sent.
func (h *carryHandlers) findSent(c *caller, name string) (worktree.Tree, *agent.Agent, error) {
	tree, a, err := h.agents.worktrees.find(c, name)
	if err == nil && tree.Origin() == nil {
		err = fmt.Errorf("%s was not sent from another machine", tree.Dir)
	}
	return tree, a, err
}

func (h *carryHandlers) collect(ctx context.Context, c *caller, o api.Collection) (api.Collected, error) {
	tree, a, err := h.findSent(c, o.Worktree)
	if err != nil {
		return api.Collected{}, err
	}
	owner := h.landing.owner(tree, a)
	defer h.landing.follower.Refresh(owner.ID)
	work, err := h.manager(c).Collect(ctx, tree, worktree.MergeOrder{Merge: o.Merge, Subject: api.CommitSubject(owner.Task)})
	if err != nil {
		return work, err
	}
	pack, err := h.packs.of(c)
	if err != nil {
		return work, err
	}
	if err := carry.Pack(ctx, git.Offline(tree.Dir, c.hello.Env), work.Tip, o.Has, pack); err != nil {
		return work, err
	}
	_, err = pack.Seek(0, io.SeekStart)
	return work, err
}

func (h *carryHandlers) markLanded(ctx context.Context, c *caller, l api.LandedWork) (none rpc.None, err error) {
	tree, a, err := h.findSent(c, l.Worktree)
	if err != nil {
		return none, err
	}
	if err := h.manager(c).MarkLanded(ctx, tree, l.Tip); err != nil {
		return none, err
	}
	owner := h.landing.owner(tree, a)
	h.landing.results.Merged(owner.ID, l.Tip)
	if owner.ProjectID != "" {
		h.landing.team.Record(owner.ProjectID, api.ActivityResult, owner.Name, fmt.Sprintf("%s merged into %s, where it was sent from, by %s", tree.Branch, l.Into, c.decider().By))
	}
	h.landing.follower.Refresh(owner.ID)
	h.landing.follower.Await(ctx)
	return none, nil
}

func (h *carryHandlers) returnConflict(ctx context.Context, c *caller, r api.ReturnedConflict) (none rpc.None, err error) {
	tree, a, err := h.findSent(c, r.Worktree)
	if err != nil {
		return none, err
	}
	held := carry.Copy{Repo: git.Offline(tree.Repo, c.hello.Env)}
	if err := h.packs.use(c, func(pack io.Reader) error { return held.Store(ctx, r.Against, pack) }); err != nil {
		return none, err
	}
	if err := h.manager(c).UpdateSentTarget(ctx, tree, r.Against.Commit); err != nil {
		return none, err
	}
	id := h.landing.owner(tree, a).ID
	h.landing.follower.Refresh(id)
	h.landing.follower.Await(ctx)
	return none, h.landing.askToResolve(c, tree, a, &worktree.Conflict{Into: tree.Target, Files: r.Files, Sent: true})
}

func (h *carryHandlers) land(ctx context.Context, c *caller, o api.LandOrder) (api.LandOutcome, error) {
	home, err := c.openProject()
	if err != nil {
		return api.LandOutcome{}, err
	}
	order, unchecked, err := h.landing.orderFor(c, api.Agent{Dir: home.Dir, ProjectID: home.ID}, o.Merge)
	if err != nil {
		return api.LandOutcome{}, err
	}
	outcome, err := h.manager(c).Land(ctx, home.Dir, o.Work, order)
	if err != nil || outcome.Conflicts != nil || outcome.Already {
		return outcome, err
	}
	outcome.Checked = order.Verify != nil
	outcome.Unchecked = unchecked
	h.landing.team.Record(home.ID, api.ActivityResult, o.Worktree, fmt.Sprintf("%s merged into %s by %s", o.Worktree, outcome.Into, c.decider().By))
	return outcome, nil
}
