package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// asking starts an agent that asks a question, and writes its answers to a file.
func asking(s *harness.Sandbox, name, question string) api.Gate {
	open := len(s.Gates())
	s.Exec(name, "printf %s "+harness.Quote(question)+"; exec cat >"+name+".answer")
	return s.WaitGates(open + 1)[open]
}

func TestPromptIsAnsweredInItsOwnWords(t *testing.T) {
	for _, test := range []struct {
		question string
		decision []string
		want     string
	}{
		{"Overwrite the config? [y/N] ", []string{"approve"}, "y"},
		{"Overwrite the config? [Y/n] ", []string{"reject"}, "n"},
		{"Continue connecting (yes/no)? ", []string{"approve"}, "yes"},
		{"Continue connecting (yes/no)? ", []string{"reject"}, "no"},
		{"Run shell command? (Y)es/(N)o/(D)on't ask again [Yes]: ", []string{"reject"}, "n"},
	} {
		t.Run(test.decision[0]+" "+test.question, func(t *testing.T) {
			s := harness.New(t)
			gate := asking(s, "alice", test.question)
			if gate.Source != api.SourcePrompt || !strings.Contains(gate.Text, strings.TrimSpace(test.question)) {
				t.Errorf("the gate is %+v", gate)
			}
			s.WaitState("alice", api.Gated)
			s.Must(append(test.decision, gate.ID)...)
			if first, _, _ := strings.Cut(s.WaitLine("alice.answer"), "\n"); first != test.want {
				t.Errorf("alice read %q, want %q", first, test.want)
			}
			s.WaitState("alice", api.Idle)
		})
	}
}

func TestPromptAnsweredInWordsIsRefusedFirst(t *testing.T) {
	s := harness.New(t)
	s.Must("answer", asking(s, "alice", "Overwrite the config? [Y/n] ").ID, "yes, but back it up")
	s.Until("alice has the words", func() bool { return strings.Contains(s.Read("alice.answer"), "yes, but back it up") })
	if answers := s.Read("alice.answer"); !strings.HasPrefix(answers, "n\n") {
		t.Errorf("alice read %q", answers)
	}
}

func TestPromptAnsweredInThePaneIsWithdrawn(t *testing.T) {
	s := harness.New(t)
	gate := asking(s, "alice", "Overwrite the config? [y/N] ")
	s.Must("keys", "alice", "n", "Enter")
	s.WaitGates(0)
	s.Refuses(gate.ID, "approve", gate.ID)
	if answers := s.WaitLine("alice.answer"); answers != "n" {
		t.Errorf("alice read %q", answers)
	}
}

func TestPromptThatOutputHasPassedIsNoQuestion(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Show("The installer asks: Continue? [y/N]\nand then copies its files.\n")
	s.WaitState("alice", api.Idle)
	wantNothingHeld(t, s, alice)
}

func TestPromptSameQuestionAskedAgainIsANewGate(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `for i in 1 2; do printf 'Overwrite? [y/N] '; read answer; printf $answer >>answers; done; echo >>answers`)
	s.Must("approve", s.WaitGate().ID)
	s.Must("reject", s.WaitGate().ID)
	if answers := s.WaitLine("answers"); answers != "yn" {
		t.Errorf("alice read %q", answers)
	}
}
