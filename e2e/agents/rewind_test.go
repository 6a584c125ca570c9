//go:build agents

package agents

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/workspace/history/historytest"
)

func (s testEnv) sh(script string) string {
	s.t.Helper()
	result := s.Finish(s.Command("sh", "-ec", script))
	if result.Code != 0 {
		s.t.Fatal(result)
	}
	return result.Stdout
}

// runTurn sends alice a prompt, and returns her turn once it has its reply.
func (s testEnv) runTurn(prompt, reply string) (last api.Turn) {
	s.t.Helper()
	s.Must("send", "alice", prompt)
	s.Until("the turn has ended with "+reply, func() bool {
		if gates := s.Gates(); len(gates) > 0 {
			s.t.Fatalf("a gate has opened: %+v", gates)
		}
		if turns := harness.JSON[[]api.Turn](s.Sandbox, "turns", "alice"); len(turns) > 0 {
			last = turns[len(turns)-1]
		}
		return last.Ended != nil && last.Prompt == prompt && strings.Contains(last.Reply, reply)
	})
	s.WaitState("alice", api.Idle)
	return last
}

func TestRewindTakesBackAWrongTurn(t *testing.T) {
	forEachCLI(t, andMore(everyAgent), func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("has rewound", fakemodel.Say("Noted.")), fakemodel.On("simplify",
			fakemodel.Shell("echo theirs >cart.js"), fakemodel.Shell("cp env.example .env"), fakemodel.Shell("python3 reset.py"),
			fakemodel.Shell("git add -A && git commit -qm Simplify"), fakemodel.Shell("cat .env missing"), fakemodel.Say("All simple.")))
		s.Needs("python3")
		s.sh(`printf '.env\n*.db\n' >.gitignore; echo old >cart.js; echo KEY= >env.example; echo old >other.js
			echo 'import os; os.remove("app.db")' >reset.py; git add -A; git commit -qm Base
			echo staged >cart.js; git add cart.js; printf 'mine\r\n' >>cart.js; chmod 750 cart.js
			echo KEY=hunter2 >.env; chmod 600 .env; printf 'rows\0' >app.db; chmod 640 app.db`)
		const repository = "git rev-parse HEAD; git ls-files --stage"
		files, refs := historytest.Snapshot(t, s.Project, false), s.sh(repository)

		turn := s.runTurn("simplify", "All simple.")
		if len(turn.Calls) != 5 || turn.Calls[0].Failed || !turn.Calls[4].Failed || !strings.Contains(turn.Calls[4].Result, "KEY=") ||
			len(turn.Files) != 3 || len(turn.Flags) != 1 || turn.Flags[0].Kind != api.FlagOverwroteWork || s.Exists("app.db") {
			t.Fatalf("the turn is %+v", turn)
		}
		s.Write("other.js", "the person's later edit\n")
		files["other.js"] = historytest.Snapshot(t, s.Project, false)["other.js"]
		s.Must("rewind", "alice", "--say", "keep my cart")
		if diff := cmp.Diff(files, historytest.Snapshot(t, s.Project, false)); diff != "" || s.sh(repository) != refs {
			t.Errorf("%s\nand the repository has\n%s", diff, s.sh(repository))
		}
		if told := s.waitModelGets("keep my cart"); !harness.ContainsAll(told, "cart.js", "app.db") || s.model.AnyRequestContains("hunter2") {
			t.Errorf("the model is told %q", told)
		}
		if chat := s.Must("chat"); !strings.Contains(chat, "All simple.") {
			t.Errorf("the chat has\n%s", chat)
		}
		used := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")[0]
		tokens := harness.JSON[[]api.Turn](s.Sandbox, "turns", "alice")[0].OutputTokens
		s.Must("rm", "--force", "alice")
		kept := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")
		if used.OutputTokens != nil && (tokens == nil || *tokens == 0 || len(kept) != 1 || !kept[0].Removed || *kept[0].OutputTokens < *used.OutputTokens) {
			t.Errorf("the turn has %v tokens, and usage went from %+v to %+v", tokens, used, kept)
		}
	})
}

func TestRewindInterruptsAWorkingAgentFirst(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("has rewound", fakemodel.Say("Noted.")),
			fakemodel.On("simplify", fakemodel.Shell("echo theirs >notes.md"), fakemodel.Stall{}))
		s.Write("notes.md", "mine\n")
		s.Must("send", "alice", "simplify")
		s.Until("the file is overwritten", func() bool { return s.Read("notes.md") == "theirs\n" })
		s.Must("rewind", "alice")
		s.WaitScreen("alice", "Noted.")
		if s.Read("notes.md") != "mine\n" {
			t.Error("the file is not back")
		}
	})
}

func TestLetThroughOpensNoGateForHarmlessWork(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		remove := strings.TrimSuffix(c.removal(promptsOff), "build")
		s := startAgent(t, c, promptsOff, fakemodel.On("tidy",
			fakemodel.Shell(remove+"dist"), fakemodel.Shell("echo try >>README.md"), fakemodel.Shell("git checkout -- README.md"),
			fakemodel.Shell("mkdir scratch && echo x >scratch/try.js"), fakemodel.Shell(remove+"scratch"), fakemodel.Say("All tidy.")))
		s.Write(".gitignore", "dist/\n")
		s.Write("dist/app.js", "built\n")
		s.runTurn("tidy", "All tidy.")
		audit := harness.JSON[[]api.AuditEntry](s.Sandbox, "audit")
		if len(audit) != 3 || audit[2].Outcome != api.LetThrough || s.Exists("dist") || s.Exists("scratch") || s.sh("git diff") != "" {
			t.Fatalf("the audit log has %+v", audit)
		}
		s.Must("undo", audit[0].ID)
		if s.Read("dist/app.js") != "built\n" {
			t.Error("dist/ is not back")
		}
	})
}

func TestTurnLeavesOutThePersonsEditAfterACallThatClaudeDenies(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("build", fakemodel.Shell("make build"), fakemodel.Stall{}))
	s.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(make:*)"]}}`)
	s.Must(append([]string{"new", "claude", "--name", "alice", "--prompt", "build", "--"}, claude.setUp(s, promptsOff)...)...)
	s.Until("the call has failed", func() bool {
		turns := harness.JSON[[]api.Turn](s.Sandbox, "turns", "alice")
		return len(turns) == 1 && len(turns[0].Calls) == 1 && turns[0].Calls[0].Failed
	})
	s.Write("mine.txt", "the person's\n")
	if plan := s.Run("rewind", "alice", "--dry-run"); strings.Contains(plan.Stdout, "mine.txt") {
		t.Errorf("a rewind would do this: %s", plan)
	}
}
