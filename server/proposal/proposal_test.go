package proposal

import (
	"context"
	"errors"
	"strings"
	"testing"

	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/project"
)

// fakeAgents logs what is done to them.
type fakeAgents struct {
	agents []api.Agent
	done   []string
}

func (f *fakeAgents) List() []api.Agent { return f.agents }
func (*fakeAgents) Kinds() ([]api.Kind, error) {
	return []api.Kind{{Name: "claude"}, {Name: "exec"}}, nil
}
func (*fakeAgents) Check(api.NewAgent, []string) error { return nil }

func (f *fakeAgents) Restart(_ context.Context, id string, _ []string) error {
	f.done = append(f.done, "restart "+id)
	return nil
}

func (f *fakeAgents) Stop(_ context.Context, id string) error {
	f.done = append(f.done, "stop "+id)
	return nil
}

func (f *fakeAgents) Post(id string, l inbox.Letter) (string, error) {
	f.done = append(f.done, "post "+l.Key+" to "+id)
	return "m", nil
}

func newRunner(t *testing.T) (r Runner, agents *fakeAgents, projectID string) {
	t.Helper()
	projects, _ := project.Load(store.Under(t.TempDir()), new(broadcast.Signal))
	shop, err := projects.Open(t.TempDir(), "shop")
	if err != nil {
		t.Fatal(err)
	}
	agents = &fakeAgents{agents: []api.Agent{
		{ID: "api", Name: "api", ProjectID: shop.ID, Guard: api.GuardHook},
		{ID: "old", Name: "old", ProjectID: shop.ID, Guard: api.GuardHook, State: api.Exited},
		{ID: "sh", Name: "sh", ProjectID: shop.ID, Guard: api.GuardNone},
		{ID: "far", Name: "far", ProjectID: "blog", Guard: api.GuardHook},
	}}
	return Runner{Agents: agents, Projects: projects}, agents, shop.ID
}

func TestDescribeRefusesWhatCouldNotBeDone(t *testing.T) {
	r, _, shop := newRunner(t)
	for want, p := range map[string]gate.Proposal{
		"is gone":         {Action: gate.MessageAgent, AgentID: "nobody", Message: "hi"},
		"has exited":      {Action: gate.StopAgent, AgentID: "old"},
		"is a shell":      {Action: gate.MessageAgent, AgentID: "sh", Message: "hi"},
		"is running":      {Action: gate.StartAgent, AgentID: "api"},
		"can be proposed": {Action: gate.CreateAgent, ProjectID: shop, Kind: "exec"},
		"is taken":        {Action: gate.CreateAgent, ProjectID: shop, Kind: "claude", Name: "api"},
		"absolute":        {Action: gate.CreateProject, Dir: "blog"},
	} {
		if _, _, err := r.Describe(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", p, err, want)
		}
	}
}

func TestSettleDoesOnlyWhatWasShownAndApproved(t *testing.T) {
	for _, c := range []struct {
		action  gate.Action
		agent   string
		outcome api.Outcome
		by      *Approver
		want    string
		err     error
	}{
		{gate.Broadcast, "", api.Approved, nil, "post 7 to api", nil},
		{gate.Broadcast, "", api.Answered, nil, "", nil},
		{gate.StopAgent, "api", api.Approved, nil, "stop api", nil},
		{gate.StartAgent, "old", api.Approved, &Approver{}, "restart old", nil},
		{gate.StartAgent, "old", api.Approved, nil, "", errRestarted},
	} {
		r, agents, shop := newRunner(t)
		p, _, err := r.Describe(gate.Proposal{Action: c.action, AgentID: c.agent, ProjectID: shop, Message: "hi"})
		if err != nil {
			t.Fatal(err)
		}
		agents.agents = append(agents.agents, api.Agent{ID: "late", ProjectID: shop, Guard: api.GuardHook})
		done := r.Settle(t.Context(), gate.Gate{Gate: api.Gate{ID: "7"}, Proposal: &p, Outcome: c.outcome}, c.by)
		if got := strings.Join(agents.done, ", "); got != c.want || !errors.Is(done.Err, c.err) {
			t.Errorf("%s, %s: did %q with %v, want %q", c.action, c.outcome, got, done.Err, c.want)
		}
	}
}

func TestRewindIsOfTheTurnsThatWereShown(t *testing.T) {
	r, agents, _ := newRunner(t)
	turns := []int{2}
	r.Rewind = func(_ context.Context, a api.Agent, request api.RewindRequest, by string) (api.Rewound, error) {
		if !request.DryRun {
			agents.done = append(agents.done, by+" rewinds "+a.ID+": "+request.Say)
		}
		return api.Rewound{Agent: a.Name, Turns: turns, Reverted: api.Reverted{Changes: []api.RevertedFile{{Path: "cart.go", Action: api.Restore}}}}, nil
	}
	p, shown, err := r.Describe(gate.Proposal{Action: gate.RewindAgent, AgentID: "api", Turn: 2, Message: "Again."})
	if err != nil || shown.Text != "Rewind turn 2 of api, and send it:\nAgain." || !strings.Contains(shown.Preview, "cart.go") {
		t.Fatalf("it shows %+v, with %v", shown, err)
	}
	by := Approver{Decider: api.Decider{By: "cli"}}
	turns = []int{2, 3}
	if err := r.CheckApproval(p, by); err == nil || !strings.Contains(err.Error(), "turns 2 to 3") {
		t.Errorf("after a further turn, the check gave %v", err)
	}
	turns = []int{2}
	approved := gate.Gate{Proposal: &p, Outcome: api.Approved}
	if done := r.Settle(t.Context(), approved, nil); !errors.Is(done.Err, errRewindCutShort) {
		t.Errorf("after a restart it gave %v", done.Err)
	}
	err = errors.Join(r.CheckApproval(p, by), r.Settle(t.Context(), approved, &by).Err)
	if got := strings.Join(agents.done, ", "); err != nil || got != "cli rewinds api: Again." {
		t.Errorf("it did %q, with %v", got, err)
	}
}
