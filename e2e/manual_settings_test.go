package e2e

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/e2e/manual"
	"conduit/store/config"
)

func TestManualSettingsExamplesAreAccepted(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages(t) {
		for i, example := range page.Blocks("toml") {
			t.Run(fmt.Sprint(path.Base(page.Path), "-", i+1), func(t *testing.T) {
				switch table, _, _ := strings.Cut(example, "\n"); table {
				case "[worktree]":
					setsUpAWorktree(t, example)
				case "[[pane]]":
					startsPanes(t, example)
				case "[check]":
					runsACheck(t, example)
				default:
					configures(t, example)
				}
			})
		}
	}
}

func configures(t *testing.T, example string) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), example)
	settings, err := config.NewLoader(s.Paths()).Load()
	s.Check(err)
	s.Check(config.CheckHosts(settings.Hosts))
	for _, provider := range settings.Providers {
		s.Check(provider.Check())
	}
	if settings.Voice.Path != "" {
		s.Check(settings.Voice.Check())
	}
	s.Must("policy", "check")
	if len(settings.Agents) > 0 {
		s.Must("kinds")
	}
	// Only the interface knows the actions and the names of keys.
	if strings.Contains(example, "[ui]") || len(settings.Keys) > 0 {
		s.Attach(100, 30).WaitFor("shop", settings.UI.Prefix[0])
	}
}

func setsUpAWorktree(t *testing.T, example string) {
	s := harness.New(t)
	install(s, "npm", "#!/bin/sh\necho \"$*\" >npm.args\n")
	s.Write(".gitignore", ".env\n")
	s.Write(".env", "PORT=1\n")
	s.Write(".conduit/project.toml", example)
	s.Must("project", "trust", "--yes")
	_, dir := inWorktree(s, "alice")
	env := s.Read(dir + "/.env")
	args := s.Read(dir + "/npm.args")
	if env != "PORT=1\n" || args != "ci\n" {
		t.Errorf("the worktree has the .env %q, and npm was given %q", env, args)
	}
}

func startsPanes(t *testing.T, example string) {
	s := harness.New(t)
	install(s, "npm", "#!/bin/sh\necho \"$*\" >npm.args\n")
	s.Write(".conduit/project.toml", example)
	s.Must("project", "trust", "--yes")
	s.Must("up")
	if args := s.WaitLine("npm.args"); args != "run dev" {
		t.Errorf("npm was given %q", args)
	}
}

func runsACheck(t *testing.T, example string) {
	s := harness.New(t)
	install(s, "make", "#!/bin/sh\necho \"made $*\"\n")
	s.Write(".conduit/project.toml", example)
	s.Must("project", "trust", "--yes")
	inWorktree(s, "alice")
	if said := s.Must("check", "alice"); !strings.Contains(said, "made test") {
		t.Errorf("the check said %q", said)
	}
}
