package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/history"
	"conduit/workspace/project"
)

// CheckRemoval says what Remove would do, and fails if it would refuse.
func (m Manager) CheckRemoval(ctx context.Context, t Tree, discard bool) (api.RemovalReport, error) {
	inv, err := m.checkRemoval(ctx, t, discard)
	return inv.report(t), err
}

func (m Manager) checkRemoval(ctx context.Context, t Tree, discard bool) (inventory, error) {
	if !discard {
		work, err := t.Work(ctx)
		if err != nil {
			return inventory{}, err
		}
		if !t.ownsBranch() { // it stays, and so do its commits
			work.Unmerged, err = t.countCommits(ctx, append(t.mergedRevisions(ctx), git.Heads+t.Branch))
			if err != nil {
				return inventory{}, err
			}
		}
		if work.Summary() != "" {
			return inventory{}, work.Refusal(t.Dir)
		}
	}
	if t.isLocked() {
		return inventory{}, fmt.Errorf("%s is locked; run `git worktree unlock` on it first", t.Dir)
	}
	inv, err := t.inventory(ctx)
	if err != nil {
		return inventory{}, err
	}
	plan, err := inv.plan(t.Dir)
	if err == nil {
		err = plan.Check()
	}
	if err != nil {
		return inventory{}, inv.cannotSave(t, err)
	}
	return inv, nil
}

// isLocked reports whether the person has run `git worktree lock`. The lock that an
// interrupted `git worktree add` leaves does not count.
func (t Tree) isLocked() bool {
	gitDir := t.gitDir()
	if gitDir == "" {
		return false
	}
	return exists(filepath.Join(gitDir, "locked")) && exists(filepath.Join(gitDir, "index"))
}

func (inv inventory) cannotSave(t Tree, cause error) error {
	return fmt.Errorf("what only %s holds cannot be saved (%w); move or delete what you can of it: %s", t.Dir, cause, textfmt.Some(inv.names, 8))
}

func (inv inventory) report(t Tree) api.RemovalReport {
	return api.RemovalReport{Dir: t.Dir, Branch: t.Branch, BranchStays: !t.ownsBranch(), Saved: inv.names, Unsaved: inv.unsaved, Days: int(history.KeepContent / (24 * time.Hour))}
}

// Remove deletes a checkout and the branch that was made for it, and forgets its agents. It
// first saves all that Restore needs. Unless told to discard it, it refuses to delete work.
// The report has an UndoID if the worktree is gone, even when there is an error.
func (m Manager) Remove(ctx context.Context, t Tree, discard bool) (api.RemovalReport, error) {
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return api.RemovalReport{}, err
	}
	defer unlock()
	t, err = m.reload(t)
	if err != nil {
		return api.RemovalReport{}, err
	}
	return m.remove(context.WithoutCancel(ctx), t, discard)
}

func (m Manager) remove(ctx context.Context, t Tree, discard bool) (api.RemovalReport, error) {
	inv, err := m.checkRemoval(ctx, t, discard)
	if err != nil {
		return api.RemovalReport{}, err
	}
	tip, _ := m.git(t.repoDir()).BranchTip(ctx, t.Branch)
	id := filepath.Base(t.Dir) + "-" + strings.ToLower(rand.Text()[:5])
	t.Pending = pending{Step: stepSave, Since: time.Now(), CopyID: id, GitDir: inv.gitDir, Tip: tip}
	if err := m.save(t); err != nil {
		return api.RemovalReport{}, err
	}
	err = m.saveCopy(ctx, t, inv, discard)
	if err == nil {
		t.Pending.Step = stepErase
		err = m.save(t)
	}
	if err != nil {
		return api.RemovalReport{}, errors.Join(inv.cannotSave(t, err), m.cancelRemoval(t))
	}
	report := inv.report(t)
	report.UndoID = id
	return report, m.erase(ctx, t, t.stagingDir())
}

// stagingDir is where the checkout is kept while it is saved, deleted or restored. It is
// moved by one rename, so t.Dir is always either complete or absent.
func (t Tree) stagingDir() string {
	return filepath.Join(filepath.Dir(t.Dir), ".conduit-"+t.Pending.CopyID)
}

// removedTree is the record that goes with a worktree's saved copy.
type removedTree struct {
	// Tree has the removal as its pending change.
	Tree Tree `json:"tree"`
	// Committed are the files that the copy lacks, since git has them.
	Committed pathList `json:"committed"`
}

func recordIn(saved history.Save) store.Doc[removedTree] {
	return store.Doc[removedTree](saved.File("worktree.json"))
}

func (m Manager) saveCopy(ctx context.Context, t Tree, inv inventory, discard bool) error {
	if err := os.Rename(t.Dir, t.stagingDir()); err != nil {
		return err
	}
	plan, err := inv.plan(t.stagingDir())
	if err != nil {
		return err
	}
	command := "conduit worktree rm " + t.Branch
	if discard {
		command += " --discard"
	}
	owner, known := m.Projects.At(t.Repo)
	if !known {
		owner = api.Project{ID: project.IDOf(t.Repo), Name: project.NameOf(t.Repo)}
	}
	saved, err := m.History.Keep(ctx, api.Saved{
		ID: t.Pending.CopyID, Agent: filepath.Base(t.Dir), Project: owner.Name, ProjectID: owner.ID,
		Command: command, Dir: t.Dir, Worktree: t.Dir,
	}, plan)
	if err != nil {
		return err
	}
	return recordIn(saved).Save(removedTree{Tree: t, Committed: listOf(inv.committed)})
}

// cancelRemoval takes back a removal that has deleted nothing yet.
func (m Manager) cancelRemoval(t Tree) error {
	if exists(t.stagingDir()) {
		if err := os.Rename(t.stagingDir(), t.Dir); err != nil {
			return err
		}
	}
	m.History.Discard(t.Pending.CopyID)
	return m.finish(t)
}

// erase deletes whatever exists of a worktree whose files are at checkout. It is
// idempotent, and continues after an error.
func (m Manager) erase(ctx context.Context, t Tree, checkout string) error {
	var errs []error
	if t.Pending.Step == stepErase {
		errs = append(errs, m.Agents.ForgetIn(ctx, t))
	}
	if t.Pending.GitDir != "" {
		errs = append(errs, removeAll(t.Pending.GitDir))
		os.Remove(filepath.Dir(t.Pending.GitDir)) // succeeds only if it is now empty
	}
	errs = append(errs, m.deleteBranch(ctx, t), removeAll(checkout))
	os.Remove(filepath.Dir(t.Dir)) // likewise
	return errors.Join(append(errs, m.forget(t))...)
}

// deleteBranch spares the person's branch, and one that has gained a commit since the
// removal began.
func (m Manager) deleteBranch(ctx context.Context, t Tree) error {
	repo := m.git(t.repoDir())
	if tip, found := repo.BranchTip(ctx, t.Branch); !found || tip != t.Pending.Tip || !t.ownsBranch() {
		return nil
	}
	return repo.Do(ctx, "branch", "-D", t.Branch)
}

// removeAll is os.RemoveAll for a tree that may have read-only folders.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, store.DirMode) // what still fails is reported below
		}
		return nil
	})
	return os.RemoveAll(dir)
}
