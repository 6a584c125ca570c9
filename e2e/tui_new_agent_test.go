package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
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

		term.Keys("C-b", "c")
		term.Click(term.Find("exec"))
		term.Type("mend the cart\t\tfixer\tcat\t\t\t\t\trelease")
		term.WaitFor("‹ yes ›", "Base         release", "project.toml is not")
		term.Shoot(fmt.Sprint("new-worktree-", cols))
		term.Keys("C-t")
		term.WaitFor("setup = ", " trust")
		s.Write(".conduit/project.toml", s.Read(".conduit/project.toml")+"# swapped\n")
		term.Keys("y")
		term.WaitFor("has changed", "# swapped")
		term.Shoot(fmt.Sprint("trust-changed-", cols))
		term.Keys("y")
		term.WaitFor("It gets a branch")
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
		again.WaitFor("▸ exec", "Arguments    cat", "last: mend the cart", "‹ yes ›", "Base         release")
		again.Keys("Right", "Up")
		again.WaitFor("│ mend the cart", "Arguments    none")
	})
}

func TestNewAgentDialogSaysWhatAKindLacksAndAddsAProject(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		install(s, "aider", "#!/bin/sh\nexec cat\n")
		s.Repository("home/blog")
		term := s.Attach(cols, 24)
		term.WaitFor("No agents here yet")
		term.Keys("C-b", "c")
		term.Click(term.Find("gpt-oss"))
		term.WaitFor("Set GROQ_API_KEY")
		term.Shoot(fmt.Sprint("new-lacking-", cols))

		term.Click(term.Find("exec"))
		term.Type("\t\twriter\tcat\t \t~/blog")
		term.WaitFor("add a project", "~/blog")
		term.Shoot(fmt.Sprint("new-project-", cols))
		term.Keys("Enter")
		term.WaitFor("New agent in blog")
		term.Keys("Enter")
		term.WaitFor("▸ 1 writer")
		if project := s.Agent("writer").Project; project != "blog" {
			t.Errorf("writer is in %s", project)
		}
	})
}

func TestNewAgentDialogStartsSeveralThatAreComparedAndOneKept(t *testing.T) {
	s := harness.New(t)
	withRivals(s)
	s.Write(".conduit/project.toml", "[check]\ncommand = 'test ! -e bee.txt'\n")
	term := s.Attach(180, 40)
	atBoth := func(name string, texts ...string) {
		for _, size := range [][2]int{{60, 24}, {180, 40}} {
			term.Resize(size[0], size[1])
			s.Until("the screen has its new size", func() bool {
				screen := term.Screen()
				return strings.Count(screen, "\n") == size[1]-1 && strings.Count(screen, "╭") == strings.Count(screen, "╮")
			})
			term.WaitFor(texts...)
			term.Shoot(fmt.Sprint(name, "-", size[0]))
		}
	}
	term.WaitFor("No agents here yet")
	term.Keys("C-b", "T")
	atBoth("trust", "not trusted", "test ! -e bee.txt", "y trust")
	term.Keys("y")
	term.WaitFor("Trusted")
	term.Keys("C-b", "c")
	term.WaitFor("bee")
	term.Type("Mend the cart:\n")
	term.Paste("- its total\n- its search")
	term.Keys("Tab", "Down", "Down", "Space", "Down", "Space", "Down", "Space")
	atBoth("new-several", "3 new agents", "│ - its search", "one for each")
	term.Keys("Enter")
	term.WaitFor("ctrl+b = compares them")
	if task := s.Agent("mend-cart-cow").Task; task != "Mend the cart:\n- its total\n- its search" {
		t.Errorf("the task is %q", task)
	}

	term.Keys("C-b", "=")
	atBoth("compare", "A ant.txt", "A bee.txt", "1 file +1 -0", "✓ check passed", "✗ check failed")
	term.Keys("k")
	atBoth("compare-keep", "Keep mend-cart-ant?", "• mend-cart-cow")
	term.Keys("y")
	term.WaitFor("Kept mend-cart-ant")
	if left := s.Agents(); len(left) != 1 || left[0].Kind != "ant" || len(harness.JSON[[]api.Saved](s, "undo", "--list")) != 2 {
		t.Errorf("these are left: %+v", left)
	}
}
