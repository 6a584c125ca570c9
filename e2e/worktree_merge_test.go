package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestWorktreeIsMergedAndRemoved(t *testing.T) {
	s := harness.New(t)
	alice, dir := inWorktree(s, "alice")
	s.Refuses("nothing to merge", "merge", "alice")
	shellIn(t, s, dir, "echo a >a; git add .; git commit -qm A; echo b >b")
	shellIn(t, s, s.Project, "echo c >c; git add .; git commit -qm C; echo dirty >>c")
	for _, command := range []string{"merge --commit alice", "worktree rm --discard alice"} {
		if result := alice.Run("conduit " + command); !strings.Contains(result.Stderr, "an agent may not") {
			t.Errorf("%s by an agent: %s", command, result)
		}
	}
	s.Refuses("1 uncommitted file", "merge", "alice")
	s.Refuses("1 unmerged commit and 1 uncommitted file", "worktree", "rm", "alice")
	alice.Show("still running")

	s.Must("merge", "alice", "--commit", "--remove")
	if got := shellIn(t, s, s.Project, "cat a b c; git status -s; git log -1 --merges --format=%s"); got != "a\nb\nc\ndirty\n M c\nMerge branch 'conduit/alice'" {
		t.Errorf("main has %q", got)
	}
	wantNoWorktree(t, s)
}

func TestMergeSquashCountsAsMergedOnlyWhileTheTargetHasIt(t *testing.T) {
	s := harness.New(t)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "for f in a b; do echo $f >$f; git add .; git commit -qm \"Add $f\"; done")
	shellIn(t, s, s.Project, "git switch -qc elsewhere")
	s.Must("merge", "alice", "--squash")
	if got := shellIn(t, s, s.Project, "ls; git log --format=%B elsewhere..main; git show main:b"); got != "README.md\nAdd a\n\nAdd b\n\nb" {
		t.Errorf("after the squash: %q", got)
	}
	if text := s.Must("diff", "alice"); text != "No changes." {
		t.Errorf("the diff after it: %s", text)
	}
	s.Refuses("nothing to merge", "merge", "alice", "--squash")

	shellIn(t, s, s.Project, "git branch -f main elsewhere")
	s.Refuses("2 unmerged commits", "worktree", "rm", "alice")
	s.Must("merge", "alice", "--squash", "--into", "elsewhere", "--remove")
	if s.Read("b") != "b\n" {
		t.Error("the squash is not in the checkout")
	}
	wantNoWorktree(t, s)
}

func TestMergeConflictsGoBackToTheAgent(t *testing.T) {
	s := harness.New(t)
	alice, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "echo hers >README.md; git commit -qam Hers")
	shellIn(t, s, s.Project, "echo mine >README.md; echo other >other; git add .; git commit -qm Mine")
	const state = "git rev-parse HEAD; git status -s; cat README.md; ls .git"
	before := shellIn(t, s, s.Project, state)
	s.Refuses("alice has been asked", "merge", "alice", "--remove")
	alice.WaitReceived("conflicts in README.md", "Merge main into your branch")
	if after := shellIn(t, s, s.Project, state); after != before {
		t.Errorf("the target went from %q to %q", before, after)
	}

	shellIn(t, s, dir, "! git merge main")
	s.Refuses("not resolved yet", "merge", "alice", "--commit")
	if text := s.Must("diff", "alice"); !strings.Contains(text, "+<<<<<<<") {
		t.Errorf("the diff in mid-merge: %s", text)
	}
	shellIn(t, s, dir, "echo ours >README.md; git commit -qam Both")
	if stat := s.Must("diff", "alice", "--stat"); strings.Contains(stat, "other") {
		t.Errorf("main's own work is in the diff: %s", stat)
	}
	s.Until("the person is told", func() bool { return strings.Contains(s.Must("activity"), "alice has resolved its conflict with main") })
	if a := s.Agent("alice"); a.Landing != api.Resolved || a.TargetConflict {
		t.Errorf("alice is %+v", a)
	}
	s.Must("merge", "alice")
	if got := s.Read("README.md"); got != "ours\n" {
		t.Errorf("merged as %q", got)
	}
}

func TestMergeOverwritesNoIgnoredFile(t *testing.T) {
	s := harness.New(t)
	_, dir := inWorktree(s, "alice")
	shellIn(t, s, dir, "echo hers >.env; git add .; git commit -qm Env")
	shellIn(t, s, s.Project, "echo .env >>.git/info/exclude; echo mine >.env")
	s.Refuses(".env", "merge", "alice")
	if got := s.Read(".env"); got != "mine\n" {
		t.Errorf(".env is now %q", got)
	}
}

func TestMergeForgettingKeepsAWorktreeThatHoldsWork(t *testing.T) {
	s := harness.New(t)
	for name, work := range map[string]string{
		"untracked": "touch new",
		"detached":  "git switch -q --detach; git commit -q --allow-empty -m Lone",
		"left":      "git commit -q --allow-empty -m Left; git switch -q --detach main",
	} {
		_, dir := inWorktree(s, name)
		shellIn(t, s, dir, work)
		if said := s.Must("rm", "--force", name); !strings.Contains(said, dir) || strings.Contains(said, "\n") || !s.Exists(dir) {
			t.Errorf("rm %s said %q", name, said)
		}
		s.Refuses("merge it first", "worktree", "rm", dir)
		s.Must("worktree", "rm", "--discard", "conduit/"+name)
	}
	inWorktree(s, "idle")
	s.Must("rm", "--force", "idle")
	wantNoWorktree(t, s)

	_, dir := inWorktree(s, "alice")
	s.Write(dir+"/new", "work\n")
	s.StandIn("bob", "--dir", dir)
	s.Refuses("bob also runs", "worktree", "rm", "--discard", "alice")
	s.Must("stop", "alice")
	s.Must("stop", "bob")
	if said := s.Must("project", "rm", "shop"); !harness.ContainsAll(said, dir, "1 uncommitted file") {
		t.Errorf("project rm said %q", said)
	}
	s.Must("merge", "conduit/alice", "--commit", "--remove")
	if s.Read("new") != "work\n" {
		t.Error("the kept work was not merged")
	}
}
