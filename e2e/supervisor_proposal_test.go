package e2e

import (
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/store"
	"conduit/store/config"
)

const advice = "!We use Postgres; check before you go on."

// proposedTo has the Supervisor propose the advice to alice, whenever she names MySQL.
func proposedTo(t *testing.T, s *harness.Sandbox, kind string) (*harness.StandIn, *llmtest.Server, api.Gate) {
	t.Helper()
	reply := llmtest.Use("plan_action", `{"agent":"alice","message":"`+advice+`","reasoning":"A wrong premise."}`)
	reply.Calls = append(reply.Calls, reporting("blocker", "It assumes the wrong database.").Calls...)
	model := supervisedBy(t, s, kind, map[string]llmtest.Reply{"MySQL": reply})
	s.Must("supervisor", "on")
	alice := s.StandIn("alice")
	alice.Print("Since this is MySQL, I begin.\n")
	return alice, model, s.WaitGate()
}

func lastDecision(s *harness.Sandbox) api.AuditEntry {
	entries := harness.JSON[[]api.AuditEntry](s, "audit")
	return entries[len(entries)-1]
}

func TestProposalSendsNothingBeforeApprovalAndTheExactTextAfter(t *testing.T) {
	for _, kind := range []string{config.Bedrock, config.Anthropic, config.OpenAI} {
		t.Run(kind, func(t *testing.T) {
			s := harness.New(t)
			alice, _, gate := proposedTo(t, s, kind)
			if gate.Source != api.SourceProposal || gate.Agent != "alice" || gate.Text != advice || gate.Reason != "A wrong premise." {
				t.Errorf("the proposal is %+v", gate)
			}
			if result := alice.Run("conduit approve " + gate.ID); result.Code != 1 {
				t.Errorf("an agent approved it: %s", result)
			}
			s.Crash()
			s.Throughout(time.Second, "alice gets nothing", func() bool { return alice.Received() == "" })

			s.Must("approve", gate.ID)
			alice.WaitReceived("\r")
			s.Refuses("already approved", "approve", gate.ID)
			s.Crash()
			s.Must("send", "alice", "over")
			if got := alice.WaitReceived("over\r"); got != "[Supervisor] "+advice+"\r[User] over\r" {
				t.Errorf("alice received %q", got)
			}
			if entry := lastDecision(s); entry.Outcome != api.Approved || entry.Text != advice {
				t.Errorf("the audit log has %+v", entry)
			}
		})
	}
}

func TestProposalOnceRejectedIsExplainedToTheModelAndNotRaisedAgain(t *testing.T) {
	s := harness.New(t)
	alice, model, gate := proposedTo(t, s, config.Anthropic)
	s.Must("reject", gate.ID, "--reason", "we moved last week")
	if entry := lastDecision(s); entry.Outcome != api.Rejected {
		t.Errorf("the audit log has %+v", entry)
	}
	s.Crash()
	s.WaitState("alice", api.AwaitingInput)
	alice.Print("More MySQL.\n")
	if text := waitRead(s, model, "More MySQL.").Text(); !strings.Contains(text, "we moved last week") {
		t.Errorf("the next turn lacks the reason:\n%s", text)
	}
	alice.Print("the end\n")
	waitRead(s, model, "the end")
	if gates := s.Gates(); len(gates) > 0 || alice.Received() != "" {
		t.Errorf("the gates are %+v, and alice received %q", gates, alice.Received())
	}
}

func TestProposalIsWithdrawnWhenItsAgentGoes(t *testing.T) {
	s := harness.New(t)
	_, _, gate := proposedTo(t, s, config.OpenAI)
	s.Must("stop", "alice")
	s.WaitGates(0)
	s.Refuses("already withdrawn", "approve", gate.ID)
}

func TestProposalApprovalThatACrashCutShortIsCarriedOutByTheNextServer(t *testing.T) {
	s := harness.New(t)
	alice, _, gate := proposedTo(t, s, config.OpenAI)
	audit := store.Log[api.AuditEntry](s.Paths().In("audit.jsonl"))
	s.Check(audit.Append(api.AuditEntry{Time: time.Now(), ID: gate.ID, Outcome: api.Approved}))
	s.Crash()
	alice.WaitReceived("[Supervisor] " + advice + "\r")
}

func TestProposalMayComeInTheTurnBeforeOrAfterTheReport(t *testing.T) {
	plan := llmtest.Use("plan_action", `{"agent":"shop/alice","message":"Use Postgres.","reasoning":"A wrong premise."}`)
	report := reporting("blocker", "It assumes the wrong database.")
	for name, turns := range map[string][]llmtest.Reply{"before": {plan, report}, "after": {report, plan}} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			supervisedBy(t, s, config.Anthropic, nil).Script(turns...)
			s.Must("supervisor", "on")
			s.StandIn("alice").Print("Since this is MySQL, I begin.\n")
			waitChat(s, "blocker", "the wrong database")
			if gate := s.WaitGate(); gate.Text != "Use Postgres." {
				t.Errorf("the gate is %+v", gate)
			}
		})
	}
}
