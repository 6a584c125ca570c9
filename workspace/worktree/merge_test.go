package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"conduit/internal/api"
)

func TestMergeKeepsUnrelatedUncommittedChanges(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "b.txt", "two\n")
	f.write(f.repo, "a.txt", "edited\n")
	f.write(f.repo, "staged.txt", "staged\n")
	f.runGit(f.repo, "add", "staged.txt")
	_, err := f.Merge(t.Context(), tree, MergeOrder{})
	f.check(err)
	f.wantFile(f.repo, "b.txt", "two\n")
	if status := f.runGit(f.repo, "status", "-s"); status != "M a.txt\nA  staged.txt" {
		t.Errorf("the person's changes are now %q", status)
	}
}

func TestMergeVerifiesTheMergedResultWithWhatIsInstalled(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "b.txt", "two\n")
	f.write(tree.Dir, ".env", "the agent's\n")
	f.commit(f.repo, "c.txt", "three\n")
	before := f.head(f.repo)
	red := errors.New("red")
	_, err := f.Merge(t.Context(), tree, MergeOrder{Verify: func(_ context.Context, dir, _ string) error {
		f.wantFile(dir, "b.txt", "two\n")
		f.wantFile(dir, "c.txt", "three\n")
		f.wantFile(dir, ".env", "the agent's\n")
		return red
	}})
	if !errors.Is(err, red) || f.head(f.repo) != before || exists(filepath.Join(f.repo, "b.txt")) {
		t.Errorf("after %v, main is at %s", err, f.head(f.repo))
	}
	if exists(tree.trial().Dir) || tree.trial().gitDir() != "" {
		t.Error("the trial checkout is left")
	}
}

func TestMergeVerifiesAgainWhenTheTargetHasMoved(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "b.txt", "two\n")
	sawLateCommit := false
	_, err := f.Merge(t.Context(), tree, MergeOrder{Verify: func(_ context.Context, dir, _ string) error {
		sawLateCommit = exists(filepath.Join(dir, "late.txt"))
		if !sawLateCommit {
			f.commit(f.repo, "late.txt", "late\n")
		}
		return nil
	}})
	f.check(err)
	if !sawLateCommit {
		t.Error("what landed was never verified")
	}
}

func TestMergeMessageComesFromTheSubject(t *testing.T) {
	for want, request := range map[string]api.Merge{
		"Fix $(login)\n\nMerge branch 'conduit/alice'": {Commit: true},
		"Fix $(login)\n\nb.txt":                        {Commit: true, Squash: true},
		"--amend":                                      {Commit: true, Squash: true, Message: "--amend"},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			tree := f.newTree()
			f.commit(tree.Dir, "b.txt", "two\n")
			f.write(tree.Dir, "d.txt", "uncommitted\n")
			f.commit(f.repo, "c.txt", "three\n")
			_, err := f.Merge(t.Context(), tree, MergeOrder{Merge: request, Subject: "Fix $(login)"})
			f.check(err)
			if got := f.runGit(f.repo, "log", "-1", "--format=%B"); got != want {
				t.Errorf("the message is %q", got)
			}
		})
	}
}
