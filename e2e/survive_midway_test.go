package e2e

import (
	"encoding/json"
	"fmt"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/store"
	"conduit/store/config"
)

// crashLeaving kills the server, and gives the next one the state that leave makes.
func crashLeaving(s *harness.Sandbox, leave func()) {
	server := harness.Process(s.Server().PID)
	defer server.Kill()
	server.Signal(syscall.SIGSTOP)
	s.Until("the server is stopped", server.Frozen)
	leave()
	server.Kill()
	s.Until("the server is dead", func() bool { return !server.Alive() })
}

// storeField sets a field of a stored document's data, to JSON.
func storeField(s *harness.Sandbox, path, field, value string) {
	var doc struct {
		Version int                        `json:"version"`
		Data    map[string]json.RawMessage `json:"data"`
	}
	s.Check(json.Unmarshal([]byte(s.Read(path)), &doc))
	doc.Data[field] = json.RawMessage(value)
	text, err := json.Marshal(doc)
	s.Check(err)
	s.Write(path, string(text))
}

func TestCrashKillAtAnyStepOfADeliveryDeliversOnce(t *testing.T) {
	const text = "[User] hello there"
	for step, test := range map[string]struct{ stored, typed string }{
		"before the paste": {`"typing":true`, ""},
		"after the paste":  {`"typing":true`, text},
		"between the two":  {`"pasted":true`, text},
		"before the Enter": {`"pasted":true,"typing":true`, text},
		"after the Enter":  {`"pasted":true,"typing":true`, text + "\r"},
	} {
		t.Run(step, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			s.Exec("alice", "exec cat >inbox")
			alice := s.Agent("alice")
			if test.typed != "" {
				s.Must("keys", "--literal", "alice", test.typed)
			}
			crashLeaving(s, func() {
				record := s.Paths().In("agents", alice.ID+".json")
				storeField(s, record, "run", fmt.Sprintf(`{"pid":%d}`, alice.PID))
				storeField(s, record, "inbox", `[{"id":"1","from":"User","text":"hello there",`+test.stored+`},{"id":"2","from":"User","text":"bye"}]`)
			})
			s.Until("both have come, once", func() bool { return s.Read("inbox") == text+"\n[User] bye\n" })
		})
	}
}

func TestCrashKillBetweenAnAnswersKeysStillAnswersOnce(t *testing.T) {
	s := harness.New(t)
	gate := asking(s, "bob", "Overwrite the config? [y/N] ")
	server := harness.Process(s.Server().PID)
	s.Must("approve", gate.ID) // which returns after the y, a moment before the Enter
	server.Kill()
	s.Until("the server is dead", func() bool { return !server.Alive() })
	s.Must("send", "bob", "next")
	s.Until("bob has his answer", func() bool { return s.Read("bob.answer") == "y\n[User] next\n" })
}

func TestCrashApprovedProposalIsCarriedOutOnceByTheNextServer(t *testing.T) {
	for step, want := range map[string]string{
		"before its message is queued": "[Supervisor] " + advice + "\r[User] next\r",
		"after it is delivered":        "[User] next\r",
	} {
		t.Run(step, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			alice, _, gate := proposedTo(t, s, config.Anthropic)
			crashLeaving(s, func() {
				s.Check(store.Log[api.AuditEntry](s.Paths().In("audit.jsonl")).Append(api.AuditEntry{ID: gate.ID, Outcome: api.Approved}))
				if step == "after it is delivered" {
					storeField(s, s.Paths().In("agents", gate.AgentID+".json"), "served", fmt.Sprintf("[%q]", gate.ID))
				}
			})
			s.Must("send", "alice", "next")
			if got := alice.WaitReceived("next\r"); got != want {
				t.Errorf("alice received %q, want %q", got, want)
			}
		})
	}
}

func TestCrashFrozenAgentWhoseGateIsLostStaysFrozen(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	s.NeedsLinux()
	alice.Print("git push --force\n" + numbered("and more ", 0, 60))
	lost := s.WaitGate()
	s.WaitScreen("alice", "and more 59")
	crashLeaving(s, func() { s.Write(s.Paths().In("gates.json"), "{") })
	if gate := s.WaitGate(); gate.ID == lost.ID || !harness.Process(s.Agent("alice").PID).Frozen() {
		t.Errorf("alice runs, or %+v has the lost gate's ID", gate)
	}
}

func TestCrashAgentThatAKilledServerNeverStartedIsNotListed(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	s.Must("ls")
	crashLeaving(s, func() {
		s.Write(s.Paths().In("agents", "a1.json"), fmt.Sprintf(`{"version":1,"data":{"id":"a1","name":"alice","kind":"exec","dir":%q}}`, s.Project))
	})
	s.StandIn("alice")
}
