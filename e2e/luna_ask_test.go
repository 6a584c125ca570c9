package e2e

import (
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

// lunasModel gives the sandbox a scripted provider, after any other settings.
func lunasModel(t *testing.T, s *harness.Sandbox, settings string) *llmtest.Server {
	t.Helper()
	model := llmtest.New(t)
	s.Write(s.Paths().ConfigFile(), settings+model.Config(config.Anthropic))
	return model
}

func wantSentToLuna(t *testing.T, model *llmtest.Server, parts ...string) string {
	t.Helper()
	requests := model.Requests()
	told := requests[len(requests)-1].Text()
	if !harness.ContainsAll(told, parts...) {
		t.Errorf("the model was not told all of %q:\n%s", parts, told)
	}
	return told
}

func waitLunaNotes(s *harness.Sandbox, parts ...string) {
	s.Until("the conversation has "+strings.Join(parts, ", "), func() bool {
		return harness.ContainsAll(s.Must("keeper", "history", "--json"), parts...)
	})
}

func TestLunaSaysWhatToDoWithNoProvider(t *testing.T) {
	s := harness.New(t)
	s.Refuses("[[providers]]", "ask", "anyone there?")
	if kept := harness.JSON[[]api.KeeperEntry](s, "keeper", "history"); len(kept) > 0 {
		t.Errorf("the history has %v", kept)
	}
}

func TestLunaAnswersFromEveryProjectAndOnlyWhenAsked(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "")
	const secret = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"
	s.StandIn("alice")
	s.StandIn("carol", "--dir", s.Repository("blog")).Show("3 tests fail with " + secret + "\r\n")
	s.Must("keeper", "history")
	if n := len(model.Requests()); n > 0 {
		t.Fatalf("%d requests before any question", n)
	}

	model.Script(llmtest.Use("list_agents", `{}`), llmtest.Use("get_agent_status", `{"agent":"carol"}`), llmtest.Say("Carol is stuck.\x1b[2J"))
	got := s.Run("ask", "who", "is stuck?")
	if got.Code != 0 || got.Stdout != "Carol is stuck.␛[2J\n" || !strings.Contains(got.Stderr, strings.TrimPrefix(model.URL, "http://")) {
		t.Errorf("ask gave %v", got)
	}
	if told := wantSentToLuna(t, model, "who is stuck?", "shop/alice", "blog/carol", "3 tests fail"); strings.Contains(told, secret) {
		t.Error("a key was sent")
	}
}

func TestLunasMessageArrivesOnlyOnceApprovedAndSheHearsTheReply(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "[keeper]\nname = \"Nova\"\n")
	alice := s.StandIn("alice")
	model.Script(llmtest.Use("ask_agent", `{"agent":"alice","message":"How many fail?","reasoning":"You asked."}`), llmtest.Say("Proposed."))
	asked := s.Run("ask", "ask alice")
	proposal := s.WaitGate()
	if !strings.Contains(asked.Stderr, "conduit approve "+proposal.ID) || proposal.Text != "How many fail?" || proposal.Reason != "You asked." {
		t.Errorf("ask gave %v, and the gate is %+v", asked, proposal)
	}
	s.Throughout(pastDelivery, "alice gets nothing", func() bool { return alice.Received() == "" })

	s.Crash()
	s.WaitState("alice", api.Idle)
	model.Script(llmtest.Say("Alice counts seventeen."))
	s.Must("approve", proposal.ID)
	if got := alice.WaitReceived("\r"); got != "[Nova] How many fail?\r" {
		t.Errorf("alice received %q", got)
	}
	alice.Do("for i in 1 2 3 4 5 6 7 8; do echo seventeen of them; sleep 0.2; done")
	waitLunaNotes(s, "seventeen of them", "Alice counts seventeen.")
	if n := len(model.Requests()); n != 3 {
		t.Errorf("one question and one report made %d requests", n)
	}
	model.Script(llmtest.Say("Seventeen."))
	s.Must("ask", "and?")
	wantSentToLuna(t, model, "You are Nova", "ask alice", proposal.ID+" was approved", "> seventeen of them")
}

func TestLunaHearsAHookedAgentsOwnWords(t *testing.T) {
	e := readyElyra(t)
	model := lunasModel(t, e.Sandbox, "")
	model.Script(llmtest.Use("ask_agent", `{"agent":"ely","message":"Status?"}`), llmtest.Say("Proposed."))
	e.Must("ask", "ask ely")
	e.Must("approve", e.WaitGate().ID)
	e.receives("[Luna] Status?")
	e.emit(`{"type":"response","command":"prompt","success":true}`, `{"type":"agent_start"}`)
	model.Script(llmtest.Say("Ely says that all is green."))
	e.say("All green.")
	e.endTurn()
	waitLunaNotes(e.Sandbox, "ely replied", "All green.", "Ely says that all is green.")
}

func TestLunaIsToldWhyAProposalWasRejected(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "")
	s.StandIn("alice")
	stop := llmtest.Use("stop_agent", `{"agent":"alice"}`)
	model.Script(stop, llmtest.Say("Proposed."), stop, llmtest.Say("Very well."))
	s.Must("ask", "tidy up")
	s.Must("reject", s.WaitGate().ID, "--reason", "she is mid-migration")
	s.Must("ask", "go on")
	wantSentToLuna(t, model, "was rejected. The reason: she is mid-migration", "rejected that already")
	if len(s.Gates()) > 0 || s.Agent("alice").State == api.Exited {
		t.Errorf("the gates are %v, and alice is %s", s.Gates(), s.Agent("alice").State)
	}
}

func TestLunasTurnEndsWithAnInterruptARestartOrAnError(t *testing.T) {
	s := harness.New(t)
	model := lunasModel(t, s, "")
	model.Script(llmtest.Hang(), llmtest.Hang(), llmtest.Refuse(529, "Overloaded"), llmtest.Refuse(529, "Overloaded"))
	first := s.Command("conduit", "ask", "one")
	wait := s.Start(first)
	s.Until("she is asked", func() bool { return len(model.Requests()) == 1 })
	s.Refuses("still answering", "ask", "too")
	s.Check(first.Process.Signal(syscall.SIGINT))
	if got := wait(); got.Code != 1 {
		t.Errorf("ask gave %v", got)
	}
	waitLunaNotes(s, "interrupted")

	wait = s.Start(s.Command("conduit", "ask", "two"))
	s.Until("she is asked again", func() bool { return len(model.Requests()) == 2 })
	s.Crash()
	if got := wait(); got.Code != 1 {
		t.Errorf("ask gave %v", got)
	}
	waitLunaNotes(s, "the server restarted")
	s.Refuses("Overloaded", "ask", "three")

	s.Must("keeper", "clear")
	if kept := s.Read(s.Paths().In("keeper.json")); strings.Contains(kept, "three") {
		t.Errorf("the disk still has %s", kept)
	}
}

func TestLunaWaitsOutABriefRateLimit(t *testing.T) {
	s := harness.New(t)
	lunasModel(t, s, "").Script(llmtest.Refuse(429, "slow down"), llmtest.Say("All is well."))
	if got := s.Must("ask", "how goes it?"); !strings.Contains(got, "All is well.") {
		t.Errorf("she said %q", got)
	}
}
