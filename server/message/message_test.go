package message

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/agent/inbox"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/team"
)

const shop = "shop"

// fakeAgents take every message at once.
type fakeAgents struct {
	got     map[string][]string
	flagged []string
}

func member(name string) api.Agent {
	return api.Agent{ID: name, Name: name, ProjectID: shop, Guard: api.GuardHook}
}

func (*fakeAgents) List() []api.Agent {
	outsider := api.Agent{ID: "other", Name: "other", ProjectID: "blog", Guard: api.GuardHook}
	shell := api.Agent{ID: "shell", Name: "shell", ProjectID: shop, Guard: api.GuardNone}
	return []api.Agent{member("api"), member("web"), member("docs"), outsider, shell}
}

func (f *fakeAgents) Post(agentID string, l inbox.Letter) (string, error) {
	f.got[agentID] = append(f.got[agentID], l.Text)
	return fmt.Sprint(agentID, len(f.got[agentID])), nil
}
func (*fakeAgents) Waiting(string, string) (string, bool) { return "", false }
func (f *fakeAgents) SetNeed(agentID, _ string)           { f.flagged = append(f.flagged, agentID) }

func newService(t *testing.T) (*Service, *fakeAgents) {
	t.Helper()
	backlog := new(store.Backlog)
	agents := &fakeAgents{got: map[string][]string{}}
	s := New(agents, team.New(store.Under(t.TempDir()), backlog, new(broadcast.Signal)))
	t.Cleanup(backlog.Drain)
	return s, agents
}

var person = team.Author{Name: team.FromUser}

func as(name string) team.Author { return team.Author{Name: name, AgentID: name} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSayReachesTheProjectsAgentsOnce(t *testing.T) {
	s, agents := newService(t)
	for range 2 {
		_, err := s.Say(shop, Letter{ID: "m1", From: as("api"), Text: "the schema has changed"})
		must(t, err)
	}
	if len(agents.got) != 2 || len(agents.got["web"]) != 1 || len(agents.got["docs"]) != 1 {
		t.Errorf("delivered %v", agents.got)
	}
	if _, err := s.Say(shop, Letter{From: person, Text: "@other hello"}); err == nil {
		t.Error("an agent of another project was reached")
	}
}

func TestExchangeIsPausedUntilThePersonSpeaks(t *testing.T) {
	s, agents := newService(t)
	pair := []string{"api", "web"}
	send := func(n int) error {
		_, err := s.Send(member(pair[1-n%2]), Letter{From: as(pair[n%2]), Text: "thanks"})
		return err
	}
	for n := range team.MaxExchange {
		must(t, send(n))
	}
	for n := range 3 {
		if err := send(n); err == nil || !strings.Contains(err.Error(), "paused") {
			t.Fatalf("got %v", err)
		}
	}
	if !slices.Equal(agents.flagged, []string{"api"}) || len(agents.got["api"])+len(agents.got["web"]) != team.MaxExchange {
		t.Errorf("flagged %v, delivered %v", agents.flagged, agents.got)
	}
	_, err := s.Send(member("docs"), Letter{From: as("api"), Text: "another pair is free"})
	must(t, err)
	_, err = s.Say(shop, Letter{From: person, Text: "@web go on"})
	must(t, err)
	must(t, send(0))
}

func TestChatDoesNotShowADroppedMessageAsDelivered(t *testing.T) {
	s, _ := newService(t)
	sent, err := s.Say(shop, Letter{From: person, Text: "@api, @web: hello"})
	must(t, err)
	s.team.Dropped(shop, sent.Receipts[1].MessageID)
	chat, err := s.Chat(shop, 0)
	must(t, err)
	if m := chat[0]; len(chat) != 1 || m.Text != "hello" || m.To != "api, web" || !m.Receipts[0].Delivered || m.Receipts[1].Delivered || m.Receipts[1].Failed == "" {
		t.Errorf("got %+v", chat)
	}
}
