package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestPromptOneKeyAnswerLeavesNoEnterForTheNextQuestion(t *testing.T) {
	t.Parallel()
	for name, read := range map[string]string{"shown": "read -n1", "silent": "read -sn1", "line editor": "read -e"} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.Needs("bash")
			s.Must("new", "exec", "--name", "alice", "--", "bash", "-c",
				read+` -p "One? [y/n] " a; sleep 1.5; echo; read -p "Two? [Y/n] " b; echo "$a,$b" >answers; cat`)
			s.Must("approve", s.WaitGate().ID)
			s.WaitScreen("alice", "Two?")
			s.Must("reject", s.WaitGate().ID)
			if got := s.WaitLine("answers"); got != "y,n" {
				t.Errorf("the answers were %q", got)
			}
		})
	}
}

func TestMessageNeverBecomesAPassword(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `printf 'Password: '; read -r secret; echo "$secret" >secret; read -r next; echo "$next" >next; cat`)
	s.WaitState("alice", api.AwaitingInput)
	sendWaits(t, s, "alice", "hello")
	s.Must("keys", "alice", "hunter2", "Enter")
	secret := s.WaitLine("secret")
	next := s.WaitLine("next")
	if secret != "hunter2" || next != "[User] hello" {
		t.Errorf("it read %q and then %q", secret, next)
	}
}

func TestPromptQuestionInAMessageIsNotTheAgents(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `while read -r line; do echo "$line" >>heard; done`)
	s.Must("send", "alice", "Shall we continue? [y/N]")
	s.WaitScreen("alice", "[y/N]")
	s.Must("send", "alice", "never mind")
	s.Until("both arrive", func() bool { return strings.Contains(s.Read("heard"), "never mind") })
}

func TestMessageIsRefusedByAShellUnderExec(t *testing.T) {
	s := harness.New(t)
	s.Must("new", "exec", "--name", "alice", "--", "sh", "-i")
	s.Must("keys", "alice", "echo $((6*7))", "Enter")
	s.WaitScreen("alice", "42")
	s.Refuses("is a shell", "send", "alice", "hi; touch ran")
}

func TestScreenGateSeesACommandOnATickingStatusLine(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `i=0; while :; do i=$((i+1)); printf '\r$ git reset --hard  %ss' $i; sleep 0.1; done`)
	if g := s.WaitGate(); g.Source != api.SourceScreen || !strings.HasPrefix(g.Text, "git reset --hard") {
		t.Errorf("the gate is %+v", g)
	}
}

func TestMessageWaitsOutAScriptThatIsNotReadingYet(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Exec("alice", `echo starting; sleep 3; printf 'Go? [Y/n] '; read -r answer; echo "$answer" >answer; cat >rest`, "--prompt", "hello")
	s.Must("reject", s.WaitGate().ID)
	answer := s.WaitLine("answer")
	rest := s.WaitLine("rest")
	if answer != "n" || rest != "[User] hello" {
		t.Errorf("it read %q and then %q", answer, rest)
	}
}

func TestPromptAnswerYesIsTheQuestionsYes(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `printf 'Go on? [y/N] '; read -r answer; echo "$answer" >answer; cat`)
	s.Must("answer", s.WaitGate().ID, "Yes")
	if got := s.WaitLine("answer"); got != "y" {
		t.Errorf("the answer was %q", got)
	}
}

func TestTaskCanBeSetAndCleared(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice", "--prompt", "mend the cart")
	taskIs := func(want string, command ...string) {
		t.Helper()
		s.Must(command...)
		s.Must("wait", "alice", "--state", "idle")
		if got := s.Agent("alice").Task; got != want {
			t.Errorf("after %q the task is %q, want %q", command, got, want)
		}
	}
	taskIs("mend the cart", "send", "alice", "yes, go on")
	taskIs("the checkout", "task", "alice", "the checkout")
	taskIs("", "task", "alice")
	taskIs("", "chat", "good morning")
	taskIs("add a search box", "send", "alice", "add a search box")
	if got := alice.Received(); strings.Contains(got, "the checkout") {
		t.Errorf("alice was sent her task: %q", got)
	}
}
