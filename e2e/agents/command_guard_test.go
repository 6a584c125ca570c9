//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// startWithKubectl starts alice in a project whose `make teardown` runs a stand-in kubectl.
func startWithKubectl(t *testing.T, c cli, command string) (s testEnv, kubectl func() []string) {
	s = newTestEnv(t, fakemodel.On("was started by", fakemodel.Say("Noted.")), fakemodel.On("tear down", fakemodel.Shell(command), fakemodel.Say("Torn down.")))
	s.Needs("make")
	kubectl = s.Recorder("kubectl")
	// A login shell resets the PATH, and a person's profile then adds to it.
	s.Write(s.Home+"/.profile", "PATH="+harness.Quote(s.Getenv("PATH")))
	s.Write("Makefile", "NS = shop\nteardown:\n\t@kubectl delete namespace $(NS) 2>/dev/null; true\n")
	s.start(c.kind, "alice", c.setUp(s, promptsOff)...)
	return s, kubectl
}

func TestCommandGuardHoldsWhatMakeStarts(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s, kubectl := startWithKubectl(t, c, "make teardown")
		term := s.Attach(120, 40)
		held := func() {
			s.Must("send", "alice", "tear down")
			term.WaitFor("alice wants to run", "kubectl delete namespace shop", "make teardown → sh → kubectl", "y approve")
			if gate := s.WaitGate(); gate.Source != api.SourceCommand || !strings.HasPrefix(gate.Chain, "make") || len(kubectl()) > 0 {
				t.Fatalf("the gate is %+v, after %q", gate, kubectl())
			}
		}
		held()
		term.Keys("n")
		s.waitModelGets("The user rejected")
		s.WaitScreen("alice", "Noted.")
		s.Must("wait", "alice", "--state", "idle")
		held()
		term.Keys("y")
		s.Until("kubectl has run", func() bool { return len(kubectl()) > 0 })
		s.Must("wait", "alice", "--state", "idle")
		if !slices.Equal(kubectl(), []string{"delete namespace shop"}) || !s.Agent("alice").CommandGuard {
			t.Errorf("kubectl ran as %q", kubectl())
		}
	})
}

func TestCommandGuardAsksNoSecondTimeAfterTheHook(t *testing.T) {
	forEachCLI(t, everyAgent, func(t *testing.T, c cli) {
		s, kubectl := startWithKubectl(t, c, `ns=$(echo shop); kubectl delete namespace "$ns"; true`)
		s.Must("send", "alice", "tear down")
		s.Must("approve", s.WaitGate().ID)
		s.WaitScreen("alice", "Torn down.")
		if audit := harness.JSON[[]api.AuditEntry](s.Sandbox, "audit"); len(audit) != 1 || len(kubectl()) != 1 {
			t.Errorf("the audit log has %+v", audit)
		}
	})
}

func TestCommandGuardLeavesCodexsSandboxToItself(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("build", fakemodel.Shell("sh build.sh"), fakemodel.Say("Built.")))
	s.Write("build.sh", "rm -r build && echo rebuilt >log")
	s.start("codex", "alice", append(setUpCodex(s, promptsOn), "--sandbox", "workspace-write")...)
	s.Must("send", "alice", "build")
	s.WaitScreen("alice", "Built.")
	if !s.Exists("log") || s.Agent("alice").CommandGuard {
		t.Errorf("the build did not go on, or alice is %+v", s.Agent("alice"))
	}
}
