package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/git"
)

// Remote is where a worktree's branch is pushed.
type Remote struct {
	Name string
	// Only means that the repository has no other.
	Only bool
}

// RemoteOf chooses as `git push` would, and for a new branch takes the target's.
func (m Manager) RemoteOf(ctx context.Context, t Tree) (Remote, error) {
	repo := m.git(t.Dir)
	listed, err := repo.Run(ctx, "remote")
	if err != nil {
		return Remote{}, err
	}
	remotes := strings.Fields(listed)
	if len(remotes) == 0 {
		return Remote{}, errors.New("the repository has no remote to push to; add one with `git remote add origin URL`, or make one with `gh repo create`")
	}
	for _, key := range []string{"branch." + t.Branch + ".pushRemote", "remote.pushDefault", "branch." + t.Branch + ".remote", "branch." + t.Target + ".remote"} {
		if name, _ := repo.Line(ctx, "config", key); slices.Contains(remotes, name) {
			return Remote{Name: name, Only: len(remotes) == 1}, nil
		}
	}
	if len(remotes) == 1 {
		return Remote{Name: remotes[0], Only: true}, nil
	}
	if slices.Contains(remotes, "origin") {
		return Remote{Name: "origin"}, nil
	}
	return Remote{}, fmt.Errorf("the remotes are %s; choose one with `git config remote.pushDefault NAME`", strings.Join(remotes, ", "))
}

// Push sends all of the worktree's work to its branch on a remote, and never forces that.
// It returns a description of the work, whose first line is a title.
func (m Manager) Push(ctx context.Context, t Tree, remote Remote, order MergeOrder) (description string, err error) {
	description, err = withLock(m, t, func(m Manager, t Tree) (string, error) {
		description, err := m.preparePush(ctx, t, order)
		return description, errors.Join(err, m.finish(t))
	})
	if err != nil {
		return "", err
	}
	return description, m.git(t.Dir).Do(ctx, "push", "--quiet", "--set-upstream", "--", remote.Name, "HEAD:"+git.Heads+t.Branch)
}

func (m Manager) preparePush(ctx context.Context, t Tree, order MergeOrder) (description string, err error) {
	if err := t.checkMergeable(ctx); err != nil {
		return "", err
	}
	tip, err := m.commitWork(ctx, t, order)
	if err != nil {
		return "", err
	}
	t.Target = cmp.Or(order.Into, t.Target)
	if t.Target == t.Branch {
		return "", fmt.Errorf("%s is the worktree's own branch; name another with --into BRANCH", t.Target)
	}
	repo := m.git(t.Dir)
	if target, found := repo.BranchTip(ctx, t.Target); found && repo.Contains(ctx, target, tip) {
		return "", fmt.Errorf("there is nothing to propose: %s has all of this work", t.Target)
	}
	summary, err := t.summarize(ctx, repo, tip, order.Subject)
	return strings.TrimSpace(cmp.Or(order.Message, summary)), err
}
