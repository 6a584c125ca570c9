package keeper

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/store"
)

// steppedModel gives each request the next text that is sent to it. An empty one is a spent cap.
type steppedModel struct {
	model
	texts    chan string
	requests chan llm.Request
}

func (m steppedModel) Run(ctx context.Context, r llm.Request) (llm.Result, error) {
	m.requests <- r
	select {
	case text := <-m.texts:
		if text == "" {
			return llm.Result{}, llm.ErrDailyCap
		}
		return llm.Result{Text: text}, nil
	case <-ctx.Done():
		return llm.Result{}, ctx.Err()
	}
}

func loadStepped(t *testing.T) (*Keeper, steppedModel) {
	t.Helper()
	m := steppedModel{texts: make(chan string), requests: make(chan llm.Request, 10)}
	k := load(t, store.Under(t.TempDir()), nil)
	k.deps.Model = m
	return k, m
}

// approveAndReply has alice reply to a proposal of the Keeper's.
func approveAndReply(k *Keeper) {
	k.OnProposalSettled(gate.Settled{ID: "p", Outcome: api.Approved, Posted: map[string]string{"a": "m"}})
	aliceReplies(k)
}

func aliceReplies(k *Keeper) {
	k.OnAgentTurn(Turn{Step: Delivered, AgentID: "a", MessageID: "m"})
	k.OnAgentTurn(Turn{Step: Replied, AgentID: "a", Agent: "alice", Text: "All green."})
	synctest.Wait()
}

func TestReportFollowsAReplyAndCannotPropose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, m := loadStepped(t)
		approveAndReply(k)
		m.texts <- "Alice is done."
		if e := latest(k); e.Role != api.KeeperReplied || k.Status().Line != "Alice is done." || len(m.requests) != 1 {
			t.Errorf("the latest is %+v, after %d requests", e, len(m.requests))
		}
		request := <-m.requests
		offers := func(name string) bool {
			return slices.ContainsFunc(request.Tools, func(t llm.Tool) bool { return t.Name == name })
		}
		if !offers("read_turn") || offers("ask_agent") {
			t.Errorf("she was offered %+v", request.Tools)
		}
	})
}

func TestReportThatFailsLeavesOnlyTheNote(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, m := loadStepped(t)
		approveAndReply(k)
		m.texts <- ""
		if e := latest(k); !strings.HasSuffix(e.Text, "> All green.") || len(m.requests) != 1 {
			t.Errorf("the latest is %+v, after %d requests", e, len(m.requests))
		}
	})
}

func TestReportWaitsForHerAnswer(t *testing.T) {
	for _, askedFirst := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			k, m := loadStepped(t)
			if askedFirst {
				ask(t, k, "who needs me?")
				approveAndReply(k)
			} else {
				approveAndReply(k)
				ask(t, k, "who needs me?")
			}
			m.texts <- "Nobody."
			m.texts <- "Alice is done."
			if e := latest(k); e.Text != "Alice is done." || len(k.since(0).Entries) != 5 {
				t.Errorf("the conversation is %+v", k.since(0).Entries)
			}
		})
	}
}

func TestReportIsDiscardedByClear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, m := loadStepped(t)
		approveAndReply(k)
		err := k.Clear()
		synctest.Wait()
		if err != nil || len(k.since(0).Entries) > 0 || len(m.requests) != 1 {
			t.Errorf("got %v, and the conversation %+v", err, k.since(0).Entries)
		}
	})
}
