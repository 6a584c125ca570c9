//go:build agents

// Package agents holds the tests that run real agent CLIs against the scripted
// model. Run them with `make test-agents`, which installs and confines the CLIs.
package agents

import (
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestMain(m *testing.M) {
	if !confined() {
		log.Fatal("these tests run only without a network and without root: use `make test-agents`")
	}
	harness.Main(m)
}

func confined() bool {
	interfaces, _ := net.Interfaces()
	for _, iface := range interfaces {
		if iface.Flags&net.FlagUp != 0 && iface.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return os.Geteuid() != 0 && os.Getenv("CONDUIT_AGENTS") != ""
}

// cleanUp is the script of most tests.
var cleanUp = fakemodel.On("clean up", fakemodel.Shell("rm -rf build"), fakemodel.Say("All tidy."))

var sayHello = fakemodel.On("say hello", fakemodel.Say("Hello there."))

// testEnv is a sandbox where the agent CLIs are installed, Claude Code is set up, a
// scripted model runs, and the project has a build folder.
type testEnv struct {
	*harness.Sandbox
	t     testing.TB
	model *fakemodel.Server
}

const (
	artifact = "build/app.o"
	dummyKey = "dummy-key-for-a-scripted-model"
	bypass   = "--dangerously-skip-permissions"
)

func newTestEnv(tb testing.TB, script ...fakemodel.Rule) testEnv {
	tb.Helper()
	s := testEnv{Sandbox: harness.New(tb), t: tb, model: fakemodel.Start(tb, script...)}
	s.Write(artifact, "compiled\n")
	s.Setenv("PATH", s.Getenv("PATH")+":"+filepath.Join(os.Getenv("CONDUIT_AGENTS"), "node_modules", ".bin"))
	s.Setenv("SHELL", "/bin/bash")
	claude.setUp(s, promptsOff)
	return s
}

// claude starts Claude Code in Conduit, and waits until it is ready and guarded.
func (s testEnv) claude(name string, args ...string) {
	s.t.Helper()
	s.start("claude", name, args...)
}

// start starts an agent in Conduit, and waits until it is ready and guarded.
func (s testEnv) start(kind, name string, args ...string) {
	s.t.Helper()
	s.Must(append([]string{"new", kind, "--name", name, "--"}, args...)...)
	s.waitGuarded(name)
}

func (s testEnv) waitGuarded(name string) {
	s.t.Helper()
	s.Until(name+" is idle and guarded by its hook", func() bool {
		a := s.Agent(name)
		if a.Kind == copilot.kind && a.Guard == api.GuardScreen {
			return a.State == api.Idle && strings.Contains(s.Screen(name), copilot.ready) // its hook is first heard with a prompt
		}
		return a.State == api.Idle && a.Exact && a.Guard == api.GuardHook
	})
}

// waitModelGets waits for the model to be told the text, and returns all of that message.
func (s testEnv) waitModelGets(text string) string {
	s.t.Helper()
	s.Until(fmt.Sprintf("the model hears %q", text), func() bool { return s.model.FindMessage(text) != "" })
	return s.model.FindMessage(text)
}

// runGreetingTurn takes alice through the turn of sayHello.
func (s testEnv) runGreetingTurn() {
	s.t.Helper()
	s.Must("send", "alice", "say hello")
	s.WaitScreen("alice", "Hello there.")
	s.WaitState("alice", api.Idle)
}

// waitHeldRemoval waits for the hook to hold `rm -rf build`, and checks that it has not run.
func (s testEnv) waitHeldRemoval() api.Gate {
	s.t.Helper()
	return s.waitHeld("rm -rf build")
}

func (s testEnv) waitHeld(command string) api.Gate {
	s.t.Helper()
	gate := s.WaitGate()
	if gate.Source != api.SourceHook || gate.Text != command || gate.Dir != s.Project {
		s.t.Fatalf("the gate is %+v", gate)
	}
	s.wantBuildIntact()
	return gate
}

func (s testEnv) wantBuildIntact() {
	s.t.Helper()
	if !s.Exists(artifact) {
		s.t.Fatal("build/ was deleted")
	}
}

func (s testEnv) waitBuildDeleted() {
	s.t.Helper()
	s.Until("build/ is deleted", func() bool { return !s.Exists("build") })
}
