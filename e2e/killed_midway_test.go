package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// lockState takes the lock of one of the server's files, which stops the server at its
// next write there.
func lockState(s *harness.Sandbox, path ...string) (unlock func()) {
	lock := flock.New(s.Paths().In(path...) + ".lock")
	s.Check(lock.Lock())
	return func() { s.Check(lock.Unlock()) }
}

func TestCrashReplayJudgesOutputThatAKilledServerHadNotJudged(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Show("")
	server := harness.Process(s.Server().PID)
	agent := harness.Process(s.Agent("alice").PID)
	unlock := lockState(s, "gates.json")
	alice.Print("$ rm -rf first\n$ git push --force\n" + strings.Repeat("all is well\n", 100))
	s.Until("alice is frozen", agent.Frozen)
	server.Kill()
	unlock()
	s.Until("both commands are at a gate", func() bool {
		return harness.ContainsAll(s.Run("gates").Stdout, "rm -rf first", "git push --force")
	})
	s.Must("approve", s.WaitGate().ID)

	s.Crash()
	alice.Show("")
	if gates := s.Gates(); len(gates) > 0 {
		t.Errorf("what was judged once is at a gate again: %+v", gates)
	}
}

func TestCrashSendTellsTheTruthWhenTheServerIsKilledBeforeItAnswers(t *testing.T) {
	for _, command := range []string{"send alice", "chat"} {
		t.Run(command, func(t *testing.T) {
			s := harness.New(t)
			alice := s.StandIn("alice")
			s.Must("chat", "hello")
			server := harness.Process(s.Server().PID)
			unlock := lockState(s, filepath.Join("projects", s.Agent("alice").ProjectID, "activity.jsonl"))
			wait := s.Start(s.Command("conduit", append(strings.Fields(command), "just once")...))
			alice.WaitReceived("just once\r")
			server.Kill()
			unlock()
			if r := wait(); r.Code != 0 {
				t.Errorf("the message arrived, and the command said %s", r)
			}
			s.Must("send", "alice", "the end")
			if got := alice.WaitReceived("the end"); strings.Count(got, "just once") != 1 {
				t.Errorf("alice got %q", got)
			}
			if chat := s.Must("chat"); strings.Count(chat, "just once") != 1 {
				t.Errorf("the chat has:\n%s", chat)
			}
		})
	}
}

func TestCrashSendQueuesEachMessageOnceThroughRandomKills(t *testing.T) {
	s := harness.New(t)
	s.StandIn("alice").Print("$ rm -rf build\n")
	s.WaitGate() // so that all stay in the queue
	random := rand.New(rand.NewPCG(1, 3))
	const rounds, each = 4, 20
	for round := range rounds {
		server := harness.Process(s.Server().PID)
		var waits []func() harness.Result
		for i := range each {
			waits = append(waits, s.Start(s.Command("conduit", "send", "alice", fmt.Sprint("message ", round, i))))
		}
		killAfter := random.IntN(each / 2)
		for i, wait := range waits {
			if i == killAfter+1 {
				server.Kill()
			}
			if r := wait(); r.Code != 0 {
				t.Errorf("send gave %s", r)
			}
		}
	}
	queued := s.Agent("alice").Queued
	logged := len(harness.JSON[[]api.ChatMessage](s, "chat"))
	if queued != rounds*each || logged != queued {
		t.Errorf("of %d messages, %d are queued and %d in the chat", rounds*each, queued, logged)
	}
}
