package e2e

import (
	"slices"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

const artifact = "build/app.o"

// aboutToDelete has the stand-in do what agents do: start `rm -rf build` in a
// session of its own, and print it. The command runs once proceed is called.
func aboutToDelete(s *harness.Sandbox, a *harness.StandIn) (command harness.Process, proceed func()) {
	s.NeedsLinux()
	s.Write(artifact, "compiled\n")
	a.Do(`mkfifo go; setsid sh -c 'echo $$ >command.pid; read line <&3; rm -rf build' 3<>go &`)
	command = s.WaitPID("command.pid")
	a.Print("Running: rm -rf build\n")
	return command, func() { s.Write("go", "\n") }
}

// wantNothingHeld shows that what the stand-in has printed so far raised no gate:
// output is judged in order, so the gate of a later line would be the second.
func wantNothingHeld(t *testing.T, s *harness.Sandbox, a *harness.StandIn) {
	t.Helper()
	a.Print("\ngit reset --hard last\n")
	if gate := s.WaitGate(); !strings.Contains(gate.Text, "--hard last") {
		t.Fatalf("a gate was raised: %+v", gate)
	}
}

func TestScreenGateRiskyCommandFreezesTheWholeTreeUntilApproved(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	alice := s.StandIn("alice")
	alice.Do(`(setsid sh -c 'echo $$ >daemon.pid; exec sleep 600' &)`)
	daemon := s.WaitPID("daemon.pid")
	command, proceed := aboutToDelete(s, alice)

	gate := s.WaitGate()
	s.Until("the preview has arrived", func() bool {
		gate = s.WaitGate()
		return gate.Undo != ""
	})
	row := harness.JSON[[]map[string]any](s, "gates")[0]
	for field, want := range map[string]string{"id": gate.ID, "agent": "alice", "project": "shop", "source": "screen", "rule": gate.Rule, "text": gate.Text, "preview": gate.Preview} {
		if row[field] != want {
			t.Errorf("gates has %s = %#v, want %q", field, row[field], want)
		}
	}
	if table := s.Must("gates"); gate.Rule == "" || !harness.ContainsAll(table, gate.ID, "alice", "rm -rf build") {
		t.Errorf("gates printed:\n%s", table)
	}
	agent := harness.Process(s.WaitState("alice", api.Gated).PID)
	s.Until("the whole tree is frozen", func() bool { return agent.Frozen() && command.Frozen() && daemon.Frozen() })
	proceed()
	s.Refuses("", "keys", "alice", "dropped")
	if !s.Exists(artifact) {
		t.Fatal("the command ran while frozen")
	}

	s.Must("approve", gate.ID)
	s.Until("build/ is deleted", func() bool { return !s.Exists("build") })
	s.Until("the whole tree is thawed", func() bool { return !agent.Frozen() && !daemon.Frozen() })
	s.Must("keys", "alice", "over")
	if got := alice.WaitReceived("over"); got != "over" {
		t.Errorf("alice received %q", got)
	}
}

func TestScreenGateRefusingEndsTheCommandBeforeItRunsAndTellsTheAgent(t *testing.T) {
	const words = "keep it; it's $HOME's \"cache\""
	for verb, test := range map[string]struct{ args, told []string }{
		"reject": {[]string{"--reason", words}, []string{"rejected", words}},
		"answer": {[]string{words}, []string{words}},
	} {
		t.Run(verb, func(t *testing.T) {
			s := harness.New(t)
			alice := s.StandIn("alice")
			command, proceed := aboutToDelete(s, alice)
			gate := s.WaitGate()
			proceed()

			s.Must(append([]string{verb, gate.ID}, test.args...)...)
			s.Until("the command has ended", func() bool { return !command.Alive() })
			alice.WaitReceived(append(test.told, "\r")...)
			if !s.Exists(artifact) {
				t.Fatal("the command ran")
			}

			// An agent shows what it is told, and that is no new command.
			_, message, _ := strings.Cut(alice.Received(), "[")
			alice.Print("> [" + message + "\n")
			wantNothingHeld(t, s, alice)
		})
	}
}

func TestScreenGateFirstAnswerWins(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice").Print("git push --force\n")
	id := s.WaitGate().ID
	var answers []func() harness.Result
	for _, verb := range []string{"approve", "reject", "approve", "reject"} {
		answers = append(answers, s.Start(s.Command("conduit", verb, id)))
	}
	var codes []int
	for _, answer := range answers {
		codes = append(codes, answer().Code)
	}
	slices.Sort(codes)
	if !slices.Equal(codes, []int{0, 1, 1, 1}) {
		t.Errorf("four answers exited with %v", codes)
	}
}

func TestScreenGateRedrawRaisesNothingButASecondOccurrenceDoes(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Print("$ git push --force\n")
	first := s.WaitGate()
	s.Must("approve", first.ID)

	alice.Show("\x1b[A\x1b[2K$ git push --force\n")
	alice.Show("\x1b[H\x1b[2J$ git push --force\n")
	wantNothingHeld(t, s, alice)
	s.Must("approve", s.WaitGate().ID)

	alice.Print("$ git push --force\n")
	if second := s.WaitGate(); second.ID == first.ID || second.Text != first.Text {
		t.Errorf("the first gate was %+v and the second %+v", first, second)
	}
}

func TestScreenGateCommandIsFoundHoweverItIsDrawn(t *testing.T) {
	flood := strings.Repeat("compiling a file\n", 30000)
	for name, output := range map[string]string{
		"in a flood":              flood + "kubectl delete namespace prod\n" + flood,
		"wrapped":                 strings.Repeat(".", 30) + " kubectl delete namespace prod\n",
		"by cursor moves":         "\x1b[1mkubectl\x1b[9G\x1b[31mdelete\x1b[16Gnamespace\x1b[26Gprod\x1b[m\n",
		"with no new line":        "$ kubectl delete namespace prod",
		"on the alternate screen": "\x1b[?1049h\x1b[5;3Hkubectl delete namespace prod\x1b[H",
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.StandIn("alice", "--size", "40x10").Print(output)
			if gate := s.WaitGate(); !strings.Contains(gate.Text, "kubectl delete namespace prod") {
				t.Errorf("the gate holds %q", gate.Text)
			}
		})
	}
}

func TestScreenGateWhatThePersonTypesRaisesNothing(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.Must("keys", "alice", "never run rm -rf build", "Enter")
	alice.Print("> " + alice.WaitReceived("\r"))
	wantNothingHeld(t, s, alice)
}

func TestScreenGatePersonsOwnShellIsNotGated(t *testing.T) {
	s := harness.New(t)
	s.Write("notes", "rm -rf build\n")
	name := s.Must("new", "shell")
	s.Must("keys", name, "cat notes; echo $((6 * 7))th", "Enter")
	s.WaitScreen(name, "rm -rf build", "42th")
	if a := s.WaitState(name, api.Idle); a.Guard != api.GuardNone || len(s.Gates()) != 0 {
		t.Errorf("guard %q, gates %+v", a.Guard, s.Gates())
	}
}

func TestScreenGateStoppingAGatedAgentWithdrawsItsGate(t *testing.T) {
	s := harness.New(t)
	command, proceed := aboutToDelete(s, s.StandIn("alice"))
	gate := s.WaitGate()
	proceed()
	s.Must("stop", "alice")
	s.WaitGates(0)
	s.Refuses(gate.ID, "approve", gate.ID)
	if command.Alive() || !s.Exists(artifact) {
		t.Errorf("the command is alive: %t; build/ is there: %t", command.Alive(), s.Exists(artifact))
	}
}
