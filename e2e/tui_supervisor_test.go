package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func TestSupervisorIsSwitchedByAKeyAndItsQuestionLeadsToTheAgent(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		model := supervisedBy(t, s, config.Anthropic, map[string]llmtest.Reply{
			"Tell me": reporting("question", "Which database?"),
			"Onwards": llmtest.Refuse(401, "bad key"),
		})
		agents := startStandIns(s, "alice", "bob")
		term := s.Attach(cols, 30)
		term.WaitFor("I am alice")
		term.Keys("C-b", "V")
		term.WaitFor("Turn the Supervisor on?", strings.TrimPrefix(model.URL, "http://"))
		term.Shoot(fmt.Sprint("supervisor-on-", cols))
		if n := len(model.Requests()); n > 0 {
			t.Fatalf("%d requests were sent before the yes", n)
		}
		term.Keys("y")
		term.WaitFor("◉")

		agents[1].Print("Tell me the database to use.\n")
		term.WaitFor("first-rung", "bob ◇")
		term.Shoot(fmt.Sprint("need-", cols))
		term.Keys("C-b", "g")
		term.WaitFor("▸ 2 bob", "◇ needs you", "bob needs you", "Which", "database?")

		agents[0].Print("Onwards\n")
		term.WaitFor("✗")
		term.Keys("C-b", "u")
		term.WaitFor("supervisor", " a day", "anthropic first-rung", "key")
		term.Shoot(fmt.Sprint("usage-models-", cols))
		term.Keys("C-b", "V")
		term.WaitGone("◉")
		if status := s.Must("supervisor", "status"); !strings.Contains(status, "is off") {
			t.Errorf("status printed:\n%s", status)
		}
	})
}

func TestSupervisorProposalIsApprovedInTheModal(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		alice, _, _ := proposedTo(t, s, config.OpenAI)
		term := s.Attach(cols, 30)
		term.WaitFor("Supervisor proposes for alice", "!We use Postgres;", "A wrong premise.", "shop/alice", "y approve")
		term.Shoot(fmt.Sprint("proposal-", cols))
		if got := alice.Received(); got != "" {
			t.Fatalf("alice received %q", got)
		}
		term.Keys("y")
		alice.WaitReceived("[Supervisor] " + advice + "\r")
		term.Keys("C-b", "m")
		term.WaitFor("[proposal]", "[blocker]", "is approved")
		term.Shoot(fmt.Sprint("chat-supervisor-", cols))
	})
}

func TestSupervisorLunasProposalOfANewAgentIsRejectedWithAReason(t *testing.T) {
	s := harness.New(t)
	lunasModel(t, s, "").Script(llmtest.Use("create_agent", `{"kind":"shell","name":"dora"}`), llmtest.Say("That waits for you."))
	term := s.Attach(120, 30)
	term.WaitFor("☾ Luna")
	s.Must("ask", "start dora")
	term.WaitFor("Luna proposes for dora", "Start a new shell agent", "y approve")
	term.Keys("a")
	term.WaitFor("Reason")
	term.Type("not today")
	term.Shoot("proposal-reason")
	term.Keys("Enter")
	s.WaitGates(0)
	if entry := lastDecision(s); entry.Outcome != api.Rejected || entry.Words != "not today" || len(s.Agents()) > 0 {
		t.Errorf("the audit log has %+v, and the agents are %+v", entry, s.Agents())
	}
	term.WaitGone("Luna proposes")
	term.Shoot("luna-bar")
	term.Click(term.Find("☾"))
	term.WaitFor("That waits for you.", "Ask about any project")
}

func TestSupervisorFreezeIsThawedInTheModal(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		s.NeedsLinux()
		supervisedBy(t, s, config.OpenAI, map[string]llmtest.Reply{"live customers": reporting("risky", "It mails real customers.")})
		s.Must("supervisor", "on")
		s.StandIn("alice").Print("Mailing the live customers\n")
		alice := harness.Process(s.WaitState("alice", api.Gated).PID)
		term := s.Attach(cols, 30)
		term.WaitFor("alice looks risky", "It mails real customers.", "Frozen by the Supervisor", "y approve")
		term.Shoot(fmt.Sprint("risky-", cols))
		s.Until("alice is frozen", alice.Frozen)
		term.Keys("y")
		s.Until("alice is thawed", func() bool { return !alice.Frozen() })
	})
}
