//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

var (
	soakTime = flag.Duration("soak", 2*time.Minute, "how long the soak goes on")
	soakSeed = flag.Uint64("seed", 1, "the seed of the soak's choices")
)

const (
	soakPanes = 30
	// The first rounds fill every history and cache, and are not judged.
	warmUpRounds = 10
	// However slow the machine, there are this many rounds to compare.
	fewestRounds = 6
)

// soak is a server under load. Each round leaves it as it found it, with the same
// panes, a terminal that stays, and a client that never reads.
type soak struct {
	*harness.Sandbox
	t       *testing.T
	random  *rand.Rand
	round   int
	control *rpc.Client
	panes   []*harness.StandIn
	desktop *harness.TTY
}

func TestSoak(t *testing.T) {
	// The gauges are judged outside the test, whose failure would print thirty screens.
	var gauges []*gauge
	if t.Run("rounds", func(t *testing.T) { gauges = soakRounds(t) }) {
		for _, g := range gauges {
			g.judge(t)
		}
	}
}

func soakRounds(t *testing.T) []*gauge {
	t.Helper()
	s := &soak{Sandbox: harness.Alone(t), t: t, random: rand.New(rand.NewPCG(*soakSeed, 0))}
	s.NeedsLinux()
	end := time.Now().Add(*soakTime)
	for i := range soakPanes {
		s.panes = append(s.panes, s.StandIn(fmt.Sprint("pane", i)))
	}
	s.control = s.dial()
	s.desktop = s.TTY(200, 50)
	s.desktop.WaitFor("pane0")
	s.stall()

	gauges := s.gauges()
	fmt.Fprintf(t.Output(), "seed %d\n%s\n", *soakSeed, heading(gauges))
	for ; s.round < warmUpRounds+fewestRounds || time.Now().Before(end); s.round++ {
		s.load()
		s.settle()
		fmt.Fprintln(t.Output(), s.measure(gauges))
	}
	if server := s.Server(); server.PID != s.control.Server.PID || !s.desktop.Client.Alive() {
		t.Error("the server or the terminal did not last")
	}
	return gauges
}

// load is one round. The floods run while all else is done.
func (s *soak) load() {
	stalled := s.stall()
	defer stalled.Close()
	flooded := s.floods()
	visitor := s.TTY(s.size().Cols, 40, "attach", s.pick().Name)
	defer visitor.Close()
	visitor.WaitFor("pane")

	for _, i := range s.random.Perm(len(chores)) {
		chores[i](s)
		size := s.size()
		visitor.Resize(size.Cols, size.Rows)
		s.glance()
	}
	if s.random.IntN(2) == 0 {
		visitor.Type("\x02d")
		s.Until("the visitor has detached", func() bool { return !visitor.Client.Alive() })
	}
	for _, pane := range flooded {
		s.shows(pane.Name, s.floodEndMarker())
	}
}

func (s *soak) pick() *harness.StandIn { return s.panes[s.random.IntN(len(s.panes))] }

func (s *soak) size() api.Size {
	return api.Size{Cols: 70 + s.random.IntN(150), Rows: 20 + s.random.IntN(40)}
}

// call is for what is done too often to start a conduit for.
func call[P, R any](s *soak, client *rpc.Client, method rpc.Method[P, R], params P) R {
	s.t.Helper()
	result, err := method.Call(s.t.Context(), client, params)
	s.Check(err)
	return result
}

func (s *soak) dial() *rpc.Client {
	conn, err := rpc.Dial(s.Paths().Socket())
	s.Check(err)
	client, err := rpc.Connect(s.t.Context(), conn, rpc.Hello{Dir: s.Project})
	s.Check(err)
	s.t.Cleanup(func() { client.Close() })
	return client
}
