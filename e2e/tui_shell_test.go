package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestShellSplitGoesByItsCommandAndClosesOnExit(t *testing.T) {
	s := harness.New(t)
	agents := startStandIns(s, "alice", "bob")
	term := s.Attach(180, 40)
	term.WaitFor("I am bob")
	sized(s, agents[0], 74, 36)

	term.Type("\x02%cat\r")
	screen := term.WaitFor("▸ 2 cat", "$ shell", "3 bob", "2 idle")
	if strings.Contains(screen, "working") {
		t.Errorf("the shell counts as working:\n%s", screen)
	}
	sized(s, agents[0], 74, 17)
	term.Shoot("split-180")
	s.Must("keys", "shell", "C-d")
	term.WaitFor("▸ 2 sh ")

	term.Type("false; exit\r")
	term.WaitFor("▸ 1 alice", "2 bob", "3-up")
	sized(s, agents[0], 74, 36)
	if left := s.Agents(); len(left) != 2 {
		t.Errorf("there are %+v", left)
	}
}

func TestShellSplitThatIsStoppedCanBeRestarted(t *testing.T) {
	s := harness.New(t)
	startStandIns(s, "alice")
	term := s.Attach(120, 40)
	term.WaitFor("I am alice")
	term.Keys("C-b", "%")
	term.WaitFor("▸ 2 sh ")
	s.Must("stop", "shell")
	term.WaitFor("r restart")
	s.Must("restart", "shell")
	term.WaitFor("▸ 2 sh ")
	term.Keys("C-b", "x")
	term.WaitFor("Forget sh?")
	term.Keys("y")
	term.WaitFor("▸ 1 alice")
}

func TestShellPopupOpensInTheAgentsDirectoryAndGoesOnExit(t *testing.T) {
	for _, cols := range []int{60, 180} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			dir := s.Project + "/a b;$(touch ran)"
			s.Write(dir+"/.keep", "")
			alice := s.StandIn("alice", "--dir", dir)
			alice.Show("I am alice\n")
			startStandIns(s, "bob")
			term := s.Attach(cols, 30)
			term.WaitFor("I am alice")

			term.Type("\x02Ppwd >~/where; echo $((6*7))x\r")
			term.WaitFor("42x", "close popup")
			term.Shoot(fmt.Sprint("popup-", cols))
			if got := s.WaitLine(s.Home + "/where"); got != dir || s.Exists("ran") {
				t.Errorf("the popup is in %s", got)
			}
			term.Keys("C-b", "n")
			term.WaitGone("42x")
			term.Keys("C-b", "p", "C-b", "d")
			term.WaitExit()

			term = s.Attach(180, 30)
			if cols == 60 { // a phone does not store its focus
				term.Keys("C-b", "1")
			}
			term.WaitFor("42x")
			term.Type("exit\r")
			term.WaitGone("42x")
			term.Type("back")
			if got := alice.WaitReceived("back"); got != "back" || len(s.Agents()) != 2 {
				t.Errorf("alice got %q, and there are %+v", got, s.Agents())
			}
		})
	}
}

func TestShellCommandKeysRunInAPopup(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), `
[[command]]
key = "ctrl+g"
run = "echo $((6*7))x; read word; echo $word >said"
[[command]]
key = "c"
run = "echo $((6*7))y; exit 3"
[[command]]
key = "q"
run = "echo done >quick"
`)
	alice := startStandIns(s, "alice")[0]
	term := s.Attach(120, 30)
	term.WaitFor("I am alice")
	reachesAlice := func(key string) {
		s.Until("keys reach alice again", func() bool {
			term.Keys(key)
			return strings.Contains(alice.Received(), key)
		})
	}

	term.Keys("C-b", "C-g")
	term.WaitFor("42x")
	term.Type("hello\r")
	if said := s.WaitLine("said"); said != "hello" {
		t.Errorf("the command read %q", said)
	}
	term.WaitGone("42x")

	term.Keys("C-b", "c")
	term.WaitFor("42y", "exited 3", "Press any key to close.")
	term.Shoot("popup-failed")
	term.Keys("Space")
	term.WaitGone("42y")
	if got := alice.Received(); got != "" {
		t.Errorf("alice got %q", got)
	}

	term.Keys("C-b", "q")
	s.WaitLine("quick")
	reachesAlice("z")
}

func TestShellLoginKeepsTheAgentsHooks(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(shell, func(t *testing.T) {
			s := harness.New(t)
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell + " is not installed")
			}
			s.Setenv("SHELL", path)
			s.Write(s.Paths().ConfigFile(), "[shell]\nlogin = true\n")
			installShellAgent(s)
			// Each replaces the PATH, and only a login shell finds claude.
			s.Write(s.Home+"/.profile", `PATH=$HOME/nvm; PS1='login$ '`)
			s.Write(s.Home+"/.zlogin", `PATH=$HOME/nvm; PS1='login$ '`)
			s.Write(s.Home+"/.config/fish/config.fish", "if status is-login\nset -x PATH $HOME/nvm\nfunction fish_prompt; echo 'login$ '; end\nend\n")
			s.Must("new", "shell", "--name", "alice")
			s.WaitScreen("alice", "login$")
			s.Must("keys", "alice", "claude", "Enter")
			if arguments := s.WaitLine(s.Home + "/arguments"); !strings.Contains(arguments, "--settings") {
				t.Errorf("it was given %s", arguments)
			}
		})
	}
}

func TestZoomHasNoBorderAndTheStripSaysWhatThatDid(t *testing.T) {
	for _, cols := range []int{64, 180} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			agents := startStandIns(s, "alice", "bob")
			term := s.Attach(cols, 24)
			term.WaitFor("I am alice")
			term.Keys("C-b", "z")
			sized(s, agents[0], cols, 22)
			term.WaitFor("zoomed", "\nI am alice")
			strip, _, _ := strings.Cut(term.WaitFor("idle"), "\n")
			for _, fact := range []string{"alice", "idle", "screen guard"} {
				if !strings.Contains(strip, fact) {
					t.Errorf("the strip lacks %q: %s", fact, strip)
				}
			}
			term.Shoot(fmt.Sprint("zoom-", cols))

			term.Keys("C-b", "[")
			term.WaitFor("scrollback", "\nI am alice")
			term.Type("?am\r")
			term.WaitFor("match 1 of 1")
			term.Shoot(fmt.Sprint("zoom-scrollback-", cols))
		})
	}
}

func TestHelpOpensWithTheKeysThatMatterAndIsSearched(t *testing.T) {
	for _, cols := range []int{60, 180} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) {
			s := harness.New(t)
			term := s.Attach(cols, 24)
			term.WaitFor("No agents here yet")
			term.Keys("C-b", "?")
			term.WaitFor("Start here", "new agent", "a shell in a popup", "zoom", "detach; the agents run on", "/ search")
			term.Shoot(fmt.Sprint("help-", cols))
			term.Type("/squash")
			if screen := term.WaitFor("Find  squash", "In a diff", "merge or squash"); strings.Contains(screen, "new agent") {
				t.Errorf("the search shows too much:\n%s", screen)
			}
			term.Shoot(fmt.Sprint("help-search-", cols))
			term.Keys("Escape")
			term.WaitGone("squash")
		})
	}
}
