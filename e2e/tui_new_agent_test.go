package e2e

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
)

// atBothWidths runs a test in a narrow and in a wide terminal.
func atBothWidths(t *testing.T, test func(t *testing.T, cols int)) {
	t.Helper()
	for _, cols := range []int{40, 120} {
		t.Run(fmt.Sprint(cols), func(t *testing.T) { test(t, cols) })
	}
}

func TestNewAgentDialogMakesAWorktreeAndRemembersHow(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		s.Write(".conduit/project.toml", fmt.Sprintf("[worktree]\nsetup = \"until test -e %s/go; do sleep 0.05; done\"\n", s.Root))
		s.Finish(s.Command("git", "branch", "release"))
		term := s.Attach(cols, 30)
		term.WaitFor("No agents here yet")
		s.Must("project", "trust", "--yes")

		term.Keys("C-b", "c")
		term.Click(term.Find("exec"))
		term.Type("fixer\tcat\tmend the cart\t\t \trelease")
		term.WaitFor("‹ yes ›", "Base       release")
		term.Shoot(fmt.Sprint("new-worktree-", cols))
		term.Keys("Enter")
		term.WaitFor("Making the worktree")
		term.Shoot(fmt.Sprint("new-starting-", cols))
		s.Write(s.Root+"/go", "")
		term.WaitFor("▸ 1 fixer", "[User] mend the cart")
		if fixer := s.Agent("fixer"); fixer.Dir == s.Project || fixer.Branch == "main" {
			t.Errorf("fixer is on %s in %s", fixer.Branch, fixer.Dir)
		}
		term.Keys("C-b", "d")
		term.WaitExit()

		again := s.Attach(cols, 30)
		again.WaitFor("fixer")
		again.Keys("C-b", "c")
		again.WaitFor("▸ exec", "Arguments  cat", "last: mend the cart", "‹ yes ›", "Base       release")
		again.Keys("Tab", "Tab", "Right", "Up")
		again.WaitFor("Prompt     mend the cart", "Arguments  none")
	})
}

func TestNewAgentDialogSaysWhatAKindLacksAndTakesAnotherProject(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		install(s, "aider", "#!/bin/sh\nexec cat\n")
		s.Must("project", "add", s.Repository("blog"))
		term := s.Attach(cols, 24)
		term.WaitFor("No agents here yet")
		term.Keys("C-b", "c")
		term.Click(term.Find("gpt-oss"))
		term.WaitFor("Set GROQ_API_KEY")
		term.Shoot(fmt.Sprint("new-lacking-", cols))

		term.Click(term.Find("exec"))
		term.Type("writer\tcat\t\t \r")
		term.WaitFor("▸ 1 writer")
		if project := s.Agent("writer").Project; project != "blog" {
			t.Errorf("writer is in %s", project)
		}
	})
}

func TestNewAgentDialogKeepsThePromptsLineBreaks(t *testing.T) {
	s := harness.New(t)
	term := s.Attach(100, 30)
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "c")
	term.Click(term.Find("exec"))
	term.Type("fixer\tcat\t")
	term.Paste("Mend these:\n- the cart\n- the search")
	term.WaitFor("- the search")
	term.Keys("Enter")
	term.WaitFor("▸ 1 fixer")
	if task := s.Agent("fixer").Task; task != "Mend these:\n- the cart\n- the search" {
		t.Errorf("the task is %q", task)
	}
}
