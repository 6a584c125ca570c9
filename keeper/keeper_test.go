package keeper

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/store"
	"conduit/store/config"
)

// twoProjects is two projects, each with an agent named alice.
type twoProjects struct{ Live }

func (twoProjects) Projects() []api.Project {
	return []api.Project{{ID: "1", Name: "shop"}, {ID: "2", Name: "blog"}}
}

func (twoProjects) Agents() []api.Agent {
	return []api.Agent{{ID: "a", Name: "alice", Project: "shop", ProjectID: "1"}, {ID: "b", Name: "alice", Project: "blog", ProjectID: "2"}}
}

func (twoProjects) Screen(string) []string { return []string{"on screen", ""} }

type model func(context.Context, llm.Request)

func (model) Destinations() []string { return []string{"nowhere"} }

func (m model) Run(ctx context.Context, r llm.Request) (llm.Result, error) {
	m(ctx, r)
	return llm.Result{}, ctx.Err()
}

func load(t *testing.T, paths store.Paths, m model) *Keeper {
	t.Helper()
	k, err := Load(Deps{Paths: paths, Settings: config.NewLoader(paths), Live: twoProjects{}, Model: m, Changed: new(broadcast.Signal)})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// ask returns the reply as it stands once the model has ended or is waiting.
func ask(t *testing.T, k *Keeper, question string) api.KeeperEntry {
	t.Helper()
	if _, err := k.Ask(question, ""); err != nil {
		t.Fatal(err)
	}
	return latest(k)
}

func latest(k *Keeper) api.KeeperEntry {
	synctest.Wait()
	entries := k.since(0).Entries
	return entries[len(entries)-1]
}

func TestReplyIsReadWhileItGrowsAndIsBoundedInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := load(t, store.Under(t.TempDir()), func(ctx context.Context, r llm.Request) {
			r.OnText("One.\nTw")
			<-ctx.Done()
		})
		reply := ask(t, k, "count")
		if status := k.Status(); !reply.Open || reply.Text != "One.\nTw" || !status.Thinking || status.Line != "Tw" {
			t.Errorf("the reply is %+v, and the status %+v", reply, status)
		}
		news, err := k.Read(t.Context(), api.KeeperQuery{After: reply.Revision, Wait: true})
		if err != nil || len(news.Entries) != 1 || latest(k).Error != errTooSlow.Error() || k.Status().Thinking {
			t.Errorf("the news is %+v, %v", news, err)
		}
	})
}

func TestReplyIsCutOffAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := load(t, store.Under(t.TempDir()), func(ctx context.Context, r llm.Request) {
			for ctx.Err() == nil {
				r.OnText(strings.Repeat("and ", 250))
			}
		})
		if reply := ask(t, k, "go on"); len(reply.Text) > maxReply || reply.Error != errTooLong.Error() {
			t.Errorf("the reply has %d bytes and the fault %q", len(reply.Text), reply.Error)
		}
	})
}

func TestHistoryKeptAndSentIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		paths := store.Under(t.TempDir())
		sent := 0
		k := load(t, paths, func(_ context.Context, r llm.Request) {
			sent = 0
			for _, m := range r.Messages {
				sent += len(m.Text)
			}
		})
		for range maxHistory/maxQuestion + 2 {
			ask(t, k, strings.Repeat("x", maxQuestion))
		}
		kept := 0
		for _, e := range load(t, paths, nil).since(0).Entries {
			kept += entrySize(e)
		}
		if kept != maxHistory || sent != maxModelHistory {
			t.Errorf("%d bytes are kept and %d sent", kept, sent)
		}
	})
}

func TestAgentReplyCountsOnlyAfterDelivery(t *testing.T) {
	delivered := Turn{Step: Delivered, AgentID: "a", MessageID: "m"}
	replied := func(id, text string) Turn { return Turn{Step: Replied, AgentID: id, Agent: "alice", Text: text} }
	for name, c := range map[string]struct {
		before, after []Turn
		want          string
	}{
		"in order":           {nil, []Turn{replied("a", "old"), delivered, replied("b", "other"), replied("a", "new"), replied("a", "later")}, "> new"},
		"before the outcome": {[]Turn{replied("a", "old"), delivered, replied("a", "new")}, nil, "> new"},
		"with no words":      {[]Turn{delivered}, []Turn{replied("a", "")}, "> on screen"},
		"never delivered":    {nil, []Turn{{Step: Dropped, AgentID: "a", MessageID: "m"}}, "never got the message of proposal p."},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				k := load(t, store.Under(t.TempDir()), func(context.Context, llm.Request) {})
				for _, turn := range c.before {
					k.OnAgentTurn(turn)
				}
				k.OnProposalSettled(gate.Settled{ID: "p", Outcome: api.Approved, Posted: map[string]string{"a": "m"}})
				for _, turn := range c.after {
					k.OnAgentTurn(turn)
				}
				if !strings.HasSuffix(latest(k).Text, c.want) || len(k.since(0).Entries) != 2 {
					t.Errorf("the conversation is %+v", k.since(0).Entries)
				}
			})
		})
	}
}

func TestToolsProposeNothingOnBadInput(t *testing.T) {
	toolContext := ToolContext{Live: twoProjects{}, Home: "1", Propose: func(p gate.Proposal) (string, error) {
		t.Errorf("proposed %+v", p)
		return "", nil
	}}
	for input, want := range map[string]string{
		`{"agent":"alice","message":"hi"}`:          "shop/alice, blog/alice",
		`{"agent":"shop/alice"}`:                    "message",
		`{"agent":7,"message":"hi"}`:                "agent",
		`{"agent":"a","message":"hi","force":true}`: "force",
		`[]`: "not a JSON object",
	} {
		if _, err := toolContext.Use(t.Context(), api.KeeperToolCall{Name: "ask_agent", Input: []byte(input)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", input, err, want)
		}
	}
}

func TestNameCannotPassForAnotherSender(t *testing.T) {
	paths := store.Under(t.TempDir())
	for name, valid := range map[string]bool{"Zoë": true, "Userkaf": true, "": false, "user": false, "Agent bob": false, "x] [User": false} {
		if err := os.WriteFile(paths.ConfigFile(), []byte("[keeper]\nname = '"+name+"'"), store.FileMode); err != nil {
			t.Fatal(err)
		}
		if got, err := load(t, paths, nil).readName(); valid != (err == nil) || valid != (got == name) {
			t.Errorf("%q gave %q, %v", name, got, err)
		}
	}
}
