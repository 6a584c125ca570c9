package server

import (
	"encoding/json"
	"runtime"
	"testing"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
)

var (
	viewer   = rpc.Person{Name: "vic", Role: rpc.Viewer}
	reviewer = rpc.Person{Name: "rita", Role: rpc.Reviewer}
	owner    = rpc.Person{Name: "olga", Role: rpc.Owner}
)

func TestPeopleBelowOwnerGetNoNewRoute(t *testing.T) {
	needs := withRole("brand.new", toRead)
	for _, p := range []rpc.Person{viewer, reviewer, owner, {}} {
		if open := needs(principal{person: p}) == nil; open != (p == owner || p == rpc.Person{}) {
			t.Errorf("open to %+v: %v", p, open)
		}
	}
}

func TestPeopleReviewerDoesNoMoreThroughAGate(t *testing.T) {
	proposing := func(action gate.Action) gate.Gate {
		return gate.Gate{Gate: api.Gate{Source: api.SourceProposal}, Proposal: &gate.Proposal{Action: action}}
	}
	yes := api.Decision{Outcome: api.Approved}
	for name, c := range map[string]struct {
		gate     gate.Gate
		decision api.Decision
		may      bool
	}{
		"approve":         {gate.Gate{}, yes, true},
		"always":          {gate.Gate{}, api.Decision{Outcome: api.Approved, Always: true}, false},
		"a message":       {proposing(gate.MessageAgent), yes, true},
		"a new agent":     {proposing(gate.CreateAgent), yes, false},
		"a rewind":        {proposing(gate.RewindAgent), yes, false},
		"reject a rewind": {proposing(gate.RewindAgent), api.Decision{Outcome: api.Rejected}, true},
	} {
		if err := checkMayDecide(reviewer, c.gate, c.decision); (err == nil) != c.may {
			t.Errorf("%s gave %v", name, err)
		}
		must(t, checkMayDecide(owner, c.gate, c.decision))
	}
}

func TestPeopleCannotGreetAgainOrNameAPath(t *testing.T) {
	s := serve(t, store.Under(t.TempDir()), noHolder)
	client := connect(t, s, rpc.Hello{Person: viewer})
	_, greeted := rpc.Greet.Call(t.Context(), client, rpc.Hello{Protocol: rpc.Protocol})
	_, listed := api.ListFiles.Call(t.Context(), client, t.TempDir())
	if greeted == nil || rpc.CodeOf(listed) != rpc.Forbidden {
		t.Errorf("a second greeting gave %v, and then a listing %v", greeted, listed)
	}

	conn, err := rpc.Dial(s.deps.Listener.Addr().String())
	must(t, err)
	if _, err := rpc.Connect(t.Context(), conn, rpc.Hello{Person: rpc.Person{Name: "../x", Role: rpc.Owner}}); err == nil {
		t.Error("a path was taken for a name")
	}
}

func TestPeopleKeepTheirOwnLayoutAndPlace(t *testing.T) {
	paths := store.Under(t.TempDir())
	s := serve(t, paths, noHolder)
	shop, err := api.AddProject.Call(t.Context(), connect(t, s, rpc.Hello{}), api.NewProject{Dir: t.TempDir()})
	must(t, err)
	client := connect(t, s, rpc.Hello{Person: viewer, Dir: t.TempDir()})
	_, err = api.Attach.Call(t.Context(), client, api.Attachment{})
	must(t, err)
	must(t, api.Arrange.Send(client, api.Arrangement{Scope: shop.ID, Layout: json.RawMessage("{}")}))
	_, err = api.MarkRead.Call(t.Context(), client, "")
	must(t, err)

	detach(s, client)

	next := serve(t, paths, noHolder)
	for _, p := range []rpc.Person{viewer, reviewer, {}} {
		client := connect(t, next, rpc.Hello{Person: p, Project: shop.ID})
		attached, err := api.Attach.Call(t.Context(), client, api.Attachment{})
		must(t, err)
		log, err := api.ListActivity.Call(t.Context(), client, api.ActivityQuery{})
		must(t, err)
		own := p == viewer
		if (len(attached.Arrangements) == 1) != own || log.LeftOff.IsZero() == own || len(attached.World.Projects) != 1 {
			t.Errorf("%+v has %+v, and left off at %v", p, attached, log.LeftOff)
		}
		detach(next, client)
	}
}

// detach returns once the server has seen its only terminal go.
func detach(s *Server, client *rpc.Client) {
	client.Close()
	for len(s.terminals.all()) > 0 {
		runtime.Gosched()
	}
}
