package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// withRivals adds the kinds ant, bee and cow, which each write their prompt into a file of their name.
func withRivals(s *harness.Sandbox) {
	var kinds strings.Builder
	for _, kind := range []string{"ant", "bee", "cow"} {
		install(s, kind, "#!/bin/sh\nread -r _ prompt\necho \"$prompt\" >"+kind+".txt\necho \"The "+kind+" has done it.\"\nexec cat\n")
		fmt.Fprintf(&kinds, "[[agent]]\nname = %q\nbinary = %[1]q\n", kind)
	}
	s.Write(s.Paths().ConfigFile(), kinds.String())
}

func TestStartNamesComeFromThePromptOrTheBranch(t *testing.T) {
	s := harness.New(t)
	start := func(name, branch string, flags ...string) {
		t.Helper()
		if got := s.Must(slices.Concat([]string{"new", "exec"}, flags, []string{"--", "cat"})...); got != name || s.Agent(name).Branch != branch {
			t.Errorf("%q started %s on %s, want %s on %s", flags, got, s.Agent(got).Branch, name, branch)
		}
	}
	start("fix-flaky-tests", "conduit/fix-flaky-tests", "--worktree", "--prompt", "Fix the flaky tests")
	start("fix-flaky-tests-2", "main", "--prompt", "fix flaky tests!")
	start("cat", "conduit/cat", "--worktree", "--prompt", "?! 🎉")
	start("login", "fix/login", "--branch", "fix/login")
	s.Write(s.Root+"/task", "\xff\xfe\x1f\x04\x3e\x04\x3a\x04\x30\x04\r\x00\n\x00b\x00\r\x00\n\x00") // UTF-16
	start("пока-b", "conduit/пока-b", "--worktree", "--prompt-file", "../task")
	if task := s.Agent("пока-b").Task; task != "Пока\nb" {
		t.Errorf("the task is %q", task)
	}
	if name := shellIn(t, s, s.Project, "echo piped in | conduit new exec --prompt-file - -- cat"); name != "piped" {
		t.Errorf("a prompt on standard input gave %q", name)
	}

	s.Write("empty", " \n")
	for file, cause := range map[string]string{"empty": "is empty", "missing": "no such file", "/dev/zero": "over the 64 KB", ".git": "is a directory", ".git/index": "not text"} {
		s.Refuses(cause, "new", "exec", "--prompt-file", file, "--", "cat")
	}
	s.Misused("prompt-file", "new", "shell", "--prompt", "a", "--prompt-file", "b")
	s.Misused("--branch is empty", "new", "shell", "--branch", "")
	s.Refuses(`"-x" is not a valid branch name`, "new", "shell", "--branch", "-x")
	s.Refuses("has no permission modes", "new", "shell", "--permissions", "plan")
}

func TestStartSeveralKindsAllOrNoneAndKeepOne(t *testing.T) {
	s := harness.New(t)
	withRivals(s)
	s.Misused("a kind is empty", "new", "ant,")
	s.Refuses("not installed", "new", "ant,claude", "--prompt", "mend the cart")
	install(s, "broken", "#!/bin/sh\n")
	s.Write(s.Paths().ConfigFile(), s.Read(s.Paths().ConfigFile())+"[[agent]]\nname = 'broken'\nlike = 'claude'\nbinary = 'broken'\nargs = ['--settings', '{']\n")
	s.Refuses("set up Claude Code", "new", "ant,broken", "--prompt", "mend the cart") // only once the worktrees are made
	wantNoWorktree(t, s)

	if names := s.Must("new", "ant,bee,cow", "--prompt", "mend the cart"); names != "mend-cart-ant\nmend-cart-bee\nmend-cart-cow" {
		t.Fatalf("it printed %q", names)
	}
	s.Must("new", "ant,ant", "--name", "other")
	bee := s.Agent("mend-cart-bee")
	for _, kind := range []string{"ant", "bee", "cow"} {
		s.WaitLine(s.Agent("mend-cart-"+kind).Dir + "/" + kind + ".txt")
	}
	s.Crash()
	if group := harness.JSON[[]api.Agent](s, "compare", bee.Name); len(group) != 3 || group[0].Group != bee.Group {
		t.Errorf("after a crash the group is %+v", group)
	}

	s.Must("new", "shell", "--name", "visitor", "--dir", s.Agent("mend-cart-cow").Dir)
	s.Refuses("nothing was removed: visitor also runs", "keep", "mend-cart-ant")
	s.Refuses("no other agent was started together", "keep", "visitor")
	s.Must("rm", "--force", "visitor")
	term := s.Terminal(100, 20, "conduit", "keep", "mend-cart-ant")
	term.WaitFor("mend-cart-bee", "mend-cart-cow", "Keep only mend-cart-ant? [y/N]")
	if !s.Exists(bee.Dir) {
		t.Fatal("a worktree was removed without a yes")
	}
	term.Keys("y", "Enter")
	if status := term.WaitExit(); status != 0 || len(s.Agents()) != 3 || s.Exists(bee.Dir) {
		t.Fatalf("it exited with %d, and left %+v", status, s.Agents())
	}
	for range 2 {
		s.Must("undo")
	}
	if work := s.Read(bee.Dir + "/bee.txt"); work != "mend the cart\n" {
		t.Errorf("undo has brought back %q", work)
	}
}

func TestStartGivesEachWorktreeItsPorts(t *testing.T) {
	s := harness.New(t)
	s.Write(".conduit/project.toml", "[worktree]\nsetup = 'echo $CONDUIT_PORT >port'\n")
	s.Must("project", "trust", "--yes")
	s.Setenv("CONDUIT_PORT", "1") // as in a shell of another worktree
	const script = `echo "port ${CONDUIT_PORT-none} in $$"; exec cat`
	s.Exec("alice", script, "--worktree")
	s.Exec("bob", script, "--worktree")
	s.Exec("carol", script)
	alice := s.Agent("alice")
	if gap := alice.Port - s.Agent("bob").Port; max(gap, -gap) < 10 || s.Read(alice.Dir+"/port") != fmt.Sprintln(alice.Port) {
		t.Errorf("alice has %d, bob %d, and her set-up had %q", alice.Port, s.Agent("bob").Port, s.Read(alice.Dir+"/port"))
	}
	s.WaitScreen("carol", "port none")
	if listing := s.Must("ls", "--json"); strings.Count(listing, `"port": null`) != 1 {
		t.Errorf("the listing is %s", listing)
	}

	s.Must("new", "shell", "--dir", alice.Dir, "--", "-c", script)
	s.WaitScreen("shell", fmt.Sprint("port ", alice.Port))
	s.Must("kill-server")
	s.Must("restart", "alice")
	s.WaitScreen("alice", fmt.Sprint("port ", alice.Port, " in ", s.Agent("alice").PID))
}

func TestUpStartsThePanesThatAreNotRunning(t *testing.T) {
	s := harness.New(t)
	s.Refuses("add a [[pane]]", "up")
	s.Write("docs/index.md", "")
	const panes = "[[pane]]\nname = 'web'\nkind = 'shell'\ncommand = 'echo %s >>served; exec cat'\n" +
		"[[pane]]\nname = 'docs'\nkind = 'exec'\ndir = 'docs'\ncommand = 'pwd; exec cat'\n"
	settle := func(settings string) {
		s.Write(".conduit/project.toml", settings)
		s.Must("project", "trust", "--yes")
	}
	s.Write(".conduit/project.toml", fmt.Sprintf(panes, "one"))
	s.Refuses("not trusted", "up")
	s.Must("project", "trust", "--yes")
	up := func(want, served string) {
		t.Helper()
		if got := s.Must("up"); got != want {
			t.Errorf("it printed %q, want %q", got, want)
		}
		s.Until("web has served "+served, func() bool { return s.Read("served") == served })
	}
	up("started web\nstarted docs", "one\n")
	s.WaitScreen("docs", s.Path("docs"))
	s.Must("stop", "web")
	up("started web\ndocs is running already", "one\none\n")
	s.Must("stop", "web")
	settle(fmt.Sprintf(panes, "two"))
	up("started web\ndocs is running already", "one\none\ntwo\n")

	settle("[[pane]]\nname = 'ai'\nkind = 'claude'\n[[pane]]\nname = 'docs'\n[[pane]]\nname = 'spare'\n")
	if r := s.Run("up"); r.Code != 1 || r.Stdout != "started spare\n" || !harness.ContainsAll(r.Stderr, "ai did not start: Claude Code is not installed", "has that name") {
		t.Errorf("with panes that cannot start: %s", r)
	}
	for settings, cause := range map[string]string{
		"kind = 'shell'":                   "has no name",
		"name = 'a'\n[[pane]]\nname = 'a'": "is taken",
		"name = 'a'\ndir = '..'":           "not inside the project",
	} {
		settle("[[pane]]\n" + settings)
		s.Refuses(cause, "up")
	}
}
