//go:build agents

package agents

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

func TestRoutinePromptIsOneLineAndAnsweredFromTheList(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		touch := func(name string) fakemodel.Step { return fakemodel.Shell("touch " + name) }
		var edit fakemodel.Step = fakemodel.Call{Tool: "Write", Input: map[string]string{"file_path": "notes.md", "content": "why?\n"}}
		edited, question := "notes.md", "Do you want to create notes.md?"
		if c.kind == codex.kind {
			// Codex asks only about what its sandbox forbids.
			touch = func(name string) fakemodel.Step {
				return fakemodel.Call{Tool: "exec_command", Input: map[string]string{"cmd": "touch " + name, "sandbox_permissions": "require_escalated", "justification": "May I?"}}
			}
			edit = fakemodel.Shell("apply_patch <<'P'\n*** Begin Patch\n*** Add File: .codex/notes.md\n+why?\n*** End Patch\nP")
			edited, question = ".codex/notes.md", "Would you like to make the following edits? Destination:"
		}
		s := startAgent(t, c, promptsOn, fakemodel.On("make files", touch("made"), edit, touch("refused")))
		term := s.Attach(120, 30)
		s.Must("send", "alice", "make files")
		term.WaitFor("alice asks: touch made ")
		if table := s.Must("gates"); !strings.Contains(table, " touch made  [1] Yes") || strings.Contains(table, "↵") {
			t.Errorf("gates prints %s", table)
		}
		term.Keys("C-b", "G")
		term.WaitFor("y approve")
		term.Shoot("routine-" + c.kind)
		term.Keys("y")
		s.Until("the file is made", func() bool { return s.Exists("made") })

		term.WaitFor("alice asks: " + question)
		term.Keys("Down")
		term.WaitFor("y read, then answer")
		term.Keys("y")
		term.WaitFor("y approve", "tab go to pane")
		term.Shoot("routine-modal-" + c.kind)
		term.Keys("y")
		s.Until("the edit is made", func() bool { return s.Exists(edited) })

		term.WaitFor("alice asks: touch refused ", "Needs you")
		term.Keys("Down")
		term.WaitFor("n reject")
		term.Keys("n")
		s.WaitGates(0)
		s.waitGuarded("alice")
		if s.Exists("refused") {
			t.Error("the rejected command ran")
		}
	})
}

func TestResultsGreetAPersonWhoComesBack(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("Fix the total", fakemodel.Shell("seq 3 >total.txt"), fakemodel.Say("## Done\n\nFixed **the total** in `total.txt`.\n\n- rounds half up\n- keeps the currency")),
		fakemodel.On("Add a login", fakemodel.Shell("seq 5 >broken"), fakemodel.Say("Added the login.")),
		fakemodel.On("Reword the total", fakemodel.Shell("echo sum >total.txt; echo x >notes"), fakemodel.Say("Reworded it.")),
		fakemodel.On("found a broken file", fakemodel.Shell("mv broken login"), fakemodel.Say("Mended.")))
	for _, name := range []string{"alice", "bob", "carol"} {
		s.Must("new", "claude", "--name", name, "--worktree", "--", bypass)
		s.waitGuarded(name)
	}
	term := s.Attach(100, 30)
	term.WaitFor("carol")
	term.Keys("C-b", "C")
	term.WaitFor("enter save and run")
	s.Until("the field takes keys", func() bool {
		_, _, visible := term.Cursor()
		return visible
	})
	term.Type("if test -e broken; then echo found a broken file; exit 2; fi\r")
	term.WaitFor("✓ passed")
	term.Keys("C-b", "d")
	term.WaitExit()

	s.Must("send", "alice", "Fix the total")
	s.Must("send", "bob", "Add a login")
	s.Must("send", "carol", "Reword the total")
	s.Until("all are checked", func() bool {
		alice, bob, carol := s.Agent("alice"), s.Agent("bob"), s.Agent("carol")
		return alice.LastReply != "" && alice.Check == api.CheckPassed && bob.Check == api.CheckFailed && carol.Check == api.CheckPassed
	})
	for _, size := range [][2]int{{180, 44}, {60, 24}} {
		term = s.Attach(size[0], size[1])
		term.WaitFor("Fixed the total in total.txt.", "1 file +3 -0 · ✓ check passed", "conflicts with carol in total.txt",
			"Added the login.", "1 file +5 -0 · ✗ check failed", "Reworded it.", "2 files +2 -0 · ✓ check passed")
		term.Shoot(fmt.Sprint("results-", size[0]))
	}
	term.Keys("Down", "Down", "c")
	term.WaitFor("Check · bob", "✗ failed: exit status 2", "│ found a broken file")
	term.Shoot("results-check")
	term.Keys("s")
	term.WaitFor("Mended.", "1 file +5 -0 · ✓ check passed")
}

func TestResultsThatPassAloneAndFailTogetherCannotBothLand(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("Serve on port 80", fakemodel.Shell("echo 80 >web.port"), fakemodel.Say("It serves.")),
		fakemodel.On("Proxy on port 80", fakemodel.Shell("echo 80 >proxy.port"), fakemodel.Say("It forwards.")))
	s.Write(".conduit/project.toml", "[check]\ncommand = '! cat *.port | uniq -d | grep .'\n")
	s.Must("project", "trust", "--yes")
	for name, task := range map[string]string{"alice": "Serve on port 80", "bob": "Proxy on port 80"} {
		s.Must("new", "claude", "--name", name, "--worktree", "--prompt", task, "--", bypass)
	}
	s.Until("both pass alone", func() bool {
		alice, bob := s.Agent("alice"), s.Agent("bob")
		return alice.LastReply != "" && bob.LastReply != "" && alice.Check == api.CheckPassed && bob.Check == api.CheckPassed
	})
	s.Must("merge", "alice", "--commit")
	if second := s.Run("merge", "bob", "--commit"); second.Code != 1 || !strings.Contains(second.Stderr, "untouched") {
		t.Errorf("the second merge: %v", second)
	}
	if !s.Exists("web.port") || s.Exists("proxy.port") {
		t.Error("the checkout should have alice's work and none of bob's")
	}
}
