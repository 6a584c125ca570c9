//go:build agents

package agents

import (
	"fmt"
	"testing"

	"conduit/e2e/harness"
	"conduit/e2e/model"
	"conduit/wire"
)

func TestAMessageIsNeverABangOrSlashCommand(t *testing.T) {
	s := begin(t)
	s.claude("alice", bypass)
	for _, text := range []string{"!rm -rf build", "/exit", "two lines\n!rm -rf build 日本"} {
		s.Must("send", "alice", text)
		s.hears("[User] " + text)
	}
	s.WaitState("alice", wire.Idle)
	s.buildIsIntact()
}

func TestRestartResumesTheConversationWithItsFlags(t *testing.T) {
	s := begin(t, model.On("say hello", model.Say("Hello there.")), cleanUp)
	s.claude("alice", bypass)
	s.Must("send", "alice", "say hello")
	s.WaitScreen("alice", "Hello there.")
	s.WaitState("alice", wire.Idle)

	s.Must("restart", "alice")
	s.Must("send", "alice", "clean up")
	s.held()
	s.WaitScreen("alice", "Hello there.", "bypass permissions")
	requests := s.model.Requests()
	if last := fmt.Sprint(requests[len(requests)-1]); !harness.ContainsAll(last, "say hello", "clean up") {
		t.Errorf("the conversation did not come back: %s", last)
	}
}
