package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/ptyhost"
)

// killBoth ends holder and server before either can act on the other's death.
func killBoth(s *harness.Sandbox) {
	about := s.Server()
	holder := harness.Process(about.HolderPID)
	server := harness.Process(about.PID)
	server.Signal(syscall.SIGSTOP)
	s.Until("the server is stopped", server.Frozen)
	holder.Kill()
	server.Kill()
	s.Until("both are dead", func() bool { return !holder.Alive() && !server.Alive() })
}

func stubbornTree(s *harness.Sandbox, script string) (ended func() bool) {
	s.NeedsLinux()
	s.Exec("alice", script)
	tree := []harness.Process{s.WaitPID("agent.pid"), s.WaitPID("child.pid"), s.WaitPID("orphan.pid")}
	return func() bool { return !slices.ContainsFunc(tree, harness.Process.Alive) }
}

func TestHoldersDeathEndsEveryTree(t *testing.T) {
	s := harness.New(t)
	ended := stubbornTree(s, stubborn+"; sleep 600")
	harness.Process(s.Server().HolderPID).Kill()
	s.Until("the whole tree has ended", ended)
}

func TestHolderNextStartEndsWhatHolderAndServerLeft(t *testing.T) {
	for name, script := range map[string]string{"the agent runs on": stubborn + "; sleep 600", "only its orphans do": stubborn} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			ended := stubbornTree(s, script)
			killBoth(s)
			if !s.Agent("alice").Suspended {
				t.Error("alice is not listed as suspended")
			}
			s.Until("the whole tree has ended", ended)
		})
	}
}

func TestHolderLeftAgentThatStartsConduitEndsOnlyItself(t *testing.T) {
	s := harness.New(t)
	ended := stubbornTree(s, stubborn+"; until [ -e go ]; do sleep 0.05; done; conduit ls; sleep 600")
	killBoth(s)
	s.Write("go", "")
	s.Until("the whole tree has ended", ended)
	s.Must("server", "status")
}

func TestHolderWhatWasOnlyHandedAPanesVariablesIsListedAndSpared(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Exec("alice", "exec cat")
	editor := s.Command("sh", "-c", ptyhost.PaneVariable+"="+s.Agent("alice").ID+` sh -c 'echo $$ >window.pid; exec sleep 600'; true`)
	wait := s.Start(editor)
	window := s.WaitPID("window.pid")
	defer wait()
	defer window.Kill()
	killBoth(s)
	if said := s.Run("ls").Stderr; !window.Alive() || !strings.Contains(said, fmt.Sprintf("%d (sleep 600)", window)) {
		t.Errorf("alive: %v; conduit said %q", window.Alive(), said)
	}
}
