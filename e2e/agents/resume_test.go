//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
)

func TestResumeKeepsTheConversationAndItsFlags(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		s := newTestEnv(t, sayHello,
			fakemodel.On("first note", fakemodel.Shell("touch first"), fakemodel.Say("Noted once.")),
			fakemodel.On("second note", fakemodel.Shell("touch second"), fakemodel.Say("Noted twice.")),
			c.cleanUp())
		args := c.setUp(s, promptsOff)
		s.start(c.kind, "alice", args...)
		s.runGreetingTurn()

		resume := func(note, reply string, earlier ...string) {
			s.Must("restart", "alice")
			s.waitGuarded("alice")
			if command := harness.Process(s.Agent("alice").PID).Command(); !harness.ContainsAll(command, args...) {
				t.Errorf("%q is not all in %s", args, command)
			}
			s.Must("send", "alice", note+" note")
			s.WaitScreen("alice", reply)
			s.waitGuarded("alice")
			whole := func(r fakemodel.Request) bool {
				return harness.ContainsAll(fmt.Sprint(r), append(earlier, note+" note")...)
			}
			if !s.Exists(note) || !slices.ContainsFunc(s.model.Requests(), whole) {
				t.Fatalf("the %s note was not made in the conversation that has %q", note, earlier)
			}
		}
		resume("first", "Noted once.", "Hello there.")
		if c.kind == qwen.kind { // it writes its record some time after it shows the reply
			s.Until("the reply is on disk", func() bool {
				return strings.Contains(s.sh("cat "+s.Home+"/.qwen/projects/*/chats/*.jsonl"), "Noted once.")
			})
		}
		s.Must("kill-server")
		resume("second", "Noted twice.", "Hello there.", "Noted once.")

		s.Must("send", "alice", "clean up")
		s.waitHeld(c.removal(promptsOff))
	})
}
