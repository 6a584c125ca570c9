package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// installShellAgent puts a stand-in claude where only the shell's start-up file finds it,
// ahead of all else on the PATH, as nvm does.
func installShellAgent(s *harness.Sandbox) {
	s.Write(s.Home+"/nvm/claude", "#!/bin/sh\n[ \"$1\" != --version ] || exit 1\necho \"$*\" >\"$HOME/arguments\"\nwhile read -r line; do echo \"got $line\"; done\n")
	s.Write(s.Home+"/.bashrc", `PATH=$HOME/nvm:$PATH; PS1='ready$ '`)
	s.Write(s.Home+"/.zshrc", `PATH=$HOME/nvm:$PATH; PS1='ready$ '`)
	s.Write(s.Home+"/.config/fish/config.fish", "set -x PATH $HOME/nvm $PATH\nfunction fish_prompt; echo 'ready$ '; end\n")
	// Or fish would start a job to make these from the manual pages.
	s.Write(s.Home+"/.local/share/fish/generated_completions/.keep", "")
}

func TestShellAgentGetsItsHookInAnyShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			s := harness.New(t)
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell + " is not installed")
			}
			s.Setenv("SHELL", path)
			installShellAgent(s)
			s.Must("new", "shell", "--name", "alice")
			s.WaitScreen("alice", "ready$")
			s.Must("keys", "alice", "claude --model 'a b'", "Enter")
			if arguments := s.WaitLine(s.Home + "/arguments"); !strings.Contains(arguments, "--settings") || !strings.HasSuffix(arguments, "--model a b") {
				t.Errorf("it was given %s", arguments)
			}
			s.Until("alice is claude", func() bool { return s.Agent("alice").Kind == "claude" })

			// A message must never reach the shell, which would run it.
			s.Must("keys", "alice", "C-z")
			s.Until("the prompt is back", func() bool { return strings.Count(s.Screen("alice"), "ready$") > 1 })
			sendWaits(t, s, "alice", "hello; touch ran")
			s.Must("keys", "alice", "kill -9 %1", "Enter")
			s.Until("alice is a shell again", func() bool {
				s.Must("keys", "alice", "Enter")
				a := s.Agent("alice")
				return a.Kind == "shell" && a.Guard == api.GuardNone && a.Queued == 0
			})
			if strings.Contains(s.Screen("alice"), "hello") || s.Exists("ran") {
				t.Error("the shell got the message")
			}
		})
	}
}
