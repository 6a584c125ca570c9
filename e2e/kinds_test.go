package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// goose is a CLI that Conduit does not know, and gooseKind its entry in the settings.
const (
	goose     = "#!/bin/sh\necho \"$@\" >goose.args\nexec cat\n"
	gooseKind = `
[[agent]]
name = "goose"
binary = "goose-cli"
install = "brew install goose-cli"
requires = ["GOOSE_KEY"]
args = ["session", "--plain"]
`
)

func TestKindIsAddedInTheSettings(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), gooseKind)
	s.Setenv("GOOSE_KEY", "dummy")
	s.Refuses("brew install goose-cli", "new", "goose")
	install(s, "goose-cli", goose)
	s.Setenv("GOOSE_KEY", "")
	s.Refuses("GOOSE_KEY", "new", "goose")
	s.Refuses("goose", "new", "gander")

	s.Setenv("GOOSE_KEY", "dummy")
	s.Must("new", "goose", "--name", "alice", "--", "--fast")
	if args := s.WaitLine("goose.args"); args != "session --plain --fast" {
		t.Errorf("goose was given %q", args)
	}
	if a := s.WaitState("alice", api.Idle); a.Kind != "goose" || a.Guard != api.GuardScreen || a.Exact {
		t.Errorf("alice is %+v", a)
	}
}

// install puts a program on the sandbox's PATH.
func install(s *harness.Sandbox, name, script string) {
	s.Write(s.Root+"/installed/"+name, script)
	s.Setenv("PATH", s.Root+"/installed:"+s.Getenv("PATH"))
}

const recordsArgs = "#!/bin/sh\necho \"$@\" >\"$HOME/aider.args\"\nexec cat\n"

func TestKindWithoutItsProgramOrItsKeyOpensNoPane(t *testing.T) {
	s := harness.New(t)
	s.Refuses("aider-install", "new", "gpt-oss")
	install(s, "aider", recordsArgs)
	s.Refuses("export GROQ_API_KEY", "new", "gpt-oss")
	s.Refuses("export OPENROUTER_API_KEY", "new", "nemotron")
	s.Setenv("GROQ_API_KEY", "dummy")
	s.Refuses("--yes-always", "new", "gpt-oss", "--", "--ye")
	if agents := s.Agents(); len(agents) != 0 {
		t.Errorf("a pane was opened: %+v", agents)
	}
}

func TestKindModelIsChangedInTheSettings(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), "[[agent]]\nname = \"nemotron\"\nmodel = \"openrouter/nvidia/another:free\"\n")
	install(s, "aider", recordsArgs)
	s.Setenv("OPENROUTER_API_KEY", "dummy")
	s.Must("new", "nemotron")
	args := s.WaitLine(s.Home + "/aider.args")
	if !harness.ContainsAll(args, "--model openrouter/nvidia/another:free", "--no-auto-commits") || strings.Count(args, "--model ") != 1 {
		t.Errorf("aider was given %s", args)
	}
}

// As with nvm, the program's interpreter is on that PATH alone too.
func TestKindBinaryIsFoundThroughTheLoginShell(t *testing.T) {
	for shell, profile := range map[string]string{"sh": ".profile", "bash": ".bashrc"} {
		t.Run(shell, func(t *testing.T) {
			s := harness.New(t)
			s.Needs(shell)
			s.Setenv("SHELL", "/bin/"+shell)
			s.Setenv("GOOSE_KEY", "dummy")
			s.Write(s.Paths().ConfigFile(), gooseKind)
			s.Write(s.Home+"/.nvm/bin/goose-cli", "#!/usr/bin/env goose-runtime\n")
			s.Write(s.Home+"/.nvm/bin/goose-runtime", goose)
			s.Write(s.Home+"/.bash_profile", ". ~/.bashrc\n")
			s.Write(s.Home+"/"+profile, `case $- in *i*) ;; *) return ;; esac
				echo 'Welcome back!'
				export PATH="$HOME/.nvm/bin:$PATH"
			`)
			s.Must("new", "goose")
			s.WaitLine("goose.args")
		})
	}
}
