package e2e

import (
	"slices"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// stubborn leaves a child, an orphan in a session of its own, and itself, all of which
// ignore SIGHUP, SIGINT and SIGTERM.
const stubborn = `trap '' HUP INT TERM
sh -c 'echo $$ >child.pid; exec sleep 600' &
(setsid sh -c 'echo $$ >orphan.pid; exec sleep 600' </dev/null >/dev/null 2>&1 &)
echo $$ >agent.pid
read line`

func TestCleanupEndingAnAgentEndsItsWholeTree(t *testing.T) {
	for name, command := range map[string][]string{
		"stop":        {"stop", "alice"},
		"rm":          {"rm", "--force", "alice"},
		"kill-server": {"kill-server"},
		"own exit":    {"keys", "alice", "Enter"},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			s.Exec("alice", stubborn)
			tree := []harness.Process{s.WaitPID("agent.pid"), s.WaitPID("child.pid"), s.WaitPID("orphan.pid")}
			s.Must(command...)
			s.Until("the whole tree has ended", func() bool { return !slices.ContainsFunc(tree, harness.Process.Alive) })
		})
	}
}

func TestCleanupStoppingOneAgentSparesAnothersOrphans(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Exec("alice", stubborn)
	orphan := s.WaitPID("orphan.pid")
	s.StandIn("bob")
	s.Must("stop", "bob")
	if !orphan.Alive() {
		t.Error("alice's orphan was ended")
	}
}

func TestCleanupKillServerEndsTheServerTheHolderAndEveryTerminal(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := watch(s, alice, 120, 30)
	alice.Print("git push --force\n")
	s.WaitGate()
	server := s.Server()
	all := []harness.Process{harness.Process(server.PID), harness.Process(server.HolderPID), harness.Process(s.Agent("alice").PID)}

	s.Must("kill-server")
	s.Refuses("", "server", "status")
	s.Until("all three have ended", func() bool { return !slices.ContainsFunc(all, harness.Process.Alive) })
	term.WaitExit()

	s.StandIn("bob")
	a := s.Agent("alice")
	gates := s.Gates()
	if a.State != api.Exited || len(gates) != 0 {
		t.Errorf("under the next server alice is %s, with gates %+v", a.State, gates)
	}
}
