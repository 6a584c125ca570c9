package worktree

import (
	"path/filepath"
	"testing"
	"time"

	"conduit/workspace/project"
)

func (f *fixture) onBranch(branch string) (Created, error) {
	request := f.request()
	request.Branch = branch
	return f.Create(f.t.Context(), request)
}

// withFeature makes the branch "feature" in a repository, one commit ahead of main.
func (f *fixture) withFeature(repo string) (tip string) {
	f.t.Helper()
	f.runGit(repo, "switch", "-qc", "feature")
	f.commit(repo, "b.txt", "two\n")
	defer f.runGit(repo, "switch", "-q", "main")
	return f.head(repo)
}

func (f *fixture) wantTip(branch, want string) {
	f.t.Helper()
	if tip, _ := f.git(f.repo).BranchTip(f.t.Context(), branch); tip != want {
		f.t.Fatalf("%s is at %q, want %q", branch, tip, want)
	}
}

func TestBranchOfThePersonOutlivesEveryEndOfItsWorktree(t *testing.T) {
	f := newFixture(t)
	tip := f.withFeature(f.repo)
	takeUp := func() Tree {
		made, err := f.onBranch("feature")
		f.check(err)
		f.wantFile(made.Dir, "b.txt", "two\n")
		return made.Tree
	}

	f.check(f.Abandon(t.Context(), takeUp()))
	f.wantTip("feature", tip)

	takeUp()
	f.wantRecovery("was cut short")
	f.wantTip("feature", tip)

	tree := takeUp()
	f.check(f.Keep(tree))
	f.commit(tree.Dir, "c.txt", "three\n")
	tip = f.head(tree.Dir)
	f.wantWork(f.stored(), "2 unmerged commits")
	report, err := f.Remove(t.Context(), tree, false)
	f.check(err)
	f.wantTip("feature", tip)
	f.wantNoTree()
	if !report.BranchStays {
		t.Errorf("it reports %q", report.Lines())
	}

	f.runGit(f.repo, "switch", "-q", "feature")
	_, err = f.Restore(t.Context(), report.UndoID)
	f.wantError(err, "is checked out in "+f.repo)
	_, err = f.onBranch("feature")
	f.wantError(err, "is checked out in "+f.repo)
	f.runGit(f.repo, "switch", "-q", "main")
	_, err = f.Restore(t.Context(), report.UndoID)
	f.check(err)

	f.write(tree.Dir, "draft", "")
	_, err = f.Remove(t.Context(), tree, false)
	f.wantError(err, "holds 1 uncommitted file;")
	_, err = f.Remove(t.Context(), tree, true)
	f.check(err)
	f.wantTip("feature", tip)
}

func TestBranchThatThePersonMadeAfterAKillIsSpared(t *testing.T) {
	f := newFixture(t)
	base := f.head(f.repo)
	f.check(f.save(Tree{
		Dir: f.repo + ".worktrees/alice", Repo: f.repo, Branch: "feature", Base: base,
		Pending: pending{Step: stepCreate, Since: time.Now(), Tip: base},
	}))
	tip := f.withFeature(f.repo)
	f.wantRecovery("was cut short")
	f.wantTip("feature", tip)
}

func TestBranchThatOnlyARemoteHasIsFetchedAndTracked(t *testing.T) {
	f := newFixture(t)
	remote := filepath.Join(filepath.Dir(f.repo), "remote")
	f.runGit(f.repo, "clone", "-q", ".", remote)
	f.runGit(f.repo, "remote", "add", "-t", "main", "origin", remote)
	tip := f.withFeature(remote)

	made, err := f.onBranch("feature")
	f.check(err)
	f.wantTip("feature", tip)
	f.check(f.Abandon(t.Context(), made.Tree))
	f.wantTip("feature", "")

	f.runGit(f.repo, "remote", "add", "-f", "fork", remote)
	_, err = f.onBranch("feature")
	f.wantError(err, "fork and origin each have")
	_, err = f.onBranch("origin/nothing")
	f.wantError(err, "no branch nothing was found on the remote origin")
	made, err = f.onBranch("fork/feature")
	f.check(err)
	f.check(f.Keep(made.Tree))
	if upstream := f.runGit(made.Dir, "rev-parse", "--abbrev-ref", "@{upstream}"); upstream != "fork/feature" {
		t.Errorf("its upstream is %s", upstream)
	}
	_, err = f.Remove(t.Context(), made.Tree, true)
	f.check(err)
	f.wantTip("feature", tip)
}

func TestBranchThatIsNewGoesWithItsWorktree(t *testing.T) {
	f := newFixture(t)
	f.runGit(f.repo, "remote", "add", "origin", f.repo+".gone")
	made, err := f.onBranch("fix/ログイン")
	f.check(err)
	if len(made.Skipped) != 1 || made.Target != "main" {
		t.Errorf("with a remote that is gone it made %+v", made)
	}
	f.check(f.Keep(made.Tree))
	f.wantTip("fix/ログイン", f.head(f.repo))
	_, err = f.Remove(t.Context(), made.Tree, false)
	f.check(err)
	f.wantTip("fix/ログイン", "")
}

func TestBranchNamesStayText(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"-x", "--force", "a..b", "$(x)", "a;b", "a b", "@{-1}", "@", "HEAD", "x.lock", "refs/heads/main", "a\x00", "a\u202eb"} {
		_, err := f.onBranch(name)
		f.wantError(err, "is not a valid branch name")
	}
	_, err := f.onBranch("main/sub")
	f.wantError(err, "refs/heads/main' exists")
	f.wantNoTree()
	if branches := f.runGit(f.repo, "branch", "--format=%(refname)"); branches != "refs/heads/main" {
		t.Errorf("the branches are %s", branches)
	}
}

func TestCreateEachStartsFromABranchThatExistsAndMakesAllOrNone(t *testing.T) {
	f := newFixture(t)
	tip := f.withFeature(f.repo)
	request := f.request()
	request.Branch = "feature"
	request.Taken = func(string) bool { return false }
	made, err := f.CreateEach(t.Context(), request, []string{"-a", "-a"})
	f.check(err)
	f.wantTip("feature-a", tip)
	f.wantTip("feature-a-2", tip)
	if made[1].Name != "alice-a-2" || made[1].Target != "feature" {
		t.Errorf("the second is %+v", made[1])
	}
	f.check(f.AbandonEach(t.Context(), made))

	f.write(f.repo, project.SettingsFile, "[worktree]\nsetup = 'case $PWD in *-second) exit 1; esac'\n")
	trust := project.TrustIn(f.Paths)
	files, err := trust.Files(f.project)
	f.check(err)
	f.check(trust.Set(f.project, files))
	_, err = f.CreateEach(t.Context(), request, []string{"-first", "-second"})
	f.wantError(err, "set-up command")
	f.wantNoTree()
	f.wantTip("feature-first", "")
	f.wantTip("feature", tip)
}
