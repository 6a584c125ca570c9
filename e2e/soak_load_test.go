//go:build soak

package e2e

import (
	"fmt"
	"slices"
	"strings"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

// flood repaints the alternate screen, and then prints more than a history holds.
// No title, link, colour or line is like an earlier one, so whatever keeps them grows.
const flood = `awk -v r=%d 'BEGIN {
	printf "\033[?1049h"
	for (f = 0; f < 40; f++) {
		printf "\033[?2026h\033[2J\033]2;title %%d %%d\007", r, f
		for (y = 1; y < 20; y++)
			printf "\033[%%d;3H\033[38;2;%%d;%%d;%%dm\033]8;;file:///%%d/%%d/%%d\007日本語 🇯🇵\033]8;;\007", y, r %% 256, f, y, r, f, y
		printf "\033[?2026l"
	}
	printf "\033[m\033[?1049l"
	for (i = 0; i < 12000; i++)
		printf "\033[3%%dmround %%06d\033[m line %%06d of a long and coloured log\n", i %% 8, r, i
}'; echo %s`

func (s *soak) floodEndMarker() string { return fmt.Sprintf("flood %d is over.", s.round) }

// floods starts some, and does not wait. The first pane gets one in every round.
func (s *soak) floods() []*harness.StandIn {
	flooded := s.panes
	if s.round > 0 {
		flooded = []*harness.StandIn{s.panes[0], s.pick(), s.pick(), s.pick(), s.pick()}
	}
	for i, pane := range flooded {
		if slices.Index(flooded, pane) == i {
			s.flood(pane)
		}
	}
	return flooded
}

func (s *soak) flood(pane *harness.StandIn) { pane.Do(fmt.Sprintf(flood, s.round, s.floodEndMarker())) }

func (s *soak) shows(name, text string) {
	s.Until(fmt.Sprintf("%s shows %q", name, text), func() bool {
		return strings.Contains(strings.Join(call(s, s.control, api.Capture, api.Excerpt{Agent: name}), ""), text)
	})
}

// view attaches a client that shows every pane at one size. It returns when the first
// frame has come, and then the client reads on only if and when onward returns.
func (s *soak) view(size api.Size, onward func()) *rpc.Client {
	client := s.dial()
	painted := make(chan struct{}, 1)
	api.Painted.Listen(client, func(api.Frame) {
		select {
		case painted <- struct{}{}:
		default:
		}
		onward()
	})
	var view api.View
	for _, a := range call(s, client, api.Attach, api.Attachment{}).World.Agents {
		view.Panes = append(view.Panes, api.Viewport{Agent: a.ID, Size: size})
	}
	s.Check(api.Show.Send(client, view))
	s.Until("a frame has come", func() bool { return len(painted) > 0 })
	return client
}

func (s *soak) stall() *rpc.Client {
	return s.view(api.Size{Cols: 100, Rows: 30}, func() { <-s.t.Context().Done() })
}

// glance resizes every pane, reads a history, and leaves with a call unanswered.
func (s *soak) glance() {
	client := s.view(s.size(), func() {})
	defer client.Close()
	never := api.Wait{Agent: s.pick().Name, States: []api.State{api.Exited}}
	go api.WaitAgent.Call(s.t.Context(), client, never) //nolint:errcheck // closing the client ends it
	call(s, client, api.Scrollback, s.pick().Name)
}

// chores are done once a round, in any order.
var chores = []func(*soak){(*soak).shortLivedAgent, (*soak).screenGate, (*soak).hookGates, (*soak).messages, (*soak).browse}

func (s *soak) name(stem string) string { return fmt.Sprint(stem, s.round) }

func (s *soak) decide() {
	s.Must([]string{"approve", "reject"}[s.random.IntN(2)], s.WaitGate().ID)
}

func (s *soak) remove(name string) {
	s.Must("stop", name)
	s.Must("rm", name)
}

// shortLivedAgent starts an agent, restarts it, shows it in the terminal, and removes it
// with a full history.
func (s *soak) shortLivedAgent() {
	agent := s.StandIn(s.name("guest"))
	s.Must("restart", agent.Name)
	s.flood(agent)
	s.desktop.Type("\x02k" + agent.Name)
	s.desktop.WaitFor(agent.Name)
	s.desktop.Type("\r")
	s.desktop.WaitFor(s.floodEndMarker())
	s.shows(agent.Name, s.floodEndMarker())
	s.glance()
	s.remove(agent.Name)
}

func (s *soak) screenGate() {
	name := s.name("risky")
	s.Exec(name, fmt.Sprintf("echo git push --force origin topic%d; exec cat", s.round))
	s.decide()
	s.remove(name)
}

// hookGates passes a call, decides one, and withdraws one.
func (s *soak) hookGates() {
	name := s.name("hooked")
	agent := s.Hooked(name)
	agent.Ask(s.name("ls dir"))()
	held := agent.Ask(s.name("git push --force origin topic"))
	s.decide()
	held()
	agent.Ask(s.name("git reset --hard tag"))
	s.WaitGate()
	s.remove(name)
	s.WaitGates(0)
}

func (s *soak) messages() {
	pane := s.pick()
	text := s.name("message ") + "."
	s.Must("send", pane.Name, text)
	s.Must("chat", "@"+pane.Name+" chat "+text)
	pane.WaitReceived("] "+text, "chat "+text)
}

// browse resizes the terminal, switches its pane, and opens the history.
func (s *soak) browse() {
	size := s.size()
	s.desktop.Resize(size.Cols, size.Rows)
	s.desktop.Type("\x02n\x02[")
	s.desktop.WaitFor("scrollback")
	s.desktop.Type("q")
	s.desktop.Resize(200, 50)
}
