package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

// Conflict is a merge that was not made.
type Conflict struct {
	Into  string
	Files []string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("it conflicts with %s in %s, so %[1]s is untouched", c.Into, textfmt.Some(c.Files, 5))
}

// Request is the message that asks an agent to resolve the conflict.
func (c *Conflict) Request() string {
	return fmt.Sprintf("Your branch cannot be merged into %s: there are conflicts in %s. "+
		"Merge %[1]s into your branch, resolve them and commit. Leave %[1]s itself as it is.", c.Into, textfmt.Some(c.Files, 50))
}

// Merge puts what the worktree has checked out on a branch, which becomes its
// target. If they conflict the error is a *Conflict.
func (m Manager) Merge(ctx context.Context, t Tree, request api.Merge) (api.Merged, error) {
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return api.Merged{}, err
	}
	defer unlock()
	t, err = m.reload(t)
	if err != nil {
		return api.Merged{}, err
	}
	move, err := m.prepareMerge(ctx, t, request)
	if err != nil {
		return api.Merged{}, errors.Join(err, m.finish(t))
	}
	t.Pending = pending{Step: stepMerge, Since: time.Now(), Move: move}
	if err := m.save(t); err != nil {
		return api.Merged{}, err
	}
	ctx = context.WithoutCancel(ctx)
	mergeErr := m.fastForward(ctx, t)
	merged, err := m.finishMerge(ctx, t)
	if merged {
		return api.Merged{Into: move.Branch, Commit: move.To}, err
	}
	if mergeErr == nil {
		mergeErr = fmt.Errorf("%s did not get the work, since %s left that branch meanwhile", move.Branch, move.Checkout)
	}
	return api.Merged{}, errors.Join(mergeErr, err)
}

// prepareMerge makes the commit that the target is to move to, and leaves the target
// as it is.
func (m Manager) prepareMerge(ctx context.Context, t Tree, request api.Merge) (branchMove, error) {
	merging := t
	merging.Target = cmp.Or(request.Into, t.Target)
	if _, err := m.checkTarget(ctx, merging); err != nil {
		return branchMove{}, err
	}
	if err := merging.checkMergeable(ctx); err != nil {
		return branchMove{}, err
	}
	tip, err := m.commitWork(ctx, t, request)
	if err != nil {
		return branchMove{}, err
	}
	// Check the target again, since commit hooks can take minutes.
	target, err := m.checkTarget(ctx, merging)
	if err != nil {
		return branchMove{}, err
	}
	repo := m.git(t.Dir)
	if repo.Contains(ctx, target.commit, tip) {
		return branchMove{}, target.errNothingToMerge()
	}
	move := branchMove{Branch: target.branch, Checkout: target.checkout, From: target.commit, To: tip}
	if request.Squash || !repo.Contains(ctx, tip, target.commit) {
		move.To, err = createMergeCommit(ctx, repo, merging, target, tip, request)
		if err != nil {
			return branchMove{}, err
		}
	}
	if request.Squash {
		move.Squash = squash{Tip: tip, As: move.To}
	}
	if move.Checkout != "" {
		move.Dirty, err = m.dirtyPaths(ctx, move)
	}
	return move, err
}

// checkMergeable refuses a worktree with work that a merge of its HEAD would leave out.
func (t Tree) checkMergeable(ctx context.Context) error {
	work, err := t.Work(ctx)
	if err != nil {
		return err
	}
	if err := work.MergeRefusal(); err != nil {
		return err
	}
	behind, err := t.countCommits(ctx, append(t.mergedRevisions(ctx), "HEAD"))
	if err == nil && behind > 0 {
		err = fmt.Errorf("the worktree has left %s, and what it has checked out lacks %s of its work; switch back to that branch, or delete it",
			t.Branch, textfmt.Count(behind, "commit"))
	}
	return err
}

// target is a branch that has been checked and can be merged into.
type target struct {
	branch, commit string
	// checkout is where it is checked out, if anywhere.
	checkout string
}

func (m Manager) checkTarget(ctx context.Context, t Tree) (target, error) {
	repo := m.git(t.repoDir())
	commit, found := repo.BranchTip(ctx, t.Target)
	to := target{branch: t.Target, commit: commit}
	if !found {
		return to, fmt.Errorf("there is no branch %q to merge into; name one with `conduit merge --into BRANCH`", to.branch)
	}
	dir, err := m.checkoutOf(ctx, t, to.branch)
	if err != nil || dir == "" {
		return to, err
	}
	if t.Contains(dir) {
		return to, fmt.Errorf("%s is the worktree's own branch; name another with `conduit merge --into BRANCH`", to.branch)
	}
	to.checkout = dir
	status, err := m.git(dir).Status(ctx)
	if err == nil && len(status.Changed) > 0 {
		err = fmt.Errorf("%s has uncommitted changes (%s in %s); commit or stash them first", to.branch, textfmt.Some(status.Changed, 5), dir)
	}
	return to, err
}

func (to target) errNothingToMerge() error {
	return fmt.Errorf("there is nothing to merge: %s has all of this work", to.branch)
}

// checkoutOf returns the directory in which a branch is checked out, or "".
func (m Manager) checkoutOf(ctx context.Context, t Tree, branch string) (string, error) {
	dir, err := m.git(t.repoDir()).CheckoutOf(ctx, branch)
	if dir != "" && project.GitDir(dir) == dir {
		dir = project.Root(dir) // git names a submodule's git directory, not its checkout
	}
	return dir, err
}

// commitWork returns the commit that has all of the worktree's work.
func (m Manager) commitWork(ctx context.Context, t Tree, request api.Merge) (string, error) {
	repo := m.git(t.Dir)
	status, err := repo.Status(ctx)
	switch {
	case err != nil:
		return "", err
	case len(status.Conflicted) > 0:
		return "", fmt.Errorf("the conflicts in %s are not resolved yet; let the agent finish", textfmt.Some(status.Conflicted, 5))
	case status.Count() > 0 && !request.Commit:
		return "", fmt.Errorf("%s holds %s; have the agent commit, or merge with --commit", t.Dir, textfmt.Count(status.Count(), "uncommitted file"))
	case status.Count() > 0:
		t.Pending = pending{Step: stepCommit, Since: time.Now()}
		if err := m.save(t); err != nil {
			return "", err
		}
		if err := repo.Do(ctx, "add", "--all"); err != nil {
			return "", err
		}
		if err := repo.Do(ctx, "commit", "--quiet", "--message", cmp.Or(request.Message, "Commit the work on "+t.Branch)); err != nil {
			return "", err
		}
	}
	return repo.Line(ctx, "rev-parse", "--verify", "HEAD")
}

// createMergeCommit makes the merge or squash commit, in the object store alone.
func createMergeCommit(ctx context.Context, repo git.Repo, t Tree, to target, tip string, request api.Merge) (string, error) {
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
	args := []string{tree, "-p", to.commit}
	message := fmt.Sprintf("Merge branch '%s'", t.Branch)
	if request.Squash {
		unchanged := repo.Do(ctx, "diff", "--quiet", to.commit, tree, "--") == nil
		if unchanged {
			return "", to.errNothingToMerge()
		}
		message, err = squashMessage(ctx, repo, t, tip)
		if err != nil {
			return "", err
		}
	} else {
		args = append(args, "-p", tip)
	}
	// Unlike commit, commit-tree does not read this setting.
	if signs, _ := repo.Line(ctx, "config", "--type=bool", "commit.gpgSign"); signs == "true" {
		args = append(args, "-S")
	}
	repo.Input = strings.TrimSpace(cmp.Or(request.Message, message)) + "\n"
	return repo.Line(ctx, "commit-tree", args...)
}

// squashMessage is the messages of the squashed commits, oldest first.
func squashMessage(ctx context.Context, repo git.Repo, t Tree, tip string) (string, error) {
	args := []string{"--reverse", "--no-merges", "--no-show-signature", "--format=%B", tip, "--not"}
	messages, err := repo.Run(ctx, "log", append(args, t.mergedRevisions(ctx)...)...)
	return cmp.Or(strings.TrimSpace(messages), "Squash branch '"+t.Branch+"'"), err
}
