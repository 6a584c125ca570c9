package decision

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/server/proposal"
	"conduit/store"
	"conduit/workspace/history/historytest"
	"conduit/workspace/project"
)

// fixture is a service, and the one agent and the proposals that it acts on.
type fixture struct {
	*Service
	t     *testing.T
	paths store.Paths
	name  string
	// unreachable and obsolete are what the agent and the proposals answer.
	unreachable, obsolete error
	// carried has, for each gate carried out, how many decisions were in the audit log by then.
	carried []int
	settled []api.Outcome
}

func (f *fixture) Info() api.Agent                            { return api.Agent{Name: f.name} }
func (*fixture) Surroundings() (rules.Place, []string)        { return rules.Place{}, nil }
func (f *fixture) CheckDecision(gate.Gate, api.Outcome) error { return f.unreachable }
func (*fixture) Refresh()                                     {}

func (f *fixture) CarryOut(gate.Gate) {
	audit, _ := f.gates.RecentAudit()
	f.carried = append(f.carried, len(audit))
}

func (*fixture) Describe(p gate.Proposal) (gate.Proposal, api.Gate, error) { return p, api.Gate{}, nil }
func (f *fixture) Obsolete(gate.Proposal) error                            { return f.obsolete }
func (*fixture) CheckApproval(gate.Proposal, proposal.Approver) error      { return nil }
func (*fixture) Settle(_ context.Context, g gate.Gate, _ *proposal.Approver) gate.Settled {
	return gate.Settled{Outcome: g.Outcome}
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, paths: store.Under(t.TempDir()), name: "api"}
	f.startServer()
	return f
}

func (f *fixture) startServer() {
	backlog, changed := new(store.Backlog), new(broadcast.Signal)
	f.t.Cleanup(backlog.Drain)
	gates, err := gate.LoadQueue(f.paths, backlog, changed)
	f.must(err)
	projects, err := project.Load(f.paths, changed)
	f.must(err)
	f.Service = New(Deps{
		Gates: gates, Projects: projects, History: historytest.Open(f.t, f.paths, ""), Proposals: f, Changed: changed,
		Agent: func(id string) Agent {
			if id != "a" {
				return nil
			}
			return f
		},
		Observe: func(gate.Gate, api.Decider) {},
		Settled: func(done gate.Settled) { f.settled = append(f.settled, done.Outcome) },
	})
	f.Recover(f.t.Context())
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) raise(hold gate.Hold, source api.Source) string {
	return f.Raise(gate.Gate{Hold: hold, Gate: api.Gate{AgentID: "a", Agent: f.name, Source: source}}).ID
}

func (f *fixture) decide(id string, outcome api.Outcome) error {
	return f.Decide(f.t.Context(), api.Decision{ID: id, Outcome: outcome}, proposal.Approver{})
}

func TestDecideAuditsAndThenCarriesOut(t *testing.T) {
	for hold, want := range map[gate.Hold][]int{
		gate.Freeze: {1}, gate.PaneQuestion: {1}, gate.MessageQuestion: {1}, gate.HookCall: nil, gate.HookQuestion: nil,
	} {
		f := newFixture(t)
		f.must(f.decide(f.raise(hold, api.SourcePrompt), api.Approved))
		if kept := len(f.Holding("a")) == 1; !slices.Equal(f.carried, want) || kept != hold.AtHook() {
			t.Errorf("%s: carried out %v, and kept for its hook: %t", hold, f.carried, kept)
		}
	}
}

func TestDecideLeavesTheGateOpenIfItCannotGoOn(t *testing.T) {
	for name, spoil := range map[string]func(*fixture){
		"the agent cannot take it": func(f *fixture) { f.unreachable = errors.New("it is frozen") },
		"the audit log fails":      func(f *fixture) { f.must(os.MkdirAll(f.paths.In("audit.jsonl"), 0o700)) },
	} {
		f := newFixture(t)
		id := f.raise(gate.PaneQuestion, api.SourcePrompt)
		spoil(f)
		if err := f.decide(id, api.Approved); err == nil || len(f.gates.Open()) != 1 || f.carried != nil {
			t.Errorf("%s: got %v, with %d open and %v carried out", name, err, len(f.gates.Open()), f.carried)
		}
	}
}

func TestRecoverFinishesWhatAKilledServerHadDecided(t *testing.T) {
	f := newFixture(t)
	open := f.raise(gate.Freeze, api.SourceScreen)
	f.Raise(gate.Gate{Hold: gate.Freeze, Gate: api.Gate{AgentID: "removed", Source: api.SourceScreen}})
	proposed, err := f.Propose(gate.Proposal{})
	f.must(err)
	for _, id := range []string{f.raise(gate.Freeze, api.SourceScreen), proposed} {
		_, err := f.gates.Decide(api.Decision{ID: id, Outcome: api.Approved}, api.Decider{})
		f.must(err)
	}

	f.startServer()
	left := f.gates.Where(func(gate.Gate) bool { return true })
	if len(left) != 1 || left[0].ID != open || len(f.carried) != 1 || !slices.Equal(f.settled, []api.Outcome{api.Approved}) {
		t.Errorf("left %+v, carried out %v, settled %v", left, f.carried, f.settled)
	}
}

func TestProposalWhoseTargetHasGoneCannotBeApproved(t *testing.T) {
	f := newFixture(t)
	id, err := f.Propose(gate.Proposal{})
	f.must(err)
	f.obsolete = errors.New("the agent is gone")
	if err := f.decide(id, api.Approved); err == nil || !slices.Equal(f.settled, []api.Outcome{api.Withdrawn}) {
		t.Errorf("got %v, and settled %v", err, f.settled)
	}
}

func TestRefreshNamesFollowsARename(t *testing.T) {
	f := newFixture(t)
	f.raise(gate.HookCall, api.SourceHook)
	f.name = "backend"
	f.RefreshNames()
	if got := f.gates.Open()[0].Agent; got != "backend" {
		t.Errorf("the gate names %q", got)
	}
}
