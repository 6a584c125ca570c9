package worktree

import (
	"context"
	"os"
	"path/filepath"

	"conduit/project"
	"conduit/wire"
)

// CheckMerged refuses a worktree whose removal would lose work.
func (t Tree) CheckMerged(ctx context.Context) error {
	work, err := t.Work(ctx)
	if err == nil && work != (wire.Work{}) {
		return work.Refusal(t.Dir)
	}
	return err
}

// Remove deletes a checkout, with its ignored files, and its branch. Unless told to
// discard it, it refuses one that holds work.
func (g Grove) Remove(ctx context.Context, t Tree, discard bool) error {
	defer takeTurn(t.Repo)()
	if !discard {
		if err := t.CheckMerged(ctx); err != nil {
			return err
		}
	}
	return g.erase(ctx, t, discard)
}

// erase deletes as much of a worktree as there is, and does not stop halfway.
func (g Grove) erase(ctx context.Context, t Tree, force bool) error {
	ctx = context.WithoutCancel(ctx)
	repo := g.git(t.Repo)
	if project.CheckDir(t.Dir) == nil {
		args := []string{"remove", t.Dir}
		if force {
			args = append(args, "--force")
		}
		if err := repo.Do(ctx, "worktree", args...); err != nil {
			return err
		}
	}
	os.Remove(filepath.Dir(t.Dir)) // only if this was its last
	if _, exists := repo.BranchTip(ctx, t.Branch); exists {
		if err := repo.Do(ctx, "branch", "-D", t.Branch); err != nil {
			return err
		}
	}
	return g.forget(t)
}
