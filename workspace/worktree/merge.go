package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/project"
)

// Conflict is a merge that was not made.
type Conflict struct {
	Into  string
	Files []string
	// Sent means that Into has just been given the files of the machine where the merge failed.
	Sent bool
}

func (c *Conflict) Error() string {
	if c.Sent {
		return fmt.Sprintf("%s has them now, with conflicts in %s", c.Into, textfmt.Some(c.Files, 5))
	}
	return fmt.Sprintf("it conflicts with %s in %s, so %[1]s is untouched", c.Into, textfmt.Some(c.Files, 5))
}

// Request is the message that asks an agent to resolve the conflict.
func (c *Conflict) Request() string {
	return fmt.Sprintf("Your branch cannot be merged into %s: there are conflicts in %s. "+
		"Merge %[1]s into your branch, resolve them and commit. Leave %[1]s itself as it is.", c.Into, textfmt.Some(c.Files, 50))
}

// MergeOrder is a request for a merge, with what only the server knows.
type MergeOrder struct {
	api.Merge
	// Subject, if set, starts the message of any commit for which the request has none.
	Subject string
	// Verify, if set, is given a checkout of the merged result. Its error stops the merge.
	Verify func(ctx context.Context, dir, into string) error
}

// maxMergeAttempts bounds how often a merge starts again for a target that has moved.
const maxMergeAttempts = 3

var errTargetMoved = errors.New("the target has moved each time that the merged result was checked; try again when it is quiet")

// Merge puts what the worktree has checked out on a branch, which becomes its target. If the
// two conflict the error is a *Conflict.
func (m Manager) Merge(ctx context.Context, t Tree, order MergeOrder) (api.Merged, error) {
	if t.Origin() != nil {
		return api.Merged{}, errSent
	}
	return inMergeTurn(ctx, m, t.Repo, func() (api.Merged, error) { return m.attemptMerge(ctx, t, order) })
}

// inMergeTurn makes a repository's merges go one at a time, and repeats one whose target has moved.
func inMergeTurn[R any](ctx context.Context, m Manager, repo string, attempt func() (R, error)) (none R, err error) {
	turn := flock.New(m.Paths.In("merge-"+project.IDOf(repo)+".lock"), flock.SetPermissions(store.FileMode))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return none, fmt.Errorf("wait for another merge: %w", err)
	}
	for range maxMergeAttempts {
		merged, err := attempt()
		if !errors.Is(err, errTargetMoved) {
			return merged, err
		}
	}
	return none, errTargetMoved
}

// attemptMerge does not hold the repository's lock while the result is verified, which may take minutes.
func (m Manager) attemptMerge(ctx context.Context, t Tree, order MergeOrder) (api.Merged, error) {
	move, err := withLock(m, t, func(m Manager, t Tree) (branchMove, error) {
		move, err := m.prepareMerge(ctx, t, order)
		return move, errors.Join(err, m.finish(t))
	})
	if err == nil && order.Verify != nil {
		err = m.inTrial(ctx, t, t.Dir, move.To, func(dir string) error { return order.Verify(ctx, dir, move.Branch) })
	}
	if err != nil {
		return api.Merged{}, err
	}
	return withLock(m, t, func(m Manager, t Tree) (api.Merged, error) { return m.moveTarget(ctx, t, move) })
}

// withLock gives change the repository's lock, and the worktree's record as it is then.
func withLock[R any](m Manager, t Tree, change func(Manager, Tree) (R, error)) (result R, err error) {
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return result, err
	}
	defer unlock()
	t, err = m.reload(t)
	if err != nil {
		return result, err
	}
	return change(m, t)
}

func (m Manager) moveTarget(ctx context.Context, t Tree, move branchMove) (api.Merged, error) {
	target, err := m.checkTarget(ctx, t, move.Branch)
	if err != nil {
		return api.Merged{}, err
	}
	if target.commit != move.From {
		return api.Merged{}, errTargetMoved
	}
	move.Checkout = target.checkout
	move.Dirty, err = m.checkDirty(ctx, move)
	if err != nil {
		return api.Merged{}, err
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
func (m Manager) prepareMerge(ctx context.Context, t Tree, order MergeOrder) (branchMove, error) {
	merging := t
	merging.Target = cmp.Or(order.Into, t.Target)
	target, err := m.checkTarget(ctx, t, merging.Target)
	if err != nil {
		return branchMove{}, err
	}
	if err := merging.checkMergeable(ctx); err != nil {
		return branchMove{}, err
	}
	tip, err := m.commitWork(ctx, t, order)
	if err != nil {
		return branchMove{}, err
	}
	repo := m.git(t.Dir)
	if repo.Contains(ctx, target.commit, tip) {
		return branchMove{}, target.errNothingToMerge()
	}
	move := branchMove{Branch: target.branch, Checkout: target.checkout, From: target.commit, To: tip}
	if order.Squash || !repo.Contains(ctx, tip, target.commit) {
		move.To, err = createMergeCommit(ctx, repo, merging, target, tip, order)
		if err != nil {
			return branchMove{}, err
		}
	}
	if order.Squash {
		move.Squash = squash{Tip: tip, As: move.To}
	}
	if order.Verify != nil {
		_, err = m.checkDirty(ctx, move) // so that no check is run in vain
	}
	return move, err
}

// checkDirty refuses a move that would write over the person's uncommitted changes. It
// returns the untracked and ignored files that are in the way, which git refuses by itself.
func (m Manager) checkDirty(ctx context.Context, move branchMove) (pathList, error) {
	if move.Checkout == "" {
		return nil, nil
	}
	dirty, err := m.dirtyPaths(ctx, move)
	if err != nil || len(dirty) == 0 {
		return nil, err
	}
	status, err := m.git(move.Checkout).Status(ctx)
	if inTheWay := among(status.Changed, dirty.set()); len(inTheWay) > 0 {
		err = fmt.Errorf("%s has uncommitted changes (%s in %s) to files that the merge would write; commit or stash them first",
			move.Branch, textfmt.Some(inTheWay, 5), move.Checkout)
	}
	return dirty, err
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

func (m Manager) checkTarget(ctx context.Context, t Tree, branch string) (target, error) {
	commit, found := m.git(t.repoDir()).BranchTip(ctx, branch)
	to := target{branch: branch, commit: commit}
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
	return to, nil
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
