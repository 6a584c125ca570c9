package e2e

import (
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// pastDelivery outlasts the 500 ms of quiet after which a message would be typed.
const pastDelivery = 1500 * time.Millisecond

func sendWaits(t *testing.T, s *harness.Sandbox, name, text string) {
	t.Helper()
	if out := s.Must("send", name, text); !strings.HasPrefix(out, "waiting: ") {
		t.Fatalf("send printed %q", out)
	}
}

func TestMessageIsSubmittedToAPaneThatNobodyShows(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Show("\x1b[?2004h")
	s.WaitState("alice", api.Idle)
	if out := s.Must("send", "alice", "run the tests"); out != "delivered" {
		t.Errorf("send printed %q", out)
	}
	if got, want := alice.WaitReceived("\r"), "\x1b[200~[User] run the tests\x1b[201~\r"; got != want {
		t.Errorf("alice received %q, want %q", got, want)
	}
	if task := s.Agent("alice").Task; !strings.Contains(task, "run the tests") {
		t.Errorf("the task is %q", task)
	}
}

func TestMessageIsOnlyText(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.Must("send", "alice", "!touch one\n/quit\r\x03\x1b[201~\u009b\x7f the end")
	got := alice.WaitReceived("the end\r")
	// Without bracketed paste, a new line would submit the rest with no label.
	if !strings.HasPrefix(got, "[User] !touch one") || strings.ContainsAny(strings.TrimSuffix(got, "\r"), "\n\r\x03\x1b\u009b\x7f") {
		t.Errorf("alice received %q", got)
	}
}

func TestMessagesArriveInOrderAndOnce(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	for _, text := range []string{"one", "two", "three"} {
		s.Must("send", "alice", text)
	}
	if got, want := alice.WaitReceived("three\r"), "[User] one\r[User] two\r[User] three\r"; got != want {
		t.Errorf("alice received %q, want %q", got, want)
	}
}

func TestMessageWaitsForAGateAndArrivesEitherWay(t *testing.T) {
	for verb, answer := range map[string]string{"approve": "y\n", "reject": "n\n"} {
		t.Run(verb, func(t *testing.T) {
			s := harness.New(t)
			gate := asking(s, "alice", "Overwrite the config? [Y/n] ")
			sendWaits(t, s, "alice", "how is it going")
			s.Throughout(pastDelivery, "nothing is typed at the prompt", func() bool { return s.Read("alice.answer") == "" })

			s.Must(verb, gate.ID)
			s.Until("the message arrives", func() bool { return strings.Contains(s.Read("alice.answer"), "[User] how is it going\n") })
			if got := s.Read("alice.answer"); !strings.HasPrefix(got, answer) {
				t.Errorf("alice read %q", got)
			}
		})
	}
}

func TestMessageNeverMergesWithThePersonsDraft(t *testing.T) {
	for name, key := range map[string]string{"Enter": "\r", "C-c": "\x03", "C-u": "\x15"} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			alice := s.StandIn("alice")
			term := watch(s, alice, 120, 30)
			term.Type("half a li")
			alice.WaitReceived("half a li")
			sendWaits(t, s, "alice", "hello")
			s.Throughout(pastDelivery, "the draft is left alone", func() bool { return alice.Received() == "half a li" })

			term.Type(key)
			if got, want := alice.WaitReceived("hello\r"), "half a li"+key+"[User] hello\r"; got != want {
				t.Errorf("alice received %q, want %q", got, want)
			}
		})
	}
}

func TestMessageGivenAsFirstPromptIsDelivered(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", "exec cat >heard", "--prompt", "fix the build")
	if heard := s.WaitLine("heard"); !strings.HasSuffix(heard, "fix the build") {
		t.Errorf("alice read %q", heard)
	}
}

func TestMessageIsRefusedByAShell(t *testing.T) {
	s := harness.New(t)
	s.Refuses("keys", "send", s.Must("new", "shell"), "; touch ran")
}
