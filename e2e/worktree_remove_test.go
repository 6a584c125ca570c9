package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

// collectGarbage leaves git with no object that is unreachable.
const collectGarbage = "git reflog expire --expire=now --all; git gc -q --prune=now"

func TestWorktreeRemovalSavesAndNamesWhatExistsNowhereElse(t *testing.T) {
	for name, test := range map[string]struct{ script, named, check, want string }{
		"an ignored file": {"echo KEY >.env", ".env", "cat .env", "KEY"},
		"a repository under an ignored folder": {
			"git init -q vendor/tool; git -C vendor/tool commit -q --allow-empty -m Mine", "vendor/", "git -C vendor/tool log --format=%s", "Mine",
		},
		"a file in an empty submodule folder": {"echo notes >lib/notes", "lib/", "cat lib/notes", "notes"},
		"a skip-worktree edit":                {"git update-index --skip-worktree README.md; echo mine >README.md", "README.md", "cat README.md", "mine"},
		"an assume-unchanged edit":            {"git update-index --assume-unchanged README.md; echo mine >README.md", "README.md", "cat README.md", "mine"},
		"a commit in the reflog": {
			"git switch -q --detach; echo x >x; git add x; git commit -qm Lone; git rev-parse HEAD >../../lone; git switch -q -", "1 commit",
			"git show $(cat ../../lone):x", "x",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			shellIn(t, s, s.Project, `printf '.env\nvendor\n' >.gitignore; git add .
				git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm Base; mkdir lib`)
			_, dir := inWorktree(s, "alice")
			shellIn(t, s, dir, test.script)
			if said := s.Must("rm", "--force", "alice"); !harness.ContainsAll(said, dir, "Saved first: ", test.named, "conduit undo alice-") {
				t.Errorf("rm said %q", said)
			}
			wantNoWorktree(t, s)
			shellIn(t, s, s.Project, collectGarbage)
			s.Must("undo")
			if got := shellIn(t, s, dir, test.check); got != test.want {
				t.Errorf("it is back as %q", got)
			}
		})
	}
}

func TestWorktreeRemovalKeepsTheLastRefToACommit(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, "git switch -qc spike; git commit -q --allow-empty -m Spike")
	_, fromSpike := inWorktree(s, "alice")
	shellIn(t, s, s.Project, "git switch -q main; git branch -D spike")
	_, withOwnRef := inWorktree(s, "bob")
	shellIn(t, s, withOwnRef, "git update-ref refs/worktree/idea $(git commit-tree -m Idea -p HEAD HEAD^{tree})")
	for name, dir := range map[string]string{"alice": fromSpike, "bob": withOwnRef} {
		if said := s.Must("rm", "--force", name); !strings.Contains(said, "1 unmerged commit") || !s.Exists(dir) {
			t.Errorf("rm %s said %q", name, said)
		}
	}
}

func TestWorktreeRemovalWithDiscardIsUndone(t *testing.T) {
	s := harness.New(t)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, historytest.Work+"echo staged >README.md; git add README.md; echo later >README.md")
	const gitState = "git status -sb; git log --format=%H; git show :README.md"
	files := historytest.Snapshot(t, dir, false)
	state := shellIn(t, s, dir, gitState)

	if said := s.Must("worktree", "rm", "--discard", "alice"); !harness.ContainsAll(said, "1 commit on no other branch", "src/edited.go") {
		t.Errorf("it said %q", said)
	}
	wantNoWorktree(t, s)
	shellIn(t, s, s.Project, collectGarbage)
	saved := harness.JSON[[]api.Saved](s, "undo", "--list")
	if len(saved) != 1 {
		t.Fatalf("the copies are %+v", saved)
	}
	inWorktree(s, "alice")
	s.Refuses("nothing was restored", "undo", saved[0].ID)
	s.Must("rm", "--force", "alice")

	s.Must("undo", saved[0].ID)
	if diff := cmp.Diff(files, historytest.Snapshot(t, dir, false)); diff != "" {
		t.Error(diff)
	}
	if got := shellIn(t, s, dir, gitState); got != state {
		t.Errorf("git went from\n%s\nto\n%s", state, got)
	}
	s.Must("merge", "conduit/alice", "--commit", "--remove")
}

func TestWorktreeRemovalLeavesOutOnlyLargeBuildOutput(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, `printf 'node_modules\ndata\n' >.gitignore; git add .; git commit -qm Ignore`)
	_, dir := inWorktree(s, "alice")
	for _, file := range []string{dir + "/node_modules/big", dir + "/data/app.db"} {
		s.Write(file, "")
		s.Check(os.Truncate(file, 3_000_000_000))
	}
	s.Refuses("cannot be saved", "worktree", "rm", "--discard", "alice")
	if s.Agent("alice").State == api.Exited {
		t.Error("the refusal has stopped alice")
	}
	s.Write(dir+"/data/app.db", "rows\n")
	if said := s.Must("worktree", "rm", "alice"); !harness.ContainsAll(said, "Saved first: data/", "large build output: node_modules/") {
		t.Errorf("it said %q", said)
	}
	s.Must("undo")
	if s.Read(dir+"/data/app.db") != "rows\n" || s.Exists(dir+"/node_modules") {
		t.Errorf("it is back as %s", shellIn(t, s, dir, "ls -R"))
	}
}

func TestWorktreeRemovalTakesAHalfMadeCheckoutButNotALockedOne(t *testing.T) {
	s := harness.New(t)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "git worktree lock --reason initializing .")
	s.Refuses("git worktree unlock", "worktree", "rm", "--discard", "alice")
	shellIn(t, s, s.Project, "cd .git/worktrees/alice; rm index; touch index.lock")
	s.Must("worktree", "rm", "--discard", "alice")
	wantNoWorktree(t, s)
}

func TestWorktreeRemovalDialogsNameWhatGoes(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, "echo .env >.gitignore; git add .; git commit -qm Ignore")
	_, dir := inWorktree(s, "alice")
	s.Write(dir+"/.env", "KEY\n")
	s.Write(dir+"/draft", "work\n")
	term := s.Attach(100, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "X")
	term.WaitFor("Forget alice?", "The worktree is kept")
	term.Shoot("forget-keeps-worktree")
	term.Keys("n")
	term.WaitGone("Forget alice?")

	s.Check(os.Remove(dir + "/draft"))
	term.Keys("C-b", "v")
	term.WaitFor("No changes")
	term.Keys("x")
	term.WaitFor("Remove the worktree?", "Saved first: .env")
	term.Shoot("diff-remove")
	term.Keys("n")
	term.WaitGone("Remove the worktree?")
	term.Keys("q")
	term.WaitGone("No changes")

	term.Keys("C-b", "X")
	term.WaitFor("Forget alice?", "conduit/alice", "Saved first: .env")
	term.Shoot("forget-removes-worktree")
	term.Keys("y")
	term.WaitFor("conduit undo alice-")
	term.Shoot("forget-done")
	wantNoWorktree(t, s)
}
