package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each test builds the state that a kill would leave at one step, and then recovers.

// wantRecovery runs Recover, which must give one notice with the text, or none for "".
func (f *fixture) wantRecovery(text string) {
	f.t.Helper()
	notices := f.Recover(f.t.Context())
	if text == "" && len(notices) > 0 || text != "" && (len(notices) != 1 || !strings.Contains(notices[0], text)) {
		f.t.Errorf("the notices are %q, want %q", notices, text)
	}
	trees, err := f.records()
	f.check(err)
	for _, tree := range trees {
		if tree.Pending.Step != "" {
			f.t.Errorf("%s is still pending", tree.Pending.Step)
		}
	}
}

func TestRecoverRemovesNewWorktreeWithoutAgent(t *testing.T) {
	f := newFixture(t)
	_, err := f.Create(t.Context(), f.request())
	f.check(err)
	f.wantRecovery("was cut short, so it is removed")
	f.wantNoTree()
}

func TestRecoverKeepsNewWorktreeWhoseAgentStarted(t *testing.T) {
	f := newFixture(t)
	made, err := f.Create(t.Context(), f.request())
	f.check(err)
	f.agents.started = true
	f.wantRecovery("")
	f.wantFile(made.Dir, "a.txt", "one\n")
}

// beginMerge stores a pending merge that changes a.txt and adds new/b.txt.
func (f *fixture) beginMerge() Tree {
	f.t.Helper()
	tree := f.newTree()
	f.write(tree.Dir, "a.txt", "changed\n")
	f.commit(tree.Dir, "new/b.txt", "two\n")
	move, err := f.prepareMerge(f.t.Context(), tree, MergeOrder{})
	f.check(err)
	tree.Pending = pending{Step: stepMerge, Since: time.Now(), Move: move}
	f.check(f.save(tree))
	return tree
}

func TestRecoverRollsBackHalfWrittenMerge(t *testing.T) {
	f := newFixture(t)
	f.beginMerge()
	f.write(f.repo, "a.txt", "changed\n")
	f.write(f.repo, "new/b.txt", "tw")
	f.wantRecovery("main is as it was before")
	f.wantFile(f.repo, "a.txt", "one\n")
	if exists(filepath.Join(f.repo, "new")) {
		t.Error("the new folder is left")
	}
}

func TestRecoverKeepsEditMadeAfterMergeBegan(t *testing.T) {
	f := newFixture(t)
	f.beginMerge()
	f.write(f.repo, "a.txt", "the person's\n")
	f.wantRecovery("edited meanwhile")
	f.wantFile(f.repo, "a.txt", "the person's\n")
}

func TestRecoverKeepsMergeOnceBranchHasMoved(t *testing.T) {
	f := newFixture(t)
	f.check(f.fastForward(t.Context(), f.beginMerge()))
	f.wantRecovery("")
	f.wantFile(f.repo, "new/b.txt", "two\n")
}

// beginRemoval stores a removal at a step, with the checkout in its staging directory.
func (f *fixture) beginRemoval(at step) Tree {
	f.t.Helper()
	tree := f.newTree()
	tree.Pending = pending{Step: at, Since: time.Now(), CopyID: "copy", GitDir: tree.gitDir(), Tip: tree.Base}
	f.check(f.save(tree))
	f.check(os.Rename(tree.Dir, tree.stagingDir()))
	return tree
}

func TestRecoverCancelsRemovalThatWasStillSaving(t *testing.T) {
	f := newFixture(t)
	tree := f.beginRemoval(stepSave)
	f.wantRecovery("it is still there")
	f.wantFile(tree.Dir, "a.txt", "one\n")
}

func TestRecoverFinishesRemovalThatWasErasing(t *testing.T) {
	f := newFixture(t)
	f.beginRemoval(stepErase)
	f.wantRecovery("`conduit undo copy` brings it back")
	f.wantNoTree()
}

func TestRecoverRollsBackUnfinishedRestore(t *testing.T) {
	f := newFixture(t)
	f.beginRemoval(stepRestore)
	f.wantRecovery("run `conduit undo copy` again")
	f.wantNoTree()
}
