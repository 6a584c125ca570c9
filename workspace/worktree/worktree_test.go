package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/workspace/project"
)

func TestCreateStartsInMatchingDirectory(t *testing.T) {
	f := newFixture(t)
	f.commit(f.repo, "web/b.txt", "two\n")
	request := f.request()
	request.Dir = filepath.Join(f.repo, "web")
	made, err := f.Create(t.Context(), request)
	f.check(err)
	if made.Branch != "conduit/alice" || made.Target != "main" || made.Base != f.head(f.repo) || made.Start != filepath.Join(made.Dir, "web") {
		t.Errorf("made %+v", made)
	}
	f.wantFile(made.Start, "b.txt", "two\n")
	f.check(f.Abandon(t.Context(), made.Tree))
	f.wantNoTree()
}

func TestCreateNeverTakesOverBranch(t *testing.T) {
	f := newFixture(t)
	f.runGit(f.repo, "branch", "conduit/alice")
	request := f.request()
	_, err := f.Create(t.Context(), request)
	f.wantError(err, "conduit/alice already exists")

	request.Taken = func(string) bool { return false }
	made, err := f.Create(t.Context(), request)
	f.check(err)
	if made.Name == "alice" || made.Branch != branchPrefix+made.Name {
		t.Errorf("made %+v", made)
	}
}

func TestCreateRefusesUnknownBase(t *testing.T) {
	f := newFixture(t)
	request := f.request()
	request.Base = "nowhere"
	_, err := f.Create(t.Context(), request)
	f.wantError(err, `no branch or commit "nowhere"`)
	f.wantNoTree()
}

// trustSetup writes and trusts a project.toml that copies .env and runs the command.
func (f *fixture) trustSetup(command string) {
	f.t.Helper()
	f.write(f.repo, ".env", "PORT=1\n")
	f.write(f.repo, project.SettingsFile, fmt.Sprintf("[worktree]\ncopy = ['.env']\nsetup = %q\n", command))
	trust := project.TrustIn(f.Paths)
	files, err := trust.Files(f.project)
	f.check(err)
	f.check(trust.Set(f.project, files))
}

func TestSetupCopiesIgnoredFilesAndThenRunsCommand(t *testing.T) {
	f := newFixture(t)
	f.trustSetup("cat .env >seen")
	f.wantFile(f.newTree().Dir, "seen", "PORT=1\n")
}

func TestSetupIsSkippedOnceChanged(t *testing.T) {
	f := newFixture(t)
	f.trustSetup("true")
	f.write(f.repo, project.SettingsFile, "[worktree]\nsetup = 'touch ran'\n")
	made, err := f.Create(t.Context(), f.request())
	f.check(err)
	if exists(filepath.Join(made.Dir, "ran")) || len(made.Skipped) != 1 || !strings.Contains(made.Skipped[0], "not trusted") {
		t.Errorf("made %+v", made)
	}
}

func TestSetupFailureQuotesEndOfOutputAndLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.trustSetup("printf '%20000d is the cause' 7; exit 3")
	_, err := f.Create(t.Context(), f.request())
	f.wantError(err, "\n7 is the cause")
	f.wantNoTree()
}

func TestWorkCountsCommitsFilesAndNestedRepositories(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.wantWork(tree, "")
	f.commit(tree.Dir, "b.txt", "two\n")
	f.write(tree.Dir, "a.txt", "changed\n")
	f.write(tree.Dir, ".env", "ignored\n")
	f.wantWork(tree, "1 unmerged commit and 1 uncommitted file")
	f.runGit(tree.Dir, "init", "-q", "--template=", "lib")
	f.wantWork(tree, "1 unmerged commit and 2 uncommitted files and work in the nested repository lib")
}

func TestDiffShowsEveryStageAndChangesNothing(t *testing.T) {
	f := newFixture(t)
	base := f.head(f.repo)
	f.commit(f.repo, "b.txt", "two\n")
	f.write(f.repo, "a.txt", "changed\n")
	f.write(f.repo, "c.bin", "\x00")
	f.write(f.repo, "d.txt", strings.Repeat("x", maxFile+1))
	f.write(f.repo, ".env", "ignored\n")
	status := f.runGit(f.repo, "status", "--short")

	diff, err := Diff(t.Context(), f.repo, base, api.UsualContext)
	f.check(err)
	var got []string
	for _, file := range diff.Files {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s +%d -%d %s", file.Path, file.Change, file.Stage, file.Added, file.Removed, file.Note)))
	}
	want := []string{
		"a.txt modified uncommitted +1 -1",
		"b.txt added committed +1 -0",
		"c.bin added untracked +0 -0 binary",
		"d.txt added untracked +0 -0 " + tooLarge,
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if hunks := diff.Files[0].Hunks; len(hunks) != 1 || !slices.Equal(hunks[0].Lines, []string{"-one", "+changed"}) {
		t.Errorf("the hunks are %+v", hunks)
	}
	if after := f.runGit(f.repo, "status", "--short"); after != status {
		t.Errorf("the status was\n%s\nand is\n%s", status, after)
	}
}

func TestDiffSeesRenameMadeWithoutGit(t *testing.T) {
	f := newFixture(t)
	f.check(os.Rename(filepath.Join(f.repo, "a.txt"), filepath.Join(f.repo, "b.txt")))
	diff, err := Diff(t.Context(), f.repo, "HEAD", api.UsualContext)
	f.check(err)
	if len(diff.Files) != 1 || diff.Files[0].Title() != "a.txt → b.txt" {
		t.Errorf("the files are %+v", diff.Files)
	}
}

func TestMergePutsWorkOnTarget(t *testing.T) {
	for name, c := range map[string]struct {
		targetMoves, squash bool
		parents             int
	}{
		"fast-forward": {parents: 1},
		"merge commit": {targetMoves: true, parents: 2},
		"squash":       {targetMoves: true, squash: true, parents: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			tree := f.newTree()
			f.commit(tree.Dir, "b.txt", "two\n")
			if c.targetMoves {
				f.commit(f.repo, "c.txt", "three\n")
			}
			merged, err := f.Merge(t.Context(), tree, MergeOrder{Merge: api.Merge{Squash: c.squash}})
			f.check(err)
			if merged != (api.Merged{Into: "main", Commit: f.head(f.repo)}) {
				t.Errorf("merged %+v", merged)
			}
			if parents := strings.Fields(f.runGit(f.repo, "log", "-1", "--format=%P")); len(parents) != c.parents {
				t.Errorf("the parents are %q, want %d", parents, c.parents)
			}
			f.wantFile(f.repo, "b.txt", "two\n")
			f.wantWork(f.stored(), "")
		})
	}
}

func TestMergeCommitsWorkOnlyWhenAsked(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.write(tree.Dir, "b.txt", "two\n")
	_, err := f.Merge(t.Context(), tree, MergeOrder{})
	f.wantError(err, "1 uncommitted file")
	_, err = f.Merge(t.Context(), tree, MergeOrder{Merge: api.Merge{Commit: true}})
	f.check(err)
	f.wantFile(f.repo, "b.txt", "two\n")
}

func TestMergeRefusesTargetWithUncommittedChanges(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "a.txt", "the agent's\n")
	f.write(f.repo, "a.txt", "the person's\n")
	_, err := f.Merge(t.Context(), tree, MergeOrder{})
	f.wantError(err, "main has uncommitted changes")
	f.wantFile(f.repo, "a.txt", "the person's\n")
}

func TestMergeConflictLeavesTargetUntouched(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "a.txt", "the agent's\n")
	f.commit(f.repo, "a.txt", "the person's\n")
	before := f.head(f.repo)
	_, err := f.Merge(t.Context(), tree, MergeOrder{})
	conflict, ok := errors.AsType[*Conflict](err)
	if !ok || conflict.Into != "main" || !slices.Equal(conflict.Files, []string{"a.txt"}) {
		t.Fatalf("the error is %v", err)
	}
	if after := f.head(f.repo); after != before {
		t.Errorf("main moved from %s to %s", before, after)
	}
	f.wantFile(f.repo, "a.txt", "the person's\n")
}

func TestRemoveNeedsDiscardForWorkAndCanBeRestored(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.commit(tree.Dir, "b.txt", "two\n")
	f.write(tree.Dir, ".env", "ignored\n")
	tip := f.head(tree.Dir)
	_, err := f.Remove(t.Context(), tree, false)
	f.wantError(err, "1 unmerged commit")

	report, err := f.Remove(t.Context(), tree, true)
	f.check(err)
	f.wantNoTree()
	if !slices.Equal(report.Saved, []string{"1 commit on no other branch", ".env"}) || !slices.Equal(f.agents.forgotten, []string{tree.Dir}) {
		t.Errorf("the report is %+v, and the agents forgotten are those in %q", report, f.agents.forgotten)
	}

	_, err = f.Restore(t.Context(), report.UndoID)
	f.check(err)
	f.wantFile(tree.Dir, "b.txt", "two\n")
	f.wantFile(tree.Dir, ".env", "ignored\n")
	if restored := f.head(tree.Dir); restored != tip {
		t.Errorf("the branch is at %s, want %s", restored, tip)
	}
}

func TestRemoveRefusesLockedWorktree(t *testing.T) {
	f := newFixture(t)
	tree := f.newTree()
	f.runGit(f.repo, "worktree", "lock", tree.Dir)
	_, err := f.Remove(t.Context(), tree, true)
	f.wantError(err, "is locked")
	f.wantFile(tree.Dir, "a.txt", "one\n")
}
