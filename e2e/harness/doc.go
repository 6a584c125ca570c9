// Package harness drives the real conduit binary as a person would.
//
// Each test gets a [Sandbox]: a throwaway HOME, CONDUIT_HOME and git project,
// and an environment that holds nothing of the caller's, so no key and no
// installed agent is within reach. When the test ends the server is killed, and
// a process left behind or a data race in the binary fails it. A failed test
// prints every screen and the server's log.
//
//	func TestDetach(t *testing.T) {
//		s := harness.New(t)
//		agent := s.StandIn("alice")
//		term := s.Attach(120, 40)
//		term.Type("hi")
//		agent.WaitReceived("hi")
//		term.Keys("C-b", "d")
//		term.WaitExit()
//	}
//
// Tests run in parallel. They wait for conditions and never sleep; -patience
// sets how long a wait lasts before it fails.
//
// # Pictures
//
// With -shots DIR, [Terminal.Shoot] saves a screen with its colours, and the shot
// command draws it. That needs rsvg-convert (Debian: librsvg2-bin).
//
//	go test ./e2e -run Layouts -shots /tmp/shots
//	go run ./tools/screenshot /tmp/shots/*.ansi
//
// It draws any tmux pane too:
//
//	tmux capture-pane -peN > screen.ansi && go run ./tools/screenshot screen.ansi
package harness
