package e2e

import (
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// withHostAndVia runs a test with --host and with --via. at puts the flag before a command.
func withHostAndVia(t *testing.T, test func(t *testing.T, s, far *harness.Sandbox, at func(...string) []string)) {
	t.Parallel()
	t.Run("host", func(t *testing.T) {
		s := harness.New(t)
		test(t, s, s.SSH("box").Sandbox, withFlags("--host", "box"))
	})
	t.Run("via", func(t *testing.T) {
		s := harness.New(t)
		far := s.Another()
		test(t, s, far, withFlags("--via", far.Via()))
	})
}

func withFlags(flags ...string) func(...string) []string {
	return func(args ...string) []string { return append(flags[:len(flags):len(flags)], args...) }
}

func TestRemoteCommandsWorkOnTheOtherMachine(t *testing.T) {
	withHostAndVia(t, func(t *testing.T, s, far *harness.Sandbox, at func(...string) []string) {
		s.Setenv("LAPTOP_SECRET", "hunter2")
		const awkward = `it's $(touch pwned) "; --host`
		s.Must(at("new", "exec", "--name", "api", "--", "sh", "-c", `printf %s "$0" >arg; env >env; echo ready; exec cat`, awkward)...)
		far.WaitScreen("api", "ready")
		if got := far.Read("arg"); got != awkward || far.Exists("pwned") {
			t.Errorf("the argument arrived as %q", got)
		}
		if env := far.Read("env"); !strings.Contains(env, "HOME="+far.Home) || strings.Contains(env, "hunter2") || strings.Contains(env, "RELAYED") {
			t.Errorf("the agent's environment is not just the relay's:\n%s", env)
		}

		write := s.Command("conduit", at("wiki", "write", "plan")...)
		page := strings.Repeat("ship it\n", 20_000)
		write.Stdin = strings.NewReader(page)
		if r := s.Finish(write); r.Code != 0 || s.Must(at("wiki", "read", "plan")...)+"\n" != page {
			t.Errorf("the page did not come back whole: %s", r)
		}
		far.Write(".conduit/policy.toml", "[[rule]]\nid = 'deploy'\ncommand = 'make deploy'\naction = 'hold'\n")
		for want, args := range map[string][]string{
			"by rule deploy": at("explain", "make deploy"),
			far.Root:         at("shared", "path"),
			"api":            append([]string{"ls"}, at()...),
			"running: pid":   at("server", "restart"),
			"- a bullet":     at("chat", "- a bullet"),
		} {
			if got := s.Must(args...); !strings.Contains(got, want) {
				t.Errorf("conduit %q printed %q, want %q in it", args, got, want)
			}
		}
		s.Refuses("nobody", at("stop", "nobody")...)
		s.Misused("no state", at("wait", "api", "--state", "bored")...)
		s.Misused("scratch server", at("demo")...)

		waited := s.Start(s.Command("conduit", at("wait", "api", "--state", "exited")...))
		s.Must(at("stop", "api")...)
		if r := waited(); r.Code != 0 || r.Stdout != "exited\n" {
			t.Errorf("wait: %s", r)
		}
		s.Must(at("kill-server")...)
		s.Refuses("no server is running", at("server", "status")...)
		if s.Exists(s.Paths().State) {
			t.Error("a command acted on this machine")
		}
	})
}

func TestRemoteCommandsLeaveInputThatIsNotTheirs(t *testing.T) {
	s := harness.New(t)
	s.SSH("box")
	r := s.Finish(s.Command("sh", "-c", `printf 'a\nb\n' | while read -r n; do conduit --host box new exec --name "$n" -- cat; done`))
	if r.Stdout != "a\nb\n" {
		t.Errorf("the loop: %s", r)
	}
}

func TestRemoteMCPAnswersWhileItsInputIsOpen(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	box.StandIn("faraway")
	mcp := s.Command("sh", "-c", "exec conduit --host box keeper mcp >replies")
	requests, err := mcp.StdinPipe()
	s.Check(err)
	ended := s.Start(mcp)
	_, err = requests.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_agents","arguments":{}}}` + "\n"))
	s.Check(err)
	s.Until("the tool names the far agent", func() bool { return strings.Contains(s.Read("replies"), "faraway") })
	s.Check(requests.Close())
	if r := ended(); r.Code != 0 {
		t.Error(r)
	}
}

func TestRemoteCommandEndsWithItsClient(t *testing.T) {
	withHostAndVia(t, func(t *testing.T, s, far *harness.Sandbox, at func(...string) []string) {
		far.StandIn("api")
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			follow := s.Command("conduit", at("activity", "--follow")...)
			ended := s.Start(follow)
			s.Until("it follows there", func() bool { return runs(far, "activity --follow") })
			harness.Process(follow.Process.Pid).Signal(signal)
			if r := ended(); r.Code == 0 || r.Stderr != "" {
				t.Errorf("after %v: %s", signal, r)
			}
			s.Until("nothing of it is left", func() bool {
				return !runs(far, "activity --follow") && !runs(far, "relay") && len(s.Processes()) == 0
			})
		}
	})
}

// runs reports whether a process of the sandbox has a command line that ends so.
func runs(s *harness.Sandbox, ending string) bool {
	for _, p := range s.Processes() {
		if strings.HasSuffix(p.Command(), ending) {
			return true
		}
	}
	return false
}

func TestRemoteCommandAsksOnThisTerminal(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	box.Write(".conduit/policy.toml", "[[rule]]\nid = 'deploy'\ncommand = 'make deploy'\naction = 'pass'\n")
	term := s.Attach(100, 30, "--host", "box", "project", "trust")
	term.WaitFor("make deploy", "Trust them? [y/N]")
	term.Keys("y", "Enter")
	term.WaitFor("Trusted, until edited.")
	if code := term.WaitExit(); code != 0 || !strings.Contains(box.Must("project", "trust"), "(trusted)") {
		t.Errorf("exit %d, and the file is not trusted there", code)
	}
}

func TestRemoteDecisionIsAuditedAsOverSSH(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	box.StandIn("api").Print("$ git push --force origin main\n")
	s.Must("--host", "box", "approve", box.WaitGate().ID)
	if audit := harness.JSON[[]api.AuditEntry](box.Sandbox, "audit"); len(audit) != 1 || !strings.Contains(audit[0].From, "relayed, ssh from 127.0.0.1") {
		t.Errorf("the audit log has %+v", audit)
	}
}

func TestRemoteClientUnderAPaneHasThatPanesRights(t *testing.T) {
	withHostAndVia(t, func(t *testing.T, s, far *harness.Sandbox, at func(...string) []string) {
		idle := far.StandIn("idle")
		held := far.StandIn("held")
		held.Print("$ git push --force origin main\n")
		gate := far.WaitGate()
		line := func(args ...string) string {
			words := []string{"conduit"}
			for _, word := range at(args...) {
				words = append(words, harness.Quote(word))
			}
			return strings.Join(words, " ")
		}

		agent := s.StandIn("sly")
		for command, want := range map[string]string{
			line("approve", gate.ID): "only a person decides",
			// Neither another home nor a bare environment hides the pane.
			`env -i HOME=/nonexistent "PATH=$PATH" setsid -w ` + line("approve", gate.ID): "only a person decides",
			line("keys", "idle", "x"): "an agent may not",
			line("kill-server"):       "an agent may not",
		} {
			if r := agent.Run(command); r.Code != 1 || !strings.Contains(r.Stderr, want) {
				t.Errorf("under an agent, %s: %s", command, r)
			}
		}

		s.Must("new", "shell", "--name", "mine", "--size", "200x40")
		s.Write("try.sh", strings.Join([]string{
			line("keys", "idle", "hello"), line("keys", "held", "y"), line("approve", gate.ID), line("attach"), "echo all tried",
		}, "\n"))
		s.Must("keys", "mine", "sh try.sh", "Enter")
		s.WaitScreen("mine", "all tried", "only a person decides", "nothing started in a pane may attach")
		if got := idle.WaitReceived("hello"); got != "hello" || len(far.Gates()) != 1 {
			t.Errorf("the idle pane got %q, and the gates are %+v", got, far.Gates())
		}
		far.Must("approve", gate.ID)
		far.Must("keys", "held", "last")
		if got := held.WaitReceived("last"); got != "last" {
			t.Errorf("the held pane got %q", got)
		}
	})
}

func TestRemoteBoardIsTheOtherMachines(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	box.Write("plan.json", `{"conductor": "3.0.0", "name": "faraway", "description": "One card.",
		"steps": [{"title": "Paint the fence", "instruction": "Paint it.", "requires": []}]}`)
	s.Must("--host", "box", "board", "status-init", "plan.json")
	s.Must("--host", "box", "board", "step", "0", "running")
	s.Must("--host", "box", "board", "update", "0", "- first coat")
	if !box.Exists(".conductor") || s.Exists(".conductor") {
		t.Error("the board's files are not on the other machine alone")
	}
	term := s.Attach(120, 30, "--host", "box", "board")
	term.WaitFor("Paint the fence", "first coat")
	term.Shoot("remote-board")
	term.Keys("q")
	if code := term.WaitExit(); code != 0 {
		t.Errorf("exit %d", code)
	}
}
