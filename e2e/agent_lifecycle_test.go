package e2e

import (
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestAgentStartsTheServerAndIsListed(t *testing.T) {
	s := harness.New(t)
	s.Refuses("", "server", "status")
	if name := s.Must("new", "exec", "--name", "alice", "--", "sh", "-c", "echo $$ >pid; exec cat"); name != "alice" {
		t.Errorf("new printed %q, want the name", name)
	}
	pid := s.WaitPID("pid")
	s.WaitState("alice", api.Idle)

	row := harness.JSON[[]map[string]any](s, "ls")[0]
	for field, want := range map[string]any{
		"name": "alice", "project": "shop", "kind": "exec", "pid": float64(pid), "task": "",
		"branch": "main", "state": "idle", "exact": false, "guard": "screen", "exit_code": nil,
	} {
		if got, present := row[field]; !present || got != want {
			t.Errorf("ls has %s = %#v, want %#v", field, got, want)
		}
	}
	if table := s.Must("ls"); !harness.ContainsAll(table, "alice", "shop", "idle", "screen") {
		t.Errorf("ls printed:\n%s", table)
	}
}

func TestListingsAreEmptyArraysWhenEmpty(t *testing.T) {
	s := harness.New(t)
	for _, listing := range [][]string{{"ls"}, {"gates"}, {"project", "ls"}} {
		if out := s.Must(append(listing, "--json")...); out != "[]" {
			t.Errorf("%s printed %q", listing, out)
		}
	}
}

func TestAgentGetsADirectoryASizeAndTheCallersEnvironment(t *testing.T) {
	s := harness.New(t)
	s.Exec("first", "exec cat")
	s.Write("src/main.c", "")
	s.Setenv("FLAVOUR", "mint")
	s.Exec("second", `echo "$(basename "$PWD") $(stty size) $FLAVOUR"`, "--dir", "src", "--size", "91x17")
	s.WaitScreen("second", "src 17 91 mint")
	if a := s.Agent("second"); a.Project != "shop" {
		t.Errorf("an agent in a subdirectory is in project %q", a.Project)
	}
}

func TestAgentNamesDifferWhenNoneIsGiven(t *testing.T) {
	s := harness.New(t)
	first := s.Must("new", "shell")
	second := s.Must("new", "shell")
	if s.Agent(first).PID == s.Agent(second).PID {
		t.Errorf("%q and %q are one agent", first, second)
	}
}

func TestAgentKeepsItsScreenAndExitCodeAfterExit(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "echo last words; exit 3")
	s.Must("wait", "alice", "--state", "exited")
	if code := s.Agent("alice").ExitCode; code == nil || *code != 3 {
		t.Errorf("exit_code = %v, want 3", code)
	}
	if screen := s.Screen("alice"); screen != "last words" {
		t.Errorf("the screen is %q", screen)
	}
	s.Refuses("alice", "keys", "alice", "x")
	s.Refuses("alice", "send", "alice", "hello")
}

func TestAgentStopRestartAndRm(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "echo . >>runs; echo run $(wc -l <runs); exec cat")
	s.WaitScreen("alice", "run 1")
	first := harness.Process(s.Agent("alice").PID)

	s.Must("stop", "alice")
	if first.Alive() || s.Agent("alice").State != api.Exited {
		t.Fatal("stop returned with the agent still running")
	}
	s.WaitScreen("alice", "run 1")

	s.Must("restart", "alice")
	s.WaitScreen("alice", "run 2")
	second := harness.Process(s.Agent("alice").PID)
	s.Must("restart", "alice")
	s.WaitScreen("alice", "run 3")
	third := harness.Process(s.Agent("alice").PID)
	if second.Alive() {
		t.Error("restart left the old process running")
	}

	s.Refuses("--force", "rm", "alice")
	s.Must("rm", "--force", "alice")
	if left := s.Agents(); third.Alive() || len(left) != 0 {
		t.Errorf("after rm: alive %t, listed %+v", third.Alive(), left)
	}
}

func TestAgentWaitBlocksUntilAStateOrTheTimeout(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "read line")
	s.Refuses("alice", "wait", "alice", "--state", "exited", "--timeout", "200ms")

	waited := s.Start(s.Command("conduit", "wait", "alice", "--state", "gated,exited", "--timeout", "1m"))
	s.Must("keys", "alice", "Enter")
	if result := waited(); result.Code != 0 {
		t.Errorf("wait: %s", result)
	}
}

func TestAgentStateIsGuessedFromTheFlowOfOutput(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Do("i=0; until [ -e done ]; do echo step $((i += 1)); sleep 0.1; done")
	s.WaitState("alice", api.Running)
	s.Write("done", "")
	s.WaitState("alice", api.Idle)
}
