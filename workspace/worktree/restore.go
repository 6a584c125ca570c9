package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/project"
)

// Restore brings back a removed worktree with its branch, whole or not at all.
func (m Manager) Restore(ctx context.Context, id string) (api.Restored, error) {
	saved, about, err := m.History.Find(id)
	if err != nil {
		return api.Restored{}, err
	}
	record, err := recordIn(saved).Load()
	if err != nil {
		return api.Restored{}, err
	}
	t := record.Tree
	if t.Dir == "" {
		return api.Restored{}, fmt.Errorf("the record of the worktree is missing from %s", saved)
	}
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return api.Restored{}, err
	}
	defer unlock()

	tip, branchExists := m.git(t.repoDir()).BranchTip(ctx, t.Branch)
	checkout, _ := m.checkoutOf(ctx, t, t.Branch) // this fails if the repository is gone
	switch {
	case project.CommonDir(t.Repo) == "":
		return api.Restored{}, fmt.Errorf("the repository %s is gone; put it back first", t.Repo)
	case exists(t.Dir):
		return api.Restored{}, fmt.Errorf("%s exists, so nothing was restored; remove it first", t.Dir)
	case exists(t.Pending.GitDir):
		return api.Restored{}, fmt.Errorf("another worktree uses %s, so nothing was restored; remove it first, or see `git worktree prune`", t.Pending.GitDir)
	case branchExists && tip != t.Pending.Tip && !t.ownsBranch():
		return api.Restored{}, fmt.Errorf("the branch %s has moved on from %.7s, so nothing was restored; rename it first", t.Branch, t.Pending.Tip)
	case branchExists && tip != t.Pending.Tip:
		return api.Restored{}, fmt.Errorf("a newer branch is named %s, so nothing was restored; rename it first", t.Branch)
	case branchExists && checkout != "":
		return api.Restored{}, fmt.Errorf("the branch %s is checked out in %s, so nothing was restored; switch away from it first", t.Branch, checkout)
	case branchExists:
		t.Pending.Tip = "" // it is neither to be made, nor deleted on a failure
	}
	t.Pending.Step = stepRestore
	t.Pending.Since = time.Now()
	if err := m.save(t); err != nil {
		return api.Restored{}, err
	}
	if err := m.rebuild(ctx, t, record.Committed); err != nil {
		return api.Restored{}, errors.Join(fmt.Errorf("nothing was restored: %w", err), m.erase(ctx, t, t.stagingDir()))
	}
	note := fmt.Sprintf("restored the worktree %s and the branch %s; `conduit new KIND --dir DIRECTORY` starts an agent there", t.Dir, t.Branch)
	return withNote(about, note), errors.Join(m.finish(t), saved.MarkUndone())
}

// PreviewRestore says what Restore is to do with a save.
func PreviewRestore(about api.Saved) api.Restored {
	return withNote(about, "brings back the worktree "+about.Worktree+" and its branch")
}

func withNote(about api.Saved, note string) api.Restored {
	return api.Restored{From: about, Reverted: api.Reverted{Changes: []api.RevertedFile{}, Git: []string{}, Skipped: []api.Skipped{}, Notes: []string{note}}}
}

// rebuild assembles the checkout in the staging directory, and moves it into place last.
func (m Manager) rebuild(ctx context.Context, t Tree, committed pathList) error {
	if err := m.History.Unpack(ctx, t.Pending.CopyID); err != nil {
		return err
	}
	if t.Pending.Tip != "" {
		const mustBeNew = ""
		if err := m.git(t.repoDir()).Do(ctx, "update-ref", git.Heads+t.Branch, t.Pending.Tip, mustBeNew); err != nil {
			return err
		}
	}
	if len(committed) > 0 {
		repo := m.git(t.stagingDir())
		repo.Input = string(committed)
		if err := repo.Do(ctx, "checkout-index", "--index", "-z", "--stdin"); err != nil {
			return err
		}
	}
	return os.Rename(t.stagingDir(), t.Dir)
}
