package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

// offered is what a Tab at the end of the line gives.
func offered(s *harness.Sandbox, line string) []string {
	answer := strings.Split(s.Must(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...), "\n")
	return slices.Sorted(slices.Values(answer[:len(answer)-1]))
}

func wantOffers(t *testing.T, s *harness.Sandbox, offers map[string]string) {
	t.Helper()
	for line, want := range offers {
		if got := strings.Join(offered(s, line), " "); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestCompletionStartsNoServerAndDialsNoMachine(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[[host]]\nname = 'box'\nvia = 'touch dialled;'\n[[agent]]\nname = 'cobol'\nbinary = 'true'\n")
	wantOffers(t, s, map[string]string{
		"new co":                  "cobol codex copilot",
		"--host ":                 "box",
		"--host box new sh":       "shell",
		"--host box stop ":        "",
		"stop ":                   "",
		"approve ":                "",
		"wait x --state idle,ga":  "idle,gated",
		"kill-s":                  "kill-server",
		"board --dir x status-in": "status-init",
	})
	if s.Exists("dialled") || s.Exists(s.Paths().State) {
		t.Errorf("dialled: %t; made state: %t", s.Exists("dialled"), s.Exists(s.Paths().State))
	}
	s.Misused("unknown command", "completion", "csh")
}

func TestCompletionOffersWhatIsLive(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "exec cat")
	s.Exec("bob", "echo '$ rm -rf build'; exec cat")
	s.Exec("alice", "exec cat", "--dir", s.Repository("depot"))
	gate := s.WaitGate()
	wantOffers(t, s, map[string]string{
		"stop ":                 "bob depot/alice shop/alice",
		"stop shop/":            "shop/alice shop/bob",
		"--project depot stop ": "alice",
		"stop bob ":             "",
		"send bob ":             "",
		"activity --agent b":    "bob",
		"ls --project ":         "depot shop",
		"project rm d":          "depot",
		"reject ":               gate.ID,
		"undo ":                 "",
		"--via env stop ":       "",
	})

	server := harness.Process(s.Server().PID)
	server.Signal(syscall.SIGSTOP)
	defer server.Signal(syscall.SIGCONT)
	wantOffers(t, s, map[string]string{"stop ": ""})
}

func TestTabCompletesInTheRealShells(t *testing.T) {
	const bashCompletion = "/usr/share/bash-completion/bash_completion"
	for _, shell := range []struct{ name, rc, setUp string }{
		{"bash", ".bashrc", "PS1='ready> '; . " + bashCompletion + "; source <(conduit completion bash)"},
		{"zsh", ".zshrc", "PS1='ready> '; autoload -U compinit; compinit -u; source <(conduit completion zsh)"},
		{"fish", ".config/fish/config.fish", "function fish_prompt; echo 'ready> '; end; conduit completion fish | source"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			s := harness.New(t)
			s.Needs(shell.name)
			if shell.name == "bash" && !s.Exists(bashCompletion) {
				t.Skip("skipped: bash-completion is not installed")
			}
			s.Write(s.Home+"/"+shell.rc, shell.setUp+"\n")
			// Without this, fish starts to read every man page.
			s.Write(s.Home+"/.local/share/fish/generated_completions/none.fish", "")
			s.Exec("alice", "echo I am the one; exec cat")
			s.WaitScreen("alice", "I am the one")
			term := s.Terminal(100, 60, shell.name)
			term.WaitFor("ready>")
			term.Type("conduit capt\tal\t")
			term.WaitFor("conduit capture alice")
			term.Keys("Enter")
			term.WaitFor("I am the one")
			term.Close()
		})
	}
}
