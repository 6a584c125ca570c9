package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"conduit/git"
	"conduit/wire"
)

// Conflict is a merge that was not made.
type Conflict struct {
	Into  string
	Files []string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("it conflicts with %s in %s, so %[1]s is untouched", c.Into, wire.Some(c.Files, 5))
}

// Request is the message that asks an agent to resolve the conflict.
func (c *Conflict) Request() string {
	return fmt.Sprintf("Your branch cannot be merged into %s: there are conflicts in %s. "+
		"Merge %[1]s into your branch, resolve them and commit. Leave %[1]s itself as it is.", c.Into, wire.Some(c.Files, 50))
}

// Merge puts what the worktree has checked out on a branch, which becomes its
// target. If they conflict the error is a *Conflict.
func (g Grove) Merge(ctx context.Context, t Tree, m wire.Merge) (wire.Merged, error) {
	defer takeTurn(t.Repo)()
	t.Target = cmp.Or(m.Into, t.Target)
	target, err := g.openTarget(ctx, t)
	if err != nil {
		return wire.Merged{}, err
	}
	repo := g.git(t.Dir)
	tip, err := commitWork(ctx, repo, t, m)
	if err != nil {
		return wire.Merged{}, err
	}
	result := tip
	if repo.Contains(ctx, target.commit, tip) {
		return wire.Merged{}, target.nothingNew()
	}
	if m.Squash || !repo.Contains(ctx, tip, target.commit) {
		if result, err = combine(ctx, repo, t, target, tip, m); err != nil {
			return wire.Merged{}, err
		}
	}
	if err := target.advance(context.WithoutCancel(ctx), result); err != nil {
		return wire.Merged{}, err
	}
	if m.Squash {
		t.Squash = squash{Tip: tip, As: result}
	}
	return wire.Merged{Into: t.Target, Commit: result}, g.save(t)
}

// target is a branch that is fit to be merged into.
type target struct {
	branch, commit string
	// repo is its checkout, if it is checkedOut.
	repo       git.Repo
	checkedOut bool
}

func (g Grove) openTarget(ctx context.Context, t Tree) (target, error) {
	to := target{branch: t.Target, repo: g.git(t.Repo)}
	var exists bool
	if to.commit, exists = to.repo.BranchTip(ctx, to.branch); !exists {
		return to, fmt.Errorf("there is no branch %q to merge into; name one with `conduit merge --into BRANCH`", to.branch)
	}
	dir, err := to.repo.CheckoutOf(ctx, to.branch)
	if err != nil || dir == "" {
		return to, err
	}
	if t.Holds(dir) {
		return to, fmt.Errorf("%s is the worktree's own branch; name another with `conduit merge --into BRANCH`", to.branch)
	}
	to.repo, to.checkedOut = g.git(dir), true
	status, err := to.repo.Status(ctx)
	if err == nil && len(status.Changed) > 0 {
		err = fmt.Errorf("%s has uncommitted changes (%s in %s); commit or stash them first", to.branch, wire.Some(status.Changed, 5), dir)
	}
	return to, err
}

func (to target) nothingNew() error {
	return fmt.Errorf("there is nothing to merge: %s has all of this work", to.branch)
}

// advance fast-forwards the branch. Git refuses if it has moved meanwhile, is being
// rebased, or has an untracked or ignored file in the way.
func (to target) advance(ctx context.Context, commit string) error {
	if to.checkedOut {
		to.repo.Config = []string{"branch." + to.branch + ".mergeOptions="}
		return to.repo.Do(ctx, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit)
	}
	return to.repo.Do(ctx, "fetch", "--no-write-fetch-head", "--no-recurse-submodules", "--no-tags", ".", commit+":"+git.Heads+to.branch)
}

// commitWork returns the commit that has all of the worktree's work.
func commitWork(ctx context.Context, repo git.Repo, t Tree, m wire.Merge) (string, error) {
	status, err := repo.Status(ctx)
	switch {
	case err != nil:
		return "", err
	case len(status.Conflicted) > 0:
		return "", fmt.Errorf("the conflicts in %s are not resolved yet; let the agent finish", wire.Some(status.Conflicted, 5))
	case status.Count() > 0 && !m.Commit:
		return "", fmt.Errorf("%s holds %s; have the agent commit, or merge with --commit", t.Dir, wire.Count(status.Count(), "uncommitted file"))
	case status.Count() > 0:
		if err := repo.Do(ctx, "add", "--all"); err != nil {
			return "", err
		}
		if err := repo.Do(ctx, "commit", "--quiet", "--message", cmp.Or(m.Message, "Commit the work on "+t.Branch)); err != nil {
			return "", err
		}
	}
	return repo.Line(ctx, "rev-parse", "--verify", "HEAD")
}

// combine makes the merge or squash commit, in the object store alone.
func combine(ctx context.Context, repo git.Repo, t Tree, to target, tip string, m wire.Merge) (string, error) {
	const conflicted, badUsage = 1, 129
	out, err := repo.Fields(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", to.commit, tip)
	switch {
	case git.Exited(err, conflicted) && len(out) > 0:
		return "", &Conflict{Into: to.branch, Files: out[1:]}
	case git.Exited(err, badUsage):
		return "", errors.New("this merge needs git 2.38 or later; upgrade it, or merge " + t.Branch + " by hand")
	case err != nil:
		return "", err
	}
	tree := out[0]
	args, message := []string{tree, "-p", to.commit}, fmt.Sprintf("Merge branch '%s'", t.Branch)
	if !m.Squash {
		args = append(args, "-p", tip)
	} else if repo.Do(ctx, "diff", "--quiet", to.commit, tree, "--") == nil {
		return "", to.nothingNew()
	} else if message, err = squashMessage(ctx, repo, t, tip); err != nil {
		return "", err
	}
	// Unlike commit, commit-tree does not read this setting.
	if signs, _ := repo.Line(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" {
		args = append(args, "-S")
	}
	repo.Input = strings.TrimSpace(cmp.Or(m.Message, message)) + "\n"
	return repo.Line(ctx, "commit-tree", args...)
}

// squashMessage is the messages of the squashed commits, oldest first.
func squashMessage(ctx context.Context, repo git.Repo, t Tree, tip string) (string, error) {
	args := []string{"--reverse", "--no-merges", "--no-show-signature", "--format=%B", tip, "--not"}
	messages, err := repo.Run(ctx, "log", append(args, t.settled(ctx)...)...)
	return cmp.Or(strings.TrimSpace(messages), "Squash branch '"+t.Branch+"'"), err
}
