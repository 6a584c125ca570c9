// Package upgrade checks that today's binary takes over from the released one, which
// the tests build from git history. They look only through the commands and the disk.
package upgrade

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// gate is an entry of `conduit gates --json`.
type gate struct {
	ID, Agent, Source, Rule, Text, Dir, Opened string
}

// agent is an entry of `conduit ls --json`, less what changes by itself.
type agent struct {
	Name, Project, Kind, Dir, Task, Branch, Guard string
	PID                                           int
}

func gates(s *harness.Sandbox) []gate { return harness.JSON[[]gate](s, "gates") }

func agents(s *harness.Sandbox) []agent { return harness.JSON[[]agent](s, "ls") }

// nextGate does something, and returns the gate that this opens.
func nextGate(s *harness.Sandbox, cause func()) gate {
	open := len(gates(s))
	cause()
	s.Until("one more gate is open", func() bool { return len(gates(s)) == open+1 })
	return gates(s)[open]
}

// hold has an agent ask its hook about a command. verdict waits for the hook to end.
func hold(s *harness.Sandbox, a *harness.Hooked, command string) (g gate, verdict func() harness.Result) {
	g = nextGate(s, func() { verdict = a.Ask(command) })
	return g, verdict
}

func allowed(verdict harness.Result) bool {
	return verdict.Code == 0 && !strings.Contains(verdict.Stdout, `"deny"`)
}

// shell runs a script in the project.
func shell(t *testing.T, s *harness.Sandbox, script string) {
	t.Helper()
	result := s.Finish(s.Command("sh", "-ec", script))
	if result.Code != 0 {
		t.Fatalf("%s: %s", script, result)
	}
}

// queueMessage starts an agent that writes what it reads to a file, and sends it a
// message that has to wait behind a half-typed line.
func queueMessage(t *testing.T, s *harness.Sandbox, name, text string) {
	t.Helper()
	s.Exec(name, "echo ready; exec cat >>"+name+".inbox")
	s.WaitScreen(name, "ready")
	s.Must("keys", name, "a draft")
	if said := s.Must("send", name, text); !strings.HasPrefix(said, "waiting") {
		t.Fatalf("send printed %q", said)
	}
}

func wantMessageOnce(t *testing.T, s *harness.Sandbox, name, text string) {
	t.Helper()
	if got := s.WaitLine(name + ".inbox"); got != "[User] "+text {
		t.Errorf("%s read %q", name, got)
	}
}
