package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"conduit/internal/git"
	"conduit/workspace/project"
)

// step names the operation that is under way on a worktree.
type step string

// The comments say what Recover does with each step after a kill.
const (
	stepCreate  step = "create"  // removed, unless its agent has started
	stepAbandon step = "abandon" // finished
	stepCommit  step = "commit"  // only git's locks are removed
	stepMerge   step = "merge"   // taken back, unless the branch has moved
	stepSave    step = "save"    // taken back
	stepErase   step = "erase"   // finished
	stepRestore step = "restore" // taken back, unless the checkout is in place
)

// pending is an operation that has started and not finished. It is stored first, for
// Recover.
type pending struct {
	Step  step       `json:"step"`
	Since time.Time  `json:"since"`
	Move  branchMove `json:"move,omitzero"`
	// CopyID names the saved copy that is being made or restored.
	CopyID string `json:"copy_id,omitempty"`
	// GitDir is to be deleted with the checkout, and so is the branch if it is at Tip.
	GitDir string `json:"git_dir,omitempty"`
	Tip    string `json:"tip,omitempty"`
}

// Recover finishes or takes back each change that a kill has cut short. It must run
// before any other change. It returns what the person should be told.
func (m Manager) Recover(ctx context.Context) (notices []string) {
	trees, err := m.records()
	if err != nil {
		return []string{err.Error()}
	}
	for _, t := range trees {
		if err := t.trial().removeTrial(); err != nil {
			notices = append(notices, fmt.Sprintf("the checkout in which a merge was checked is left: %v", err))
		}
		if t.Pending.Step == "" {
			continue
		}
		outcome, err := m.recover(ctx, t)
		if err != nil {
			outcome = fmt.Sprintf("a change to the worktree %s was cut short, and cleaning up failed: %v", t.Dir, err)
		}
		if outcome != "" {
			notices = append(notices, outcome)
		}
	}
	return notices
}

func (m Manager) recover(ctx context.Context, t Tree) (outcome string, err error) {
	m.awaitOrphanedGit(ctx, t.Repo)
	m, unlock, err := m.lock(t.Repo)
	if err != nil {
		return "", err
	}
	defer unlock()
	git.RemoveStaleLocks(t.Pending.Since, t.pendingLocks()...)

	switch t.Pending.Step {
	case stepCreate:
		return m.recoverCreation(ctx, t)
	case stepAbandon:
		return "", m.erase(ctx, t, t.Dir)
	case stepMerge:
		merged, err := m.finishMerge(ctx, t)
		if merged {
			return "", err
		}
		return fmt.Sprintf("the merge of %s was cut short, and %s is as it was before; merge again", t.Branch, t.Pending.Move.Branch), err
	case stepSave:
		return fmt.Sprintf("the removal of %s was cut short, and it is still there", t.Dir), m.cancelRemoval(t)
	case stepErase:
		outcome := fmt.Sprintf("the removal of %s is finished; `conduit undo %s` brings it back", t.Dir, t.Pending.CopyID)
		return outcome, m.erase(ctx, t, t.stagingDir())
	case stepRestore:
		if !exists(t.Dir) {
			outcome := fmt.Sprintf("bringing back %s was cut short; run `conduit undo %s` again", t.Dir, t.Pending.CopyID)
			return outcome, m.erase(ctx, t, t.stagingDir())
		}
	}
	return "", m.finish(t)
}

func (m Manager) recoverCreation(ctx context.Context, t Tree) (outcome string, err error) {
	outcome = fmt.Sprintf("the making of %s was cut short, so it is removed", t.Dir)
	gitDir := t.gitDir()
	// Git keeps a worktree locked until it has written all of its files.
	if gitDir == "" || !exists(filepath.Join(gitDir, "index")) || exists(filepath.Join(gitDir, "locked")) || !exists(t.Dir) {
		return outcome, m.abandon(ctx, t)
	}
	if m.Agents.AnyIn(t) {
		return "", m.finish(t)
	}
	// It looked usable, so somebody may have worked in it since.
	if err := m.finish(t); err != nil {
		return "", err
	}
	report, err := m.remove(ctx, t, true)
	return fmt.Sprintf("%s; `conduit undo %s` brings it back", outcome, report.UndoID), err
}

// awaitOrphanedGit waits for any git that the last server left running. If the lock
// stays held, that is by a daemon which a hook started, and the lock is replaced.
func (m Manager) awaitOrphanedGit(ctx context.Context, repo string) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	lock := flock.New(m.lockPath(repo))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		os.Remove(lock.Path())
	}
}

// pendingLocks lists the files that git locks during the pending step.
func (t Tree) pendingLocks() (locks []string) {
	add := func(dir string, names ...string) {
		for _, name := range names {
			if dir != "" {
				locks = append(locks, filepath.Join(dir, name))
			}
		}
	}
	common := project.CommonDir(t.Repo)
	switch move := t.Pending.Move; t.Pending.Step {
	case stepMerge:
		add(common, git.Heads+move.Branch+".lock", "objects/maintenance.lock")
		if move.Checkout != "" {
			add(project.GitDir(move.Checkout), "index.lock", "HEAD.lock", "ORIG_HEAD.lock", "AUTO_MERGE.lock")
		}
	case stepCommit:
		add(common, git.Heads+project.Branch(t.Dir)+".lock", "objects/maintenance.lock")
		add(project.GitDir(t.Dir), "index.lock", "HEAD.lock", "AUTO_MERGE.lock")
	default:
		add(common, git.Heads+t.Branch+".lock", "config.lock")
	}
	add(common, "packed-refs.lock", "packed-refs.new")
	return locks
}
