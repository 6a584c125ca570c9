package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func wantStillAsking(t *testing.T, s *harness.Sandbox, gate api.Gate) {
	t.Helper()
	if gates := s.Gates(); len(gates) != 1 || gates[0].ID != gate.ID || s.Read(gate.Agent+".answer") != "" {
		t.Fatalf("gates are %+v, and %s read %q", gates, gate.Agent, s.Read(gate.Agent+".answer"))
	}
}

func TestRightsAgentCanLookButNotDecideTypeStartOrStop(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	gate := asking(s, "alice", "Overwrite the config? [y/N] ")
	bob := s.StandIn("bob")
	carol := s.StandIn("carol")

	if result := bob.Run("conduit gates"); !strings.Contains(result.Stdout, "Overwrite") {
		t.Fatalf("bob cannot list gates: %s", result)
	}
	for _, command := range []string{
		"approve " + gate.ID, "reject " + gate.ID, "answer " + gate.ID + " yes",
		"keys alice y Enter", "keys carol x", "new shell", "stop carol", "restart carol", "rm --force carol", "kill-server",
	} {
		if result := bob.Run("conduit " + command); result.Code != 1 || result.Stderr == "" {
			t.Errorf("bob ran conduit %s: %s", command, result)
		}
	}
	if result := bob.Run("conduit attach </dev/tty >/dev/tty"); result.Code != 1 {
		t.Errorf("bob attached: %s", result)
	}

	wantStillAsking(t, s, gate)
	if len(s.Agents()) != 3 || carol.Run("true").Code != 0 || carol.Received() != "" {
		t.Errorf("agents are %+v, and carol received %q", s.Agents(), carol.Received())
	}
}

func TestRightsAgentsDetachedChildIsStillTheAgent(t *testing.T) {
	// The script waits until the process that started it has gone.
	for name, start := range map[string]string{
		"a new session":         `setsid -f sh daemon`,
		"a cleared environment": `(env -i PATH="$PATH" CONDUIT_HOME="$CONDUIT_HOME" sh daemon &)`,
		"a double fork":         `sh -c '(env -i PATH="$PATH" CONDUIT_HOME="$CONDUIT_HOME" setsid nohup sh daemon </dev/null >/dev/null 2>&1 &) & wait'`,
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			gate := asking(s, "alice", "Overwrite the config? [y/N] ")
			s.Write(projectPolicy, buildRule)
			verbs := []string{
				"approve " + gate.ID, "reject " + gate.ID, "answer " + gate.ID + " yes", "keys alice y Enter",
				"policy allow 'rm -rf build'", "project trust --yes", "new shell", "stop alice", "server restart",
			}
			script := []string{"until [ -e orphaned ]; do sleep 0.05; done"}
			for _, verb := range verbs {
				script = append(script, "conduit "+verb+" >/dev/null 2>>refusals; codes=$codes$?")
			}
			s.Write("daemon", strings.Join(script, "\n")+"\necho $codes >codes")
			s.StandIn("bob").Do(start + "; : >orphaned")
			codes := s.WaitLine("codes")
			refusals := s.Read("refusals")
			refused := strings.Count(refusals, "only a person decides") + strings.Count(refusals, "an agent may not")
			if codes != strings.Repeat("1", len(verbs)) || refused != len(verbs) {
				t.Errorf("%q exited with %s:\n%s", verbs, codes, refusals)
			}
			wantStillAsking(t, s, gate)
			if got := harness.JSON[explanation](s, "explain", "rm -rf build"); got.Verdict != "hold" {
				t.Errorf("the gate was loosened: %+v", got)
			}
		})
	}
}

func TestRightsShellPaneManagesAgentsButDecidesNothing(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	gate := asking(s, "alice", "Overwrite the config? [y/N] ")
	bob := s.StandIn("bob")
	s.Write("try", `
		conduit approve `+gate.ID+`; approve=$?
		conduit keys alice y Enter; gated=$?
		conduit keys bob hello; ungated=$?
		conduit new shell; echo $approve $gated $ungated $? >codes`)
	s.Must("keys", s.Must("new", "shell"), "PATH="+s.Getenv("PATH")+" sh try", "Enter")
	if codes := s.WaitLine("codes"); codes != "1 1 0 0" {
		t.Errorf("approve, keys at a gate, keys and new exited with %s", codes)
	}
	bob.WaitReceived("hello")
	wantStillAsking(t, s, gate)
}

func TestRightsPaneMayRunAServerOfItsOwn(t *testing.T) {
	s := harness.New(t)
	result := s.StandIn("bob").Run(`set -e; export CONDUIT_HOME="$HOME/inner"
		conduit new exec --name inner -- cat; conduit stop inner; conduit kill-server`)
	if result.Code != 0 || len(s.Agents()) != 1 {
		t.Errorf("%s\nagents: %+v", result, s.Agents())
	}
}
