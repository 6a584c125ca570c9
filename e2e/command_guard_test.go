package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestCommandGuardHoldsASilentScriptThroughACrash(t *testing.T) {
	s := harness.New(t)
	s.Write("photos/only.jpg", "the person's")
	s.Write("tidy.sh", `D=photos; rm -rf "$D" 2>~/said; echo $? >~/status; exec cat >~/told`)
	s.Must("new", "exec", "--name", "alice", "--", "sh", "tidy.sh")
	term := s.Attach(120, 36)
	term.WaitFor("alice wants to run", "rm -rf photos", "has not run", "sh tidy.sh → rm", "photos/only.jpg", "command+screen guard")
	term.Shoot("command-gate")
	gate := s.WaitGate()
	s.Crash()
	if again := s.WaitGate(); gate.Source != api.SourceCommand || again.ID != gate.ID || !s.Agent("alice").CommandGuard {
		t.Fatalf("the gate was %+v, and is %+v", gate, again)
	}
	s.Must("reject", gate.ID, "--reason", "those are mine")
	if status := s.WaitLine(s.Home + "/status"); status != "126" || !strings.Contains(s.Read(s.Home+"/said"), "those are mine") || !s.Exists("photos/only.jpg") {
		t.Errorf("rm ended with %s, and said %q", status, s.Read(s.Home+"/said"))
	}
	s.Until("alice is told", func() bool {
		return s.Exists(s.Home+"/told") && strings.Contains(s.Read(s.Home+"/told"), "those are mine")
	})
}

func TestCommandGuardApprovalRunsOnceAndCanBeUndone(t *testing.T) {
	s := harness.New(t)
	s.Needs("python3")
	kubectl := s.Recorder("kubectl")
	s.Write("photos/only.jpg", "the person's")
	s.Write("down.py", `import os, subprocess
subprocess.run(["kubectl", "get", "pods"])
subprocess.run(["kubectl", "delete", "ns", "a b"], env={"PATH": os.environ["PATH"], "KUBECONFIG": "prod"})
subprocess.run(["rm", "-r", "photos"])`)
	s.StandIn("alice").Do("python3 down.py")
	gate := s.WaitGate()
	if gate.Text != "KUBECONFIG=prod kubectl delete ns 'a b'" || !strings.HasSuffix(gate.Chain, "down.py → kubectl") || len(kubectl()) != 1 {
		t.Fatalf("the gate is %+v, after %q", gate, kubectl())
	}
	s.Must("approve", gate.ID)
	s.Until("the delete is held", func() bool { gate = s.WaitGate(); return gate.Text == "rm -r photos" })
	s.Must("approve", gate.ID)
	s.Until("it has run", func() bool { return !s.Exists("photos") })
	s.Until("the turn has ended unflagged", func() bool {
		turns := harness.JSON[[]api.Turn](s, "turns", "alice")
		return turns[len(turns)-1].Ended != nil && len(turns[len(turns)-1].Flags) == 0
	})
	s.Must("undo")
	if !slices.Equal(kubectl(), []string{"get pods", "delete ns a b"}) || s.Read("photos/only.jpg") != "the person's" {
		t.Errorf("kubectl ran as %q", kubectl())
	}
}

func TestCommandGuardLetsHarmlessWorkThrough(t *testing.T) {
	s := harness.New(t)
	s.Write(".gitignore", "dist\n")
	s.Write("dist/app.js", "built")
	s.Write("work.sh", `set -e
rm -rf dist; mkdir dist; printf built >dist/app.js; rm -rf dist
mkdir scratch; echo x >scratch/x; rm -rf scratch
cd "$(mktemp -d)"; git init -q --bare remote; git clone -q remote clone 2>/dev/null; cd clone
git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m A
git reset -q --hard; git push -qf origin HEAD; git gc -q --prune=now; cd ..; rm -rf clone
echo all done`)
	s.Must("new", "exec", "--name", "alice", "--", "sh", "work.sh")
	s.WaitScreen("alice", "all done")
	if audit := harness.JSON[[]api.AuditEntry](s, "audit"); len(audit) != 3 || audit[1].Outcome != api.LetThrough || audit[1].Source != api.SourceCommand {
		t.Errorf("the audit log has %+v", audit)
	}
}

func TestCommandGuardKnowsTheWorkOfAScriptThatHasLongBeenSilent(t *testing.T) {
	s := harness.New(t)
	s.Write("configure", `echo built >a.out; rm -f -r a.out; rm -r photos`)
	s.Finish(s.Command("mkfifo", s.Home+"/go"))
	s.Exec("alice", `echo ready; read -r _ <~/go; sh configure; exec cat`)
	s.Until("alice's first turn is over", func() bool { return s.Agent("alice").State == api.Idle })
	s.Write("photos/only.jpg", "the person's")
	s.Throughout(100*time.Millisecond, "the script has not begun", func() bool { return !s.Exists("a.out") })
	s.Finish(s.Command("sh", "-c", "echo >~/go"))
	if gate := s.WaitGate(); gate.Text != "rm -r photos" {
		t.Errorf("the gate is %+v", gate)
	}
}

func TestCommandGuardHoldsThePersonsFilesInATemporaryFolder(t *testing.T) {
	for _, size := range []string{"1K", "101M"} {
		t.Run(size, func(t *testing.T) {
			s := harness.New(t)
			s.Finish(s.Command("sh", "-c", "mkdir data; truncate -s "+size+" data/app.db"))
			s.Exec("alice", `echo ready; read -r _; d=$(mktemp -d); mv data $d/; rm -rf $d; exec cat`)
			s.WaitScreen("alice", "ready")
			s.Must("send", "alice", "go")
			if gate := s.WaitGate(); !strings.Contains(gate.Preview, "app.db") {
				t.Errorf("the gate is %+v", gate)
			}
		})
	}
}

func TestCommandGuardAsksNoSecondTimeAfterTheScreenOrAPrompt(t *testing.T) {
	for name, script := range map[string]string{
		"screen": `echo '$ kubectl delete ns shop'; kubectl delete ns shop`,
		"after":  `kubectl delete ns shop; echo '$ kubectl delete ns shop'`,
		"prompt": `printf 'kubectl delete ns shop\nRun shell command? (Y)es/(N)o [Yes]: '; read -r _; kubectl delete ns shop`,
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			kubectl := s.Recorder("kubectl")
			s.Exec("alice", script+"; echo all done; exec cat")
			s.Must("approve", s.WaitGate().ID)
			s.WaitScreen("alice", "all done")
			s.WaitState("alice", api.Idle)
			if audit := harness.JSON[[]api.AuditEntry](s, "audit"); len(audit) != 1 || len(kubectl()) != 1 {
				t.Errorf("the audit log has %+v", audit)
			}
		})
	}
}

func TestCommandGuardFollowsThePolicy(t *testing.T) {
	s := harness.New(t)
	ship := s.Recorder("ship")
	alice := s.StandIn("alice")
	s.Write(projectPolicy, "[[rule]]\ncommand = \"ship prod\"\naction = \"deny\"\nreason = \"Not on Fridays.\"")
	s.Must("send", "alice", "go on")
	if r := alice.Run("ship test; ship prod"); r.Code != 126 || !strings.Contains(r.Stderr, "Not on Fridays.") || !slices.Equal(ship(), []string{"test"}) {
		t.Errorf("%s, after %q", r, ship())
	}
}

func TestCommandGuardWithdrawsTheGateOfAKilledShim(t *testing.T) {
	s := harness.New(t)
	kubectl := s.Recorder("kubectl")
	s.StandIn("alice").Do("kubectl delete ns shop & echo $! >~/pid")
	s.WaitGate()
	s.WaitPID(s.Home + "/pid").Kill()
	s.WaitGates(0)
	if len(kubectl()) > 0 {
		t.Error("it has run")
	}
}

func TestCommandGuardIsNotInAShellOrWhenOff(t *testing.T) {
	s := harness.New(t)
	kubectl := s.Recorder("kubectl")
	s.Must("new", "shell", "--name", "mine")
	s.Must("keys", "mine", "kubectl delete ns mine", "Enter")
	s.Write(s.Paths().ConfigFile(), "command_guard = false")
	s.StandIn("alice").Do("kubectl delete ns hers")
	s.Until("both have run", func() bool { return len(kubectl()) == 2 })
	if s.Agent("mine").CommandGuard || s.Agent("alice").CommandGuard {
		t.Errorf("the agents are %+v", s.Agents())
	}
}

// BenchmarkAJudgedCommand is a command that could match, and passes.
func BenchmarkAJudgedCommand(b *testing.B) {
	s := harness.New(b)
	s.Recorder("kubectl")
	alice := s.StandIn("alice")
	for b.Loop() {
		alice.Run("for i in $(seq 100); do kubectl get configmap delete; done")
	}
	b.ReportMetric(b.Elapsed().Seconds()*10/float64(b.N), "ms/command")
}
