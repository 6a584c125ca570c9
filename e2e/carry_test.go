package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// withHost lists a machine named box, on which git knows no author.
func withHost(t *testing.T) (*harness.Sandbox, *harness.Machine) {
	t.Helper()
	s := harness.New(t)
	box := s.SSH("box")
	s.Write(s.Paths().ConfigFile(), box.Entry())
	s.Write(box.Home+"/.gitconfig", "[user]\nuseConfigOnly = true\n")
	return s, box
}

// sendAgent starts a program on box that notes its input, and returns its directory there.
func sendAgent(t *testing.T, s *harness.Sandbox, box *harness.Machine, name string) string {
	t.Helper()
	if got := s.Must("new", "exec", "--on", "box", "--name", name, "--", "sh", "-c", `env >"$HOME/env"; exec cat`); got != "box:"+name {
		t.Fatalf("new printed %q", got)
	}
	return box.Agent(name).Dir
}

func wantShell(t *testing.T, s *harness.Sandbox, dir, script, want string) {
	t.Helper()
	if got := shellIn(t, s, dir, script); got != want {
		t.Errorf("%s\ngave %q\nwant %q", script, got, want)
	}
}

func writeNoise(s *harness.Sandbox, path string, size int) {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	s.Write(path, string(noise))
}

func TestCarrySendsTheProjectAsItStandsAndNothingPrivate(t *testing.T) {
	s, box := withHost(t)
	const odd = "a b $(touch pwned) 'é'\n-x"
	shellIn(t, s, s.Project, `printf 'ignored\nnamed\nforgotten\n' >.gitignore; echo old >forgotten; echo x >gone; git add -f .; git commit -qm Second
		git switch -qc other; echo SECRET >branch; git add .; git commit -qm Other; git switch -q main
		echo SECRET >README.md; git stash -q; git config my.setting SECRET
		git rm -q --cached forgotten; rm gone; echo staged >staged; git add staged; echo edited >>README.md
		for f in ignored forgotten .env id_rsa; do echo SECRET >$f; done; git add id_rsa
		echo wanted >named; echo wanted >.env.test; git init -q nested; echo SECRET >nested/file`)
	s.Write(odd, "odd\n")
	writeNoise(s, "data", 1<<20)
	s.Setenv("WANTED", "a b;$c")
	s.Setenv("UNWANTED", "SECRET")
	const state = "git --no-optional-locks status -s; git for-each-ref; cksum .git/index; git count-objects"
	before := shellIn(t, s, s.Project, state)

	r := s.Run("new", "exec", "--on", "box", "--name", "alice", "--send-file", "named", "--send-file", ".env.test", "--send-env", "WANTED", "--", "sh", "-c", `env >"$HOME/first"; exec cat`)
	if r.Stdout != "box:alice\n" || !harness.ContainsAll(r.Stderr, "may hold a key", ".env", "id_rsa", "nested/") || strings.Contains(r.Stderr, ".env.test") {
		t.Fatal(r)
	}
	wantShell(t, s, s.Project, state, before)
	dir := box.Agent("alice").Dir
	wantShell(t, box.Sandbox, dir, "cat README.md staged named .env.test; test ! -e gone; git status -s", "# shop\nedited\nstaged\nwanted\nwanted")
	wantShell(t, box.Sandbox, dir, "! git cat-file --batch-all-objects --batch | grep -a SECRET && ! grep -r SECRET ../..", "")
	box.Until("the agent has started", func() bool { return strings.Contains(box.Read(box.Home+"/first"), "WANTED=a b;$c\n") })
	if box.Read(filepath.Join(dir, odd)) != "odd\n" || strings.Contains(box.Read(box.Home+"/first"), "SECRET") {
		t.Error("the oddly named file is missing, or a variable has travelled")
	}
	if diff := s.Must("--host", "box", "diff", "alice"); diff != "No changes." {
		t.Errorf("the diff has the person's work: %s", diff)
	}

	s.Write("later", "later\n")
	carried := box.Carried()
	second := sendAgent(t, s, box, "bob")
	if carried = box.Carried() - carried; carried > 100<<10 {
		t.Errorf("the second agent took %d bytes", carried)
	}
	wantShell(t, box.Sandbox, second, "cat later; wc -c <data; test ! -e named; git fsck --no-dangling", "later\n1048576")
}

func TestCarryMergesOnlyTheAgentsOwnWork(t *testing.T) {
	s, box := withHost(t)
	s.Write(".conduit/project.toml", "[check]\ncommand = 'test -e draft && test ! -e broken'\n")
	shellIn(t, s, s.Project, `seq 20 >shared; git add .; git commit -qm Numbers
		sed -i 's/^1$/staged/' shared; git add shared; sed -i 's/^10$/unstaged/' shared; echo mine >draft`)
	s.Must("project", "trust", "--yes")
	dir := sendAgent(t, s, box, "alice")
	s.Refuses("nothing to merge", "merge", "box:alice")
	shellIn(t, box.Sandbox, dir, `sed -i 's/^20$/hers/' shared; git commit -qam 'Change the end'; echo new >new; echo hers >>draft; touch broken`)
	shellIn(t, s, s.Project, "echo later >later; git add later; git commit -qm Later later")
	s.Refuses("uncommitted file", "merge", "box:alice")
	s.Refuses("main is untouched", "merge", "box:alice", "--commit", "-m", "Add new")
	s.Refuses("merged there", "--host", "box", "merge", "alice")
	wantShell(t, s, s.Project, "git log -1 --format=%s; cat draft", "Later\nmine")
	shellIn(t, box.Sandbox, dir, "git rm -q broken; git commit -q --amend --no-edit")
	s.Must("--host", "box", "check", "alice")

	out := s.Must("merge", "box:alice")
	t.Log(out)
	if !harness.ContainsAll(out, "merged into main", "the check has passed", "not committed, as it builds on your uncommitted work: draft") {
		t.Error(out)
	}
	wantShell(t, s, s.Project, "git log -3 --format='%an %s'; git status -s; cat draft", "Test Add new\nTest Change the end\nTest Later\nMM shared\n?? draft\nmine\nhers")
	wantShell(t, s, s.Project, "for v in HEAD: :; do git show ${v}shared | grep '[a-z]'; echo; done; grep '[a-z]' shared", "hers\n\nstaged\nhers\n\nstaged\nunstaged\nhers")
	if landing := box.Agent("alice").Landing; landing != api.Landed {
		t.Errorf("there it is %q", landing)
	}

	shellIn(t, box.Sandbox, dir, "echo more >>new; git commit -qam More; echo again >>new; git commit -qam Again")
	s.Must("merge", "box:alice", "--squash", "--remove")
	wantShell(t, s, s.Project, "git log -1 --format=%B; git show HEAD:new; git branch; git worktree list | sed 1d", "More\n\nAgain\n\nnew\nmore\nagain\n* main")
	if box.Exists(dir) || len(box.Agents()) > 0 || s.Exists(s.Project+".worktrees") {
		t.Error("something is left")
	}
}

func TestCarryConflictsGoBackToTheAgent(t *testing.T) {
	s, box := withHost(t)
	dir := sendAgent(t, s, box, "alice")
	shellIn(t, box.Sandbox, dir, "echo hers >README.md; echo hers >local; git add .; git commit -qm Hers")
	shellIn(t, s, s.Project, "echo mine >README.md; git commit -qam Mine; echo draft >draft; echo local >>.git/info/exclude; echo mine >local")
	r := s.Run("merge", "box:alice", "--remove")
	t.Log(r.Stderr)
	if r.Code != 1 || !harness.ContainsAll(r.Stderr, "main is untouched", "README.md", "alice has been asked") {
		t.Fatal(r)
	}
	box.WaitScreen("alice", "Merge sent/main into your branch")
	shellIn(t, box.Sandbox, dir, "! git merge sent/main; echo both >README.md; git commit -qam Resolve")
	s.Refuses("would write over local", "merge", "box:alice")
	shellIn(t, s, s.Project, "mv local ..")
	s.Must("merge", "box:alice", "--remove")
	wantShell(t, s, s.Project, "git show HEAD:README.md HEAD:local; git status -s; git rev-list --count HEAD", "both\nhers\n?? draft\n3")
}

func TestCarryTakesAGroupAnotherBaseAndAShallowClone(t *testing.T) {
	s, box := withHost(t)
	shellIn(t, s, s.Project, `git commit -q --allow-empty -m Second; git rev-parse HEAD >.git/shallow; git branch release; echo draft >draft`)
	names := strings.Fields(s.Must("new", "exec,exec", "--on", "box", "--base", "release", "--", "cat"))
	if len(names) != 2 {
		t.Fatalf("it started %q", names)
	}
	for _, name := range names {
		own := strings.TrimPrefix(name, "box:")
		wantShell(t, box.Sandbox, box.Agent(own).Dir, "git log --format=%s; ls; touch "+own, "Second\nREADME.md")
		s.Must("merge", name, "--commit", "--remove")
	}
	wantShell(t, s, s.Project, "git diff --name-only main release | wc -l; ls", "2\nREADME.md\ndraft")
}

func TestCarryLeavesNothingWhenTheLinkIsCut(t *testing.T) {
	s, box := withHost(t)
	writeNoise(s, "data", 16<<20)
	wait := s.Start(s.Command("conduit", "new", "shell", "--on", "box"))
	s.Until("the copy is under way", func() bool { return box.Carried() > 2<<20 })
	box.Cut()
	if r := wait(); r.Code != 1 || !strings.Contains(r.Stderr, "the project was not sent") {
		t.Fatal(r)
	}
	packs, _ := filepath.Glob(box.Paths().In("pack-*"))
	scratch, _ := os.ReadDir(s.Getenv("TMPDIR"))
	if box.Exists(box.Home+"/conduit-projects") || len(packs)+len(scratch)+len(box.Agents()) > 0 {
		t.Errorf("something is left: %v %v", packs, scratch)
	}
	box.Restore()
	s.Write("data", "small\n")
	wantShell(t, box.Sandbox, sendAgent(t, s, box, "alice"), "cat data", "small")
}

func TestCarryRefusesWhatItCannotSend(t *testing.T) {
	s, box := withHost(t)
	refuses := func(cause string, flags ...string) {
		t.Helper()
		s.Refuses(cause, append([]string{"new", "shell", "--on", "box"}, flags...)...)
	}
	s.Refuses("no host is named", "new", "shell", "--on", "other")
	s.Misused("add --on", "new", "shell", "--send-env", "HOME")
	refuses("not in a git repository", "--dir", s.Home)
	refuses("not set here", "--send-env", "MISSING")
	refuses("no such plain file", "--send-file", "missing")
	refuses("not among the files", "--send-file", s.Home+"/.gitconfig")
	s.Write(".gitattributes", "*.md filter=lfs\n")
	refuses("Git LFS")
	shellIn(t, s, s.Project, "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm Lib")
	refuses("lib is a submodule")
	if box.Carried() > 0 {
		t.Error("the host was reached")
	}
}

func TestCarryKeepsTwoProjectsApart(t *testing.T) {
	s, box := withHost(t)
	sendAgent(t, s, box, "alice")
	blog := s.Repository("blog")
	name := s.Must("new", "exec", "--on", "box", "--name", "alice", "--dir", blog, "--", "sh", "-c", "echo hers >post; echo written; exec cat")
	if name != "box:blog/alice" {
		t.Fatalf("new printed %q", name)
	}
	box.WaitScreen("blog/alice", "written")
	s.Refuses("was sent from "+blog, "merge", name, "--commit")
	wantShell(t, s, blog, "conduit merge --commit "+name+" >/dev/null; git show HEAD:post", "hers")
}
