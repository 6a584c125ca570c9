package e2e

import (
	"testing"

	"conduit/e2e/harness"
)

func TestDetachLeavesAgentsRunningWhenTheFirstTerminalCloses(t *testing.T) {
	for name, leave := range map[string]func(*testing.T, *harness.Terminal){
		"closed": func(_ *testing.T, term *harness.Terminal) { term.Close() },
		"detached": func(t *testing.T, term *harness.Terminal) {
			term.Keys("C-b", "d")
			if code := term.WaitExit(); code != 0 {
				t.Errorf("detaching exited with %d", code)
			}
			if modes := term.Format("#{alternate_on} #{mouse_any_flag} #{cursor_flag}"); modes != "0 0 1" {
				t.Errorf("alternate screen, mouse and cursor were left as %s", modes)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			first := s.Attach(120, 30)
			first.WaitFor("shop")
			server := s.Server()
			alice := s.StandIn("alice")
			alice.Print("before leaving\n")
			first.WaitFor("before leaving")

			leave(t, first)
			alice.Show("while away\n")

			second := s.Attach(120, 30)
			second.WaitFor("before leaving", "while away")
			second.Type("back")
			if got := alice.WaitReceived("back"); got != "back" {
				t.Errorf("alice received %q", got)
			}
			if now := s.Server(); now.PID != server.PID {
				t.Errorf("the server was %+v and is %+v", server, now)
			}
		})
	}
}
