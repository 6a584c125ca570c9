package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

const (
	projectPolicy = ".conduit/policy.toml"
	deployRule    = "[[rule]]\nid = 'deploy'\ncommand = 'make deploy'\naction = 'hold'\n"
	buildRule     = "[[rule]]\nid = 'build'\ncommand = 'rm -rf build'\naction = 'pass'\n"
)

type explanation struct{ Verdict, Rule, Reason, Part string }

func TestPolicyExplainNeedsNoServerAndRunsNothing(t *testing.T) {
	s := harness.New(t)
	s.Write(projectPolicy, deployRule+buildRule)
	got := harness.JSON[explanation](s, "explain", "touch ran && sudo make deploy")
	if got.Verdict != "hold" || got.Rule != "deploy" || got.Part != "sudo make deploy" || got.Reason == "" {
		t.Errorf("got %+v", got)
	}
	if result := s.Run("explain", "rm -rf build\x1b[2J"); result.Code != 0 ||
		!harness.ContainsAll(result.Stdout, "filesystem.rm-recursive", "rm -rf build␛[2J") || !strings.Contains(result.Stderr, "not trusted") {
		t.Errorf("got %s", result)
	}
	if result := s.Finish(s.Command("sh", "-c", "head -c 999999 /dev/zero | conduit explain -")); !strings.Contains(result.Stdout, "limit.size") {
		t.Errorf("got %s", result)
	}
	s.Refuses("not trusted", "policy", "check")
	s.Misused("COMMAND is missing", "explain")
	if s.Exists("ran") || s.Exists(s.Paths().Socket()) {
		t.Error("explain ran the command, or started a server")
	}
}

// passes has the agent ask about a command, which must go through with no gate.
func (e *elyra) passes(id, command string) {
	e.t.Helper()
	e.askGate(id, command)
	e.receives(`"id":"` + id + `","value":"run"`)
}

// isHeld has the agent ask about a command, which the rule must hold. It is then refused.
func (e *elyra) isHeld(id, command, rule string) {
	e.t.Helper()
	e.askGate(id, command)
	gate := e.WaitGate()
	if gate.Rule != rule || gate.Text != command {
		e.t.Fatalf("the gate is %+v", gate)
	}
	e.Must("answer", gate.ID, "not now")
	e.receives(`"id":"` + id + `","value":"refused:`)
}

func TestPolicyOfAProjectTightensAtOnceAndLoosensOnceTrusted(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("ship it")
	e.passes("1", "make deploy")
	e.Write(projectPolicy, deployRule+buildRule)
	e.isHeld("2", "make deploy", "deploy")
	e.isHeld("3", "rm -rf build", "filesystem.rm-recursive")
	e.Must("project", "trust", "--yes")
	e.passes("4", "rm -rf build")
	e.isHeld("5", "rm -rf build; git clean -fd", "git.clean")
}

func TestPolicyDeniedCommandIsRefusedWithNoGate(t *testing.T) {
	e := readyElyra(t)
	e.Write(e.Paths().ConfigFile(), "[[rule]]\nid = 'prod'\npattern = '-h prod'\naction = 'deny'\nreason = 'Use the replica.'\n")
	e.beginTurn("count the users")
	e.askGate("1", "psql -h prod")
	e.receives(`"id":"1","value":"refused:`)
	e.receives("Use the replica.")
	audit := harness.JSON[[]api.AuditEntry](e.Sandbox, "audit")
	if len(e.Gates()) != 0 || len(audit) != 1 || audit[0].Outcome != api.Denied || audit[0].Text != "psql -h prod" {
		t.Errorf("the audit log is %+v", audit)
	}
}

func TestPolicyKeepsTheRulesOfBrokenFilesThroughACrash(t *testing.T) {
	e := readyElyra(t)
	e.Write(e.Paths().ConfigFile(), buildRule)
	e.Write(projectPolicy, deployRule)
	e.beginTurn("ship it")
	e.passes("1", "rm -rf build")
	e.Write(e.Paths().ConfigFile(), "[[rule")
	e.Write(projectPolicy, "\n[[rule")
	e.Crash()
	e.isHeld("2", "make deploy", "deploy")
	e.passes("3", "rm -rf build")
	e.Refuses("policy.toml, line 2", "policy", "check")
}

func TestPolicyAllowanceIsListedAndRevoked(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	e.Must("policy", "allow", "rm -rf build")
	e.Refuses("conduit.own-files", "policy", "allow", "rm "+projectPolicy)
	e.passes("1", "rm -rf build")
	e.isHeld("2", "rm -rf build src", "filesystem.rm-recursive")
	allowed := harness.JSON[[]api.Allowance](e.Sandbox, "policy", "ls")
	if len(allowed) != 1 || allowed[0].Command != "rm -rf build" || allowed[0].By == "" {
		t.Fatalf("the allowances are %+v", allowed)
	}
	e.Must("policy", "revoke", allowed[0].ID)
	e.isHeld("3", "rm -rf build", "filesystem.rm-recursive")
	e.Refuses("no allowance", "policy", "revoke", allowed[0].ID)
}

func TestPolicyAppliesToAScreen(t *testing.T) {
	s := harness.New(t)
	s.Write(s.Paths().ConfigFile(), deployRule+buildRule+"[[prompt]]\nid = 'launch'\npattern = 'Launch now\\?$'\nyes = ['go', 'Enter']\n")
	bob := s.StandIn("bob")
	bob.Print("Running: rm -rf build\r\nRunning: make deploy\r\n")
	gate := s.WaitGate()
	if gate.Rule != "deploy" || gate.Text != "make deploy" {
		t.Fatalf("the gate is %+v", gate)
	}
	s.Must("approve", gate.ID)
	bob.Print("Launch now? ")
	gate = s.WaitGate()
	if gate.Rule != "launch" {
		t.Fatalf("the gate is %+v", gate)
	}
	s.Must("approve", gate.ID)
	bob.WaitReceived("go\r")
}
