package e2e

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/ptyhost"
)

// nextServer returns the holder's server as soon as it exists, ready or not.
func nextServer(s *harness.Sandbox, holder int, last harness.Process) (server harness.Process) {
	s.Until("the holder has started a server", func() bool {
		for _, pid := range ptyhost.Tree(holder).PIDs() {
			server = harness.Process(pid)
			if server != last && strings.HasSuffix(server.Command(), "conduit "+ptyhost.ServerCommand) {
				return true
			}
		}
		return false
	})
	return server
}

func TestCrashTwentyKillsOfABusyServerLoseNothing(t *testing.T) {
	s := harness.New(t)
	scene := newBusyScene(t, s)
	holder := s.Server().HolderPID
	moments := rand.New(rand.NewPCG(9, 20))
	var server harness.Process
	for kill := range 20 {
		life := 1500 * time.Millisecond
		if kill%3 == 1 {
			life = 20 * time.Millisecond // it is still starting
		}
		server = nextServer(s, holder, server)
		time.Sleep(time.Duration(moments.Int64N(int64(life))))
		server.Kill()
	}
	scene.wantWhole()
}

func TestCrashRestartOntoANewBinaryLosesNothing(t *testing.T) {
	s := harness.New(t)
	installed := s.Root + "/opt/conduit"
	next := s.Root + "/opt/next"
	s.Check(os.Mkdir(s.Root+"/opt", 0o700))
	s.Finish(s.Command("cp", "-L", s.Command("conduit").Path, installed))
	if out, err := exec.Command("go", "build", "-o", next, "-ldflags", "-s -X conduit/cli.version=v99.0.0", "conduit").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.Finish(s.Command(installed, "ls"))
	scene := newBusyScene(t, s)
	before := s.Server()

	s.Check(os.Rename(next, installed))
	s.Must("server", "restart")

	if after := s.Server(); !strings.Contains(after.Version, "v99.0.0") || after.HolderPID != before.HolderPID {
		t.Errorf("the server was %+v and is %+v", before, after)
	}
	scene.wantWhole()
	s.StandIn("dave").Show("started by the old holder")
}
