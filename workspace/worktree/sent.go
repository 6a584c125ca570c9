package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
)

// This file is about a worktree of a project that was sent from another machine. Its target
// is a branch that stands for the checkout there: it starts at what was sent, and gets the
// agent's work only when that has landed there. So diffs, results and removals need no
// special case.

// origin is an api.Origin in a worktree's record.
type origin struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Dir    string `json:"dir"`
	Branch string `json:"branch,omitempty"`
	Head   string `json:"head"`
}

func originOf(sent *api.Sent) origin {
	if sent == nil {
		return origin{}
	}
	o := sent.Origin
	return origin{ID: o.Project.ID, Name: o.Project.Name, Dir: o.Dir, Branch: o.Branch, Head: o.Head}
}

// Origin says where the worktree was sent from, or is nil.
func (t Tree) Origin() *api.Origin {
	o := t.SentFrom
	if o == (origin{}) {
		return nil
	}
	return &api.Origin{Project: api.SentProject{ID: o.ID, Name: o.Name}, Dir: o.Dir, Branch: o.Branch, Head: o.Head}
}

var errSent = errors.New("this project was sent from another machine, and its work is merged there: run `conduit merge HOST:AGENT` in the project that it came from")

// NewSentTarget makes a target for worktrees that start from a commit that was sent.
func (m Manager) NewSentTarget(ctx context.Context, dir, commit string, from api.Origin) (string, error) {
	m, unlock, err := m.lock(dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	repo := m.git(dir)
	branch := freeBranch(ctx, repo, "sent/"+strings.ReplaceAll(cmp.Or(from.Branch, "detached"), "/", "-"))
	return branch, repo.Do(ctx, "branch", "--no-track", "--", branch, commit)
}

// Collect returns the work that its origin lacks. It commits and refuses as Merge does.
func (m Manager) Collect(ctx context.Context, t Tree, order MergeOrder) (api.Collected, error) {
	return withLock(m, t, func(m Manager, t Tree) (work api.Collected, err error) {
		if err := t.checkMergeable(ctx); err != nil {
			return work, err
		}
		work.Tip, err = m.commitWork(ctx, t, order)
		if err := errors.Join(err, m.finish(t)); err != nil {
			return work, err
		}
		work.Fork = t.Fork(ctx)
		if work.Fork == work.Tip {
			return work, errors.New("there is nothing to merge: the agent has done no work that has not landed")
		}
		repo := m.git(t.Dir)
		if !order.Squash {
			work.Commits, err = linearCommits(ctx, repo, work.Fork, work.Tip)
			if err != nil || work.Commits != nil {
				return work, err
			}
		}
		summary, err := t.summarize(ctx, repo, work.Tip, order.Subject)
		work.Commits = []api.CollectedCommit{{Hash: work.Tip, Message: cmp.Or(order.Message, summary)}}
		return work, err
	})
}

// linearCommits returns those after fork, oldest first, or nil if they are no straight line from it.
func linearCommits(ctx context.Context, repo git.Repo, fork, tip string) (commits []api.CollectedCommit, err error) {
	entries, err := repo.Fields(ctx, "log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %P%n%B", fork+".."+tip, "--")
	previous := fork
	for _, entry := range entries {
		hashes, message, _ := strings.Cut(entry, "\n")
		hash, parents, _ := strings.Cut(hashes, " ")
		if parents != previous {
			return nil, err
		}
		commits = append(commits, api.CollectedCommit{Hash: hash, Message: message})
		previous = hash
	}
	return commits, err
}

// MarkLanded puts the work up to tip on the target, once its origin has it.
func (m Manager) MarkLanded(ctx context.Context, t Tree, tip string) error {
	return m.moveSentTarget(ctx, t, func(repo git.Repo, target string) (string, error) {
		if repo.Contains(ctx, tip, target) {
			return tip, nil
		}
		tree, _, err := mergeFrom(ctx, repo, t.Fork(ctx), target, tip)
		if err != nil {
			return "", err
		}
		return repo.Line(ctx, "commit-tree", "-m", "Merge "+t.Branch, "-p", target, "-p", tip, tree)
	})
}

// UpdateSentTarget gives the target the files of a newer snapshot, for the agent to merge.
func (m Manager) UpdateSentTarget(ctx context.Context, t Tree, snapshot string) error {
	return m.moveSentTarget(ctx, t, func(repo git.Repo, target string) (string, error) {
		return repo.Line(ctx, "commit-tree", "-m", "The project, as it was sent again", "-p", target, snapshot+"^{tree}")
	})
}

func (m Manager) moveSentTarget(ctx context.Context, t Tree, next func(repo git.Repo, target string) (string, error)) error {
	_, err := withLock(m, t, func(m Manager, t Tree) (moved bool, err error) {
		repo := m.git(t.Dir).AsConduit()
		target, found := repo.BranchTip(ctx, t.Target)
		if !found {
			return false, fmt.Errorf("the branch %s, which stands for what was sent, has been deleted", t.Target)
		}
		commit, err := next(repo, target)
		if err != nil {
			return false, err
		}
		return true, repo.Do(ctx, "update-ref", "--", git.Heads+t.Target, commit, target)
	})
	return err
}
