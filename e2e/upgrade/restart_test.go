package upgrade

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// server is `conduit server status --json`.
type server struct {
	PID       int `json:"pid"`
	HolderPID int `json:"holder_pid"`
}

// runsInstalledBinary reports whether a process runs the file that is now on the PATH.
func runsInstalledBinary(s *harness.Sandbox, pid int) bool {
	running, err := os.Stat(fmt.Sprintf("/proc/%d/exe", pid))
	s.Check(err)
	installed, err := os.Stat(s.Command("conduit").Path)
	s.Check(err)
	return os.SameFile(running, installed)
}

// freeze starts an agent that prints a delete, which freezes it. Once it is thawed and
// reads a line from the pipe NAME.go, it runs the delete.
func freeze(s *harness.Sandbox, name string) (gate, harness.Process) {
	s.Write(name+"-build/app", "compiled\n")
	a := s.StandIn(name)
	a.Do(fmt.Sprintf(`mkfifo %[1]s.go; sh -c 'echo $$ >%[1]s.pid; read line <&3; rm -rf %[1]s-build' 3<>%[1]s.go &`, name))
	command := s.WaitPID(name + ".pid")
	g := nextGate(s, func() { a.Print("Running: rm -rf " + name + "-build\n") })
	s.Until(name+" is frozen", command.Frozen)
	s.Write(name+".go", "\n")
	return g, command
}

func TestUpgradeByServerRestartKeepsAgentsAndGates(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	upgrade := s.InstallRelease()

	talker := s.StandIn("talker")
	talker.Do("seq 500")
	s.WaitScreen("talker", "500")
	term := s.Attach(120, 40, "attach", "talker")
	term.WaitFor("500")
	term.Keys("C-b", "m") // with a panel open, gates do not cover the screen
	term.WaitFor("Chat")
	queueMessage(t, s, "reader", "written before the upgrade")
	approver := s.Hooked("approver")
	rejecter := s.Hooked("rejecter")
	s.Write("cache/data", "precious\n")
	toApprove, approverVerdict := hold(s, approver, "rm -rf cache")
	toReject, rejecterVerdict := hold(s, rejecter, "git push --force")
	toThaw, thawed := freeze(s, "thawed")
	toEnd, ended := freeze(s, "ended")
	question := nextGate(s, func() { s.Exec("asker", "printf 'Overwrite the config? [y/N] '; exec cat >answer") })
	serverBefore := harness.JSON[server](s, "server", "status")
	agentsBefore := agents(s)
	gatesBefore := gates(s)
	history := s.Must("capture", "talker", "--history")

	upgrade()
	s.Must("server", "restart")

	now := harness.JSON[server](s, "server", "status")
	if now.HolderPID != serverBefore.HolderPID || runsInstalledBinary(s, now.HolderPID) || !runsInstalledBinary(s, now.PID) {
		t.Fatalf("%+v became %+v, which is not the new server under the old holder", serverBefore, now)
	}
	if after := agents(s); !slices.Equal(after, agentsBefore) {
		t.Errorf("the agents were\n%+v\nand are\n%+v", agentsBefore, after)
	}
	if after := gates(s); !slices.Equal(after, gatesBefore) {
		t.Fatalf("the gates were\n%+v\nand are\n%+v", gatesBefore, after)
	}
	if after := s.Must("capture", "talker", "--history"); after != history {
		t.Errorf("the history has become:\n%s", after)
	}
	if !thawed.Frozen() || !ended.Frozen() || !s.Exists("thawed-build") || s.Read("answer") != "" {
		t.Fatal("something that was held has gone ahead")
	}

	s.Must("approve", toApprove.ID)
	if verdict := approverVerdict(); !allowed(verdict) {
		t.Errorf("the approved hook answered %s", verdict)
	}
	s.Check(os.RemoveAll(s.Path("cache")))
	s.Must("undo", toApprove.ID)
	if s.Read("cache/data") != "precious\n" {
		t.Error("undo did not restore what the approved command deleted")
	}
	s.Must("reject", toReject.ID, "--reason", "not on main")
	if verdict := rejecterVerdict(); allowed(verdict) || !strings.Contains(verdict.Stdout, "not on main") {
		t.Errorf("the rejected hook answered %s", verdict)
	}
	s.Must("approve", toThaw.ID)
	s.Until("the thawed command has run", func() bool { return !s.Exists("thawed-build") })
	s.Must("reject", toEnd.ID)
	s.Until("the rejected command has ended", func() bool { return !ended.Alive() })
	if !s.Exists("ended-build/app") {
		t.Error("the rejected command ran")
	}
	s.Must("approve", question.ID)
	if answer := s.WaitLine("answer"); answer != "y" {
		t.Errorf("the question was answered %q", answer)
	}
	s.Must("keys", "reader", "C-u")
	wantMessageOnce(t, s, "reader", "written before the upgrade")

	// The released terminal has reconnected, and the released holder starts and ends new panes.
	s.Must("chat", "@talker said after the upgrade")
	term.WaitFor("said after the upgrade")
	talker.WaitReceived("said after the upgrade")
	s.Exec("newcomer", "echo hello; exit 3")
	s.Until("the new agent's exit is seen", func() bool { return strings.Contains(s.Must("ls", "--json"), `"exit_code": 3`) })
	again, verdict := hold(s, approver, "terraform destroy")
	s.Must("reject", again.ID)
	if allowed(verdict()) {
		t.Error("a hook that the release set up no longer holds")
	}
}
