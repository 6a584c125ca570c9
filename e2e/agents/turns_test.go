//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestWaitReturnsWhenThePromptsTurnEnds(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := newTestEnv(t, fakemodel.On("hi", fakemodel.Shell("touch first")), fakemodel.On("second note", fakemodel.Shell("touch second")))
		s.Must(slices.Concat([]string{"new", c.kind, "--name", "alice", "--prompt", "hi", "--"}, c.setUp(s, promptsOff))...)
		s.Must("wait", "alice", "--state", "idle")
		if !s.Exists("first") {
			t.Fatal("wait returned before the first prompt's work was done")
		}
		s.Must("send", "alice", "second note")
		s.Must("wait", "alice", "--state", "idle")
		if !s.Exists("second") {
			t.Fatal("wait returned before the message's work was done")
		}
	})
}

func TestTaskIsThePromptThatBeganTheWork(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff)
		says := func(text string, command ...string) {
			s.Must(append(command, text)...)
			s.waitModelGets(text)
			s.Must("wait", "alice", "--state", "idle")
		}
		taskIs := func(want string) {
			t.Helper()
			if got := s.Agent("alice").Task; got != want {
				t.Fatalf("the task is %q, want %q", got, want)
			}
		}
		says("good morning, all", "chat")
		says("fix the login", "send", "alice")
		says("yes, go on", "send", "alice")
		says("lunch at one", "chat")
		taskIs("fix the login")
		if c.kind == pi.kind {
			return // its pane has no command that clears the conversation
		}

		clearCommand := map[string]string{claude.kind: "/clear", codex.kind: "/new", gemini.kind: "/clear", opencode.kind: "/new"}[c.kind]
		s.Must("keys", "alice", clearCommand)
		s.WaitScreen("alice", clearCommand)
		s.Until("the conversation is cleared", func() bool {
			s.Must("keys", "alice", "Enter")
			return !strings.Contains(s.Screen("alice"), "lunch at one")
		})
		says("add a search box", "send", "alice")
		taskIs("add a search box")
	})
}

func TestFailedTurnShowsItsReason(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("go wrong", fakemodel.Fail("Your credit balance is too low")), sayHello)
		const reason = "redit balance is too low" // Claude Code words it anew
		s.Must("send", "alice", "go wrong")
		s.Until("the reason is known", func() bool { return strings.Contains(s.Agent("alice").Error, reason) })
		if listing := s.Must("ls"); !harness.ContainsAll(listing, "failed", reason) {
			t.Errorf("ls printed:\n%s", listing)
		}
		s.runGreetingTurn()
		if a := s.Agent("alice"); a.Error != "" {
			t.Errorf("after a good turn, the error is %q", a.Error)
		}
	})
}

func TestResumeRaisesNoGateOverOldCommands(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, c.cleanUp(), sayHello)
		s.Must("send", "alice", "clean up")
		s.Must("approve", s.waitHeld(c.removal(promptsOff)).ID)
		s.WaitScreen("alice", "All tidy.")
		s.WaitState("alice", api.Idle)
		for _, end := range [][]string{{"stop", "alice"}, {"kill-server"}} {
			s.Must(end...)
			s.Must("restart", "alice")
			s.WaitScreen("alice", "All tidy.")
			if state := s.Must("wait", "alice", "--state", "idle,gated"); state != "idle" {
				t.Fatalf("after %s, the gates are %+v", end[0], s.Gates())
			}
			s.waitGuarded("alice")
		}
		s.runGreetingTurn()
		if audit := harness.JSON[[]api.AuditEntry](s.Sandbox, "audit"); len(audit) != 1 {
			t.Errorf("the audit log has %+v", audit)
		}
	})
}

func TestRestartDoesNotRepeatAPromptArgument(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := newTestEnv(t, fakemodel.On("count once", fakemodel.Shell("echo x >>count"), fakemodel.Say("Counted.")), sayHello)
		args := append(c.setUp(s, promptsOff), "count once")
		if c.kind == opencode.kind { // whose bare argument is a folder
			args = slices.Insert(args, len(args)-1, "--prompt")
		}
		s.Must(append([]string{"new", c.kind, "--name", "alice", "--"}, args...)...)
		s.Must("wait", "alice", "--state", "idle")
		if s.Read("count") != "x\n" {
			t.Error("wait returned before the prompt's work was done")
		}
		s.WaitScreen("alice", "Counted.")
		s.Must("restart", "alice")
		s.waitGuarded("alice")
		s.runGreetingTurn()
		s.wantSentOnce("count once")
	})
}

func TestFlagsTellDifferentFailuresFromALoop(t *testing.T) {
	var different, same []fakemodel.Step
	for _, what := range []string{"the port is taken", "the schema is old", "the token has expired", "the cache is cold", "the disk is slow"} {
		different = append(different, fakemodel.Shell(fmt.Sprintf("echo error: %s; exit 1", what)))
		same = append(same, fakemodel.Shell("echo error: the port is taken; exit 1"), fakemodel.Shell("echo "+what+" >>notes"))
	}
	s := startAgent(t, claude, promptsOff,
		fakemodel.On("try things", append(different, fakemodel.Stall{})...),
		fakemodel.On("try again", append(same, fakemodel.Stall{})...))
	s.Must("send", "alice", "try things")
	s.waitModelGets("the disk is slow")
	s.Throughout(2*time.Second, "alice is at work", func() bool {
		a := s.Agent("alice")
		return a.State == api.Running && a.Flag.Kind == ""
	})

	s.interrupt(claude, "alice")
	s.WaitState("alice", api.Idle)
	s.Must("send", "alice", "try again")
	s.Until("alice is flagged", func() bool { return s.Agent("alice").Flag.Kind == api.FlagLoop })
	if a := s.Agent("alice"); a.State != api.Running || a.Flag.Turn != 2 {
		t.Errorf("alice is %+v", a)
	}
}

func TestClaudeStartsUnderAManagedMCPConfig(t *testing.T) {
	s := newTestEnv(t, sayHello)
	s.Write(s.Root+"/etc/claude-code/managed-mcp.json", `{"mcpServers": {}}`)
	// The server and its agents get an /etc of their own.
	const script = `cp -rn /etc/. "$0" 2>/dev/null; mount --bind "$0" /etc && exec setpriv --inh-caps=-all --ambient-caps=-all conduit ls`
	started := s.Finish(s.Command("/usr/bin/env", "PATH="+s.Getenv("PATH")+":/usr/bin:/bin",
		"unshare", "--map-current-user", "--keep-caps", "--mount", "sh", "-c", script, s.Root+"/etc"))
	if started.Code != 0 {
		t.Fatal(started)
	}
	s.Must("new", "claude", "--name", "alice", "--prompt", "say hello", "--", bypass)
	s.Must("wait", "alice", "--state", "idle")
	s.WaitScreen("alice", "Hello there.")
	if !s.model.AnyRequestContains("conduit send AGENT TEXT") || s.model.AnyRequestContains("message_agent") {
		t.Error("the model must be told of the commands, and not of the MCP tools")
	}
}
