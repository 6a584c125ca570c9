package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// shellIn runs a script in a directory, and returns what it printed.
func shellIn(t *testing.T, s *harness.Sandbox, dir, script string) string {
	t.Helper()
	cmd := s.Command("sh", "-ec", script)
	cmd.Dir = dir
	result := s.Finish(cmd)
	if result.Code != 0 {
		t.Fatalf("%s: %s", script, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// inWorktree starts a stand-in in a worktree, and returns it with its directory.
func inWorktree(s *harness.Sandbox, name string, flags ...string) (*harness.StandIn, string) {
	agent := s.StandIn(name, append(flags, "--worktree")...)
	return agent, s.Agent(name).Dir
}

func wantNoWorktree(t *testing.T, s *harness.Sandbox) {
	t.Helper()
	left := shellIn(t, s, s.Project, "git branch --list 'conduit/*'; git worktree list | sed 1d")
	if left != "" || s.Exists(s.Project+".worktrees") || len(s.Agents()) > 0 {
		t.Errorf("left behind: %q, the folder: %v, agents: %v", left, s.Exists(s.Project+".worktrees"), s.Agents())
	}
}

func TestWorktreeStartsFromItsBaseInTheMatchingDirectory(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, "mkdir api; echo old >api/v; git add .; git commit -qm Old; git branch release; echo new >api/v; git commit -qam New")
	s.Setenv("GIT_DIR", s.Repository("blog")+"/.git") // as under another repository's hook
	s.Exec("alice", "cat v; exec cat", "--worktree", "--base", "release", "--dir", "api")
	s.Setenv("GIT_DIR", "")
	s.WaitScreen("alice", "old")
	if a := s.Agent("alice"); a.Branch != "conduit/alice" || a.Project != "shop" || a.Dir != s.Project+".worktrees/alice/api" {
		t.Errorf("alice is %+v", a)
	}
	if status := shellIn(t, s, s.Project, "git status -sb"); status != "## main" {
		t.Errorf("the person's checkout: %s", status)
	}
}

func TestWorktreeStaysOutOfConduitsOwnDirectories(t *testing.T) {
	s := harness.New(t)
	repo := s.Repository("conduit/blog")
	if _, dir := inWorktree(s, "alice", "--dir", repo); !strings.HasPrefix(dir, filepath.Join(s.Home, ".local/share")) {
		t.Errorf("alice works in %s", dir)
	}
}

func TestWorktreeThatCannotStartLeavesNothing(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Root, "git init -q empty; mkdir plain")
	s.Refuses("not in a git repository", "new", "shell", "--worktree", "--dir", "../plain")
	s.Refuses("no commit yet", "new", "shell", "--worktree", "--dir", "../empty")
	s.Refuses(`no branch or commit "nope"`, "new", "shell", "--worktree", "--base", "nope")
	s.Refuses(`no branch or commit "--all"`, "new", "shell", "--worktree", "--base=--all")
	s.Refuses("not a valid branch name", "new", "shell", "--worktree", "--name", "a..b")
	s.Refuses("not installed", "new", "claude", "--worktree")
	s.Misused("add --worktree", "new", "shell", "--base", "main")
	s.Write("uncommitted.sh", "#!/bin/sh\n")
	s.Refuses("no program", "new", "exec", "--worktree", "--", "./uncommitted.sh")
	s.Write(".git/hooks/post-checkout", "#!/bin/sh\necho the hook objects; exit 1\n")
	s.Refuses("the hook objects", "new", "shell", "--worktree")
	wantNoWorktree(t, s)
}

func TestWorktreeNeverTakesOverABranch(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, "git branch conduit/shell")
	s.Refuses("conduit/shell already exists", "new", "shell", "--worktree", "--name", "shell")
	if name := s.Must("new", "shell", "--worktree"); name != "shell-2" {
		t.Errorf("the chosen name is %q", name)
	}
	shellIn(t, s, s.Project, "git rev-parse conduit/shell conduit/shell-2")
}

func TestWorktreeIsSetUpOnlyAsTrusted(t *testing.T) {
	s := harness.New(t)
	shellIn(t, s, s.Project, `printf '.env*\n*.local\n' >.gitignore; git add .; git commit -qm Ignore
		echo KEY=1 >.env; chmod 600 .env; mkdir -p a/b; echo deep >a/b/c.local; echo far >../outside; ln -s ../outside .env.far`)
	settings := "\ufeff[worktree]\r\ncopy = ['.env*', '**/*.local']\r\nsetup = 'echo $GREETING $(cat .env) >ready'\r\n"
	s.Write(".conduit/project.toml", settings)
	s.Write(".conduit/policy.toml", "# \x1b[8mhidden\n")
	start := func(name, warning string) (dir string) {
		t.Helper()
		if result := s.Run("new", "shell", "--worktree", "--name", name); result.Code != 0 || !strings.Contains(result.Stderr, warning) {
			t.Fatalf("%s: %s", name, result)
		}
		return s.Agent(name).Dir
	}

	s.Refuses("--yes", "project", "trust")
	if result := s.StandIn("mallory").Run("conduit project trust --yes"); !strings.Contains(result.Stderr, "only a person") {
		t.Errorf("an agent trusting: %s", result)
	}
	if dir := start("before", "not trusted"); s.Exists(dir+"/.env") || s.Exists(dir+"/ready") {
		t.Error("an untrusted file counted")
	}

	term := s.Terminal(100, 20, "conduit", "project", "trust")
	term.WaitFor("setup = 'echo $GREETING", "policy.toml (not trusted)", "␛[8mhidden", "[y/N]")
	term.Keys("y", "Enter")
	term.WaitFor("Trusted")
	s.Setenv("GREETING", "hello")
	dir := start("after", ".env.far was not copied")
	info, err := os.Stat(dir + "/.env")
	s.Check(err)
	if s.Read(dir+"/ready") != "hello KEY=1\n" || s.Read(dir+"/a/b/c.local") != "deep\n" || s.Exists(dir+"/.env.far") || info.Mode() != 0o600 {
		t.Errorf("set up as: %s", shellIn(t, s, dir, "ls -lAR"))
	}

	s.Must("project", "trust", "--revoke")
	start("revoked", "not trusted")
	s.Must("project", "trust", "--yes")
	s.Write(".conduit/project.toml", settings+"# edited\n")
	if s.Exists(start("edited", "not trusted") + "/ready") {
		t.Error("an edited file counted")
	}
}

func TestWorktreeTrustIsForWhatWasShown(t *testing.T) {
	s := harness.New(t)
	s.Write(".conduit/project.toml", "# harmless\n")
	term := s.Terminal(120, 20, "conduit", "project", "trust")
	term.WaitFor("[y/N]")
	s.Write(".conduit/project.toml", "# swapped\n")
	term.Keys("y", "Enter")
	term.WaitFor("has changed since it was shown")
}

func TestWorktreeWhoseSetUpFailsIsTakenAway(t *testing.T) {
	s := harness.New(t)
	for settings, cause := range map[string]string{
		"setup = 'touch litter; echo no $((6*7)) >&2; exit 3'": "no 42",
		"copy = ['../secret']":                                 "not inside the repository",
		"copy = ['/secret']":                                   "not inside the repository",
		"cpy = []":                                             "line 2: unknown setting",
	} {
		s.Write(".conduit/project.toml", "[worktree]\n"+settings)
		s.Must("project", "trust", "--yes")
		s.Refuses(cause, "new", "shell", "--worktree")
		wantNoWorktree(t, s)
	}

	s.Write(".conduit/project.toml", "[worktree]\nsetup = 'echo $$ >$CONDUIT_PROJECT_DIR/pid; exec sleep 600'")
	s.Must("project", "trust", "--yes")
	interrupted := s.Command("conduit", "new", "shell", "--worktree")
	wait := s.Start(interrupted)
	setup := s.WaitPID("pid")
	s.Check(interrupted.Process.Signal(os.Interrupt))
	wait()
	s.Until("the start is undone", func() bool {
		return !setup.Alive() && shellIn(t, s, s.Project, "git branch --list 'conduit/*'") == "" &&
			len(harness.JSON[[]api.Worktree](s, "worktree", "ls")) == 0
	})
	wantNoWorktree(t, s)
}
