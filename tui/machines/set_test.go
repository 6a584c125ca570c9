package machines

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/draw"
)

// attach connects to a fake server with the given instance ID and world.
func attach(t *testing.T, instance string, world api.World) *client.Conn {
	t.Helper()
	mux := rpc.NewMux[rpc.None]()
	rpc.Handle(mux, api.Attach, func(rpc.None, context.Context, api.Attachment) (api.Attached, error) {
		return api.Attached{World: world}, nil
	})
	near, far := net.Pipe()
	go func() {
		_ = mux.Serve(t.Context(), rpc.NewConn(far), func(context.Context, rpc.Hello) (rpc.None, rpc.Welcome, error) {
			return rpc.None{}, rpc.Welcome{Instance: instance}, nil
		})
	}()
	dial := func(ctx context.Context) (*rpc.Client, error) { return rpc.Connect(ctx, near, rpc.Hello{}) }
	conn, err := client.NewReconnector("", dial).Attach(t.Context(), api.Attachment{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// worldOf has one agent, the project "p", and the gate "1" that opened at the given second.
func worldOf(agent string, opened int64) api.World {
	return api.World{
		Projects: []api.Project{{ID: "p", Name: "shop"}},
		Agents:   []api.Agent{{ID: agent, ProjectID: "p", State: api.Gated}},
		Gates:    []api.Gate{{ID: "1", AgentID: agent, Opened: time.Unix(opened, 0)}},
	}
}

// homeAndBox has alice at home, and bob with an older gate on the machine "box".
func homeAndBox(t *testing.T) (s *Set, box *client.Reconnector) {
	t.Helper()
	box = client.NewReconnector("box", nil)
	s = New("", client.NewReconnector("", nil), attach(t, "home", worldOf("alice", 2)), box)
	if change := s.Apply(client.Up{Reconnector: box, Conn: attach(t, "box", worldOf("bob", 1))}); change.Kind != FirstConnected {
		t.Fatalf("connecting gave %+v", change)
	}
	return s, box
}

func gateIDs(s *Set) (ids []string) {
	for _, g := range s.World().Gates {
		ids = append(ids, g.ID)
	}
	return ids
}

func TestMergePrefixesIDsAndSortsGatesByAge(t *testing.T) {
	s, _ := homeAndBox(t)
	if got := gateIDs(s); !slices.Equal(got, []string{"box:1", "1"}) {
		t.Errorf("the gates are %q", got)
	}
	if w := s.World(); w.Projects[1].Name != "box:shop" || w.Agents[1].ProjectID != "box:p" || w.Agents[0].ProjectID != "p" {
		t.Errorf("the world is %+v", w)
	}
}

func TestMergeKeepsALostMachinesAgentsButNotItsGates(t *testing.T) {
	s, box := homeAndBox(t)
	s.Apply(client.Down{Reconnector: box})
	if got := gateIDs(s); !slices.Equal(got, []string{"1"}) {
		t.Errorf("the gates are %q", got)
	}
	if agents := s.World().Agents; agents[0].State != api.Gated || agents[1].State != draw.Lost {
		t.Errorf("the agents are %+v", agents)
	}
	if got := s.Unreachable(); got != "box lost" {
		t.Errorf("Unreachable is %q", got)
	}
}

func TestLocate(t *testing.T) {
	s, _ := homeAndBox(t)
	for id, want := range map[string][2]string{"box:1": {"box", "1"}, "bob": {"box", "bob"}, "1": {"", "1"}, "other:1": {"", "other:1"}} {
		if m, own := s.Locate(id); [2]string{m.Name(), own} != want {
			t.Errorf("%s is %q on %q, want %q", id, own, m.Name(), want)
		}
	}
}

func TestApplyReportsAFailureOnceAndThenTheRecovery(t *testing.T) {
	s, box := homeAndBox(t)
	for i, step := range []struct {
		event  client.Event
		kind   ChangeKind
		notice string
	}{
		{client.Down{Reconnector: box}, Disconnected, ""},
		{client.Down{Reconnector: box, Cause: errors.New("no route")}, Disconnected, "no route"},
		{client.Down{Reconnector: box, Cause: errors.New("timed out")}, Disconnected, ""},
		{client.Up{Reconnector: box, Conn: attach(t, "box", api.World{})}, Reconnected, "box is connected."},
	} {
		if got := s.Apply(step.event); got.Kind != step.kind || got.Notice != step.notice {
			t.Errorf("step %d gave %+v", i, got)
		}
	}
}

func TestApplyRemovesAMachineThatIsHomeAgain(t *testing.T) {
	s, box := homeAndBox(t)
	if got := s.Apply(client.Up{Reconnector: box, Conn: attach(t, "home", api.World{})}); got.Kind != Removed || got.Notice != "" || len(s.All()) != 1 {
		t.Errorf("got %+v, and %d machines", got, len(s.All()))
	}
	if got := s.Apply(client.Down{Reconnector: box}); got.Kind != Ignored {
		t.Errorf("a late event gave %+v", got)
	}
}
