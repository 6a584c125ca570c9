package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// withSubmodule starts alice in a worktree whose submodule lib is checked out.
func withSubmodule(t *testing.T, s *harness.Sandbox) (dir string) {
	t.Helper()
	s.Repository("lib")
	shellIn(t, s, s.Project, "git config --global protocol.file.allow always; git submodule add -q ../lib; git commit -qm Lib")
	_, dir = inWorktree(s, "alice")
	shellIn(t, s, dir, "git submodule update -q --init")
	return dir
}

func TestWorktreeMergeRefusesWorkInANestedRepository(t *testing.T) {
	const (
		inNew = "git init -q tool; echo x >tool/x; git -C tool add x; git -C tool commit -qm X; "
		inLib = "echo x >lib/x; git -C lib add x; git -C lib commit -qm X; "
	)
	for name, test := range map[string]struct{ script, repository string }{
		"a new repository":          {inNew, "tool"},
		"a committed pointer to it": {inNew + "git add . 2>&-; git commit -qm Tool", "tool"},
		"a clone":                   {"git clone -q ../../lib tool; git add . 2>&-; git commit -qm Tool", "tool"},
		"a submodule's commit":      {inLib, "lib"},
		"a submodule's new pointer": {inLib + "git commit -qam Lib", "lib"},
		"a submodule put away":      {inLib + "git commit -qam Lib; git submodule deinit -q lib", "lib"},
		"a submodule's edit":        {"echo x >>lib/README.md; touch other", "lib"},
		"a submodule's side branch": {"git -C lib switch -qc side; " + inLib + "git submodule update -q; touch other", "lib"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			dir := withSubmodule(t, s)
			shellIn(t, s, dir, test.script)
			before := shellIn(t, s, s.Project, "git rev-parse main conduit/alice")
			s.Refuses("nested repository "+test.repository, "merge", "alice", "--commit")
			if after := shellIn(t, s, s.Project, "git rev-parse main conduit/alice"); after != before {
				t.Error("a branch has moved")
			}
			if said := s.Must("rm", "--force", "alice"); !strings.Contains(said, "nested repository") || !s.Exists(dir) {
				t.Errorf("rm said %q", said)
			}
		})
	}
}

func TestWorktreeMergeTakesASubmodulesCommitOnceItIsElsewhere(t *testing.T) {
	for name, script := range map[string]string{
		"pushed":  "git -C lib push -q origin HEAD:refs/heads/fix",
		"fetched": `git -C ../../shop/lib fetch -q "$PWD/lib" HEAD:fix`,
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			dir := withSubmodule(t, s)
			shellIn(t, s, dir, "git -C lib commit -q --allow-empty -m Fix; "+script)
			s.Must("merge", "alice", "--commit", "--remove")
			if got := shellIn(t, s, s.Project, "git submodule update -q; git -C lib log -1 --format=%s"); got != "Fix" {
				t.Errorf("the submodule is at %q", got)
			}
			wantNoWorktree(t, s)
		})
	}
}

func TestWorktreeRemovalCountsAPointerMergedByHandAsWork(t *testing.T) {
	s := harness.New(t)
	dir := withSubmodule(t, s)
	shellIn(t, s, dir, "git -C lib commit -q --allow-empty -m Fix; git commit -qam Lib")
	shellIn(t, s, s.Project, "git merge -q conduit/alice")
	s.Refuses("nested repository lib", "worktree", "rm", "alice")
}

func TestWorktreeRemovalTakesAWorktreeWithACleanSubmodule(t *testing.T) {
	s := harness.New(t)
	dir := withSubmodule(t, s)
	s.Must("worktree", "rm", "alice")
	wantNoWorktree(t, s)
	s.Must("undo")
	if got := shellIn(t, s, dir, "git status -s; git -C lib status -s; ls lib"); got != "README.md" {
		t.Errorf("it is back as %q", got)
	}
}

func TestWorktreeMergeRefusesWorkThatHEADLacks(t *testing.T) {
	for name, test := range map[string]struct{ script, cause string }{
		"a stopped rebase":      {`GIT_SEQUENCE_EDITOR="sed -i.bak 1s/pick/edit/" git rebase -qi main`, "middle of a rebase"},
		"a stopped cherry-pick": {"git cherry-pick HEAD~1 HEAD || :", "middle of a cherry-pick"},
		"a bisect":              {"git bisect start HEAD main", "middle of a bisect"},
		"an older commit":       {"git switch -q --detach HEAD~2", "lacks 2 commits"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			_, dir := inWorktree(s, "alice")
			shellIn(t, s, dir, "for f in a b c; do echo $f >$f; git add .; git commit -qm $f; done; "+test.script)
			s.Refuses(test.cause, "merge", "alice", "--commit")
			if s.Exists("a") {
				t.Error("part of the work was merged")
			}
			s.Refuses("merge it first", "worktree", "rm", "alice")
		})
	}
}
