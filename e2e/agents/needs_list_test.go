//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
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
