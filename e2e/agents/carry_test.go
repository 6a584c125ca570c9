//go:build agents

package agents

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestCarryClaudeWorksOnUncommittedCodeElsewhereAndIsMergedHere(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("finish the draft", fakemodel.Shell("tr a-z A-Z <draft >final; echo done >>draft"), fakemodel.Say("Finished.")))
	box := testEnv{Sandbox: s.Another(), t: t, model: s.model}
	box.Setenv("PATH", s.Getenv("PATH"))
	box.Setenv("SHELL", "/bin/bash")
	box.Setenv("DISABLE_AUTOUPDATER", "1")
	s.Write(s.Paths().ConfigFile(), fmt.Sprintf("[[host]]\nname = \"box\"\nvia = %q\n", box.Via()))
	s.Write("draft", "uncommitted\n")

	// Claude Code is to trust the copy, whose place the first agent shows.
	s.Must("new", "shell", "--on", "box")
	box.Project = harness.JSON[[]api.Project](box.Sandbox, "project", "ls")[0].Dir
	claude.setUp(box, promptsOff)

	name := s.Must("new", "claude", "--on", "box", "--name", "alice", "--prompt", "finish the draft", "--permissions", "bypass",
		"--send-env", "ANTHROPIC_API_KEY", "--send-env", "ANTHROPIC_BASE_URL")
	box.Until("alice has replied", func() bool { return box.Agent("alice").LastReply == "Finished." })
	if turns := s.Must("--host", "box", "turns", "alice"); !strings.Contains(turns, "finish the draft") {
		t.Errorf("its turns are %s", turns)
	}
	s.Must("merge", name, "--commit", "--remove")
	got := s.Finish(s.Command("sh", "-c", "git log -1 --format=%s --name-only; cat final draft; git status -s draft final")).Stdout
	if !strings.EqualFold(got, "finish the draft\n\nfinal\nUNCOMMITTED\nuncommitted\ndone\n?? draft\n") {
		t.Errorf("here there is %q", got)
	}
}
