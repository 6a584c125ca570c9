package gate

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

func TestProposalRefusalBindsTheSupervisorForGoodAndTheKeeperForAWhile(t *testing.T) {
	for by, lapses := range map[Proposer]bool{BySupervisor: false, ByKeeper: true} {
		synctest.Test(t, func(t *testing.T) {
			q := load(t, store.Under(t.TempDir()))
			propose := func(message string) (Gate, error) {
				return q.Propose(Proposal{By: by, Action: MessageAgent, AgentID: "a", Message: message}, api.Gate{Text: message})
			}
			g, _ := propose("Use Postgres")
			if _, err := propose("use  postgres"); err == nil {
				t.Error("an open proposal was repeated")
			}
			if _, err := q.Decide(api.Decision{ID: g.ID, Outcome: api.Rejected, Words: "we moved"}, api.Decider{}); err != nil {
				t.Fatal(err)
			}
			q.Finish(g.ID)
			if _, err := propose("Use Postgres"); err == nil || !strings.Contains(err.Error(), "we moved") {
				t.Errorf("a repeat gave %v", err)
			}
			time.Sleep(keeperRefusal)
			if _, err := propose("Use Postgres"); (err == nil) != lapses {
				t.Errorf("the %s's later repeat gave %v", by, err)
			}
		})
	}
}

func TestProposalThatCouldNotBeShownExactlyIsRefused(t *testing.T) {
	for _, message := range []string{" \n", "yes\rno", "a\x1b[2Kb", "safe\u202egnp", strings.Repeat("x", api.MaxText+1)} {
		if _, err := (Proposal{Action: MessageAgent, Message: message}).Tidy(); err == nil {
			t.Errorf("%.20q was let through", message)
		}
	}
}
