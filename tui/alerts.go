package tui

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/rpc"
	"conduit/internal/timeutil"
	"conduit/tui/client"
)

const (
	// A notice waits for alertGather, for the rest of its burst, and for alertGap after
	// the last one.
	alertGather = 300 * time.Millisecond
	alertGap    = 5 * time.Second
	// Bells with less than bellRest between them are one bell.
	bellRest = 2 * time.Second
	// attentionSpan is how long a key shows that the person is here, at a terminal that
	// has not said whether it has the focus.
	attentionSpan = 10 * time.Second
	// presenceGap is the least time between two reports of keys to the servers.
	presenceGap = time.Second
)

type terminalFocus int

const (
	focusUnknown terminalFocus = iota
	focusHeld
	focusLost
)

// alerts calls a person who is elsewhere to what waits.
type alerts struct {
	focus terminalFocus
	// acted is when the person last pressed a key or came back to this terminal.
	acted, reported time.Time
	// actedOn is the agent that was in front at the last key.
	actedOn string

	vigil attention.Vigil
	// known has what the person has seen or been told of, and arrived the rest, by key.
	known   map[string]attention.Waiting
	arrived map[string]time.Time

	noticed, rang, bellAsked time.Time
	due                      alarm
}

// see is shown every message before the model handles it.
func (a *alerts) see(m *model, msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		a.act(m)
	case tea.FocusMsg:
		a.focus = focusHeld
		a.acted = time.Now()
	case tea.BlurMsg:
		a.focus = focusLost
	case tea.TerminalVersionMsg:
		m.console.Name = msg.Name
	}
}

func (a *alerts) act(m *model) {
	a.acted = time.Now()
	a.actedOn = m.looking()
	if a.focus == focusLost {
		a.focus = focusUnknown // a report went missing, or the wheel turned over another window
	}
	if a.acted.Sub(a.reported) < presenceGap {
		return
	}
	a.reported = a.acted
	if !m.options.ReadOnly {
		for conn := range m.machines.Conns() {
			client.Notify(conn, api.Present, rpc.None{})
		}
	}
	if m.console.HasTitle() {
		a.due.set(a.acted.Add(alertGather), m.send, woken{}) // news may have been seen now
	}
}

// alert is called after every change.
func (m *model) alert() {
	a := &m.alerts
	waiting := a.vigil.Waiting(m.World(), func(agent string) (bool, time.Time) {
		if agent != m.looking() && agent != a.actedOn {
			return false, time.Time{}
		}
		return agent == m.looking(), a.acted
	})
	if m.options.Config.Notify.Title {
		m.console.SetTitle(waitingTitle(waiting))
	}
	a.forget(m.World(), waiting)
	news, due := a.sift(waiting, func(w attention.Waiting) bool { return m.panel == nil && w.AgentID == m.looking() })
	if len(news) > 0 && !time.Now().Before(due) {
		m.announce(news)
		due = time.Time{}
	}
	a.due.set(due, m.send, woken{})
}

// forget lets an agent be news again once it has been seen not to wait. What is
// merely out of sight, behind a lost link, stays known; and so does a gate, whose key
// never comes again.
func (a *alerts) forget(world api.World, waiting []attention.Waiting) {
	if a.known == nil {
		// A person who attaches sees for themselves.
		a.known = map[string]attention.Waiting{}
		a.acted = time.Now()
		a.know(waiting...)
	}
	maps.DeleteFunc(a.known, func(key string, w attention.Waiting) bool {
		return w.Gate == "" && attention.Over(key, world, waiting) &&
			slices.ContainsFunc(world.Agents, func(agent api.Agent) bool { return agent.ID == w.AgentID })
	})
}

func (a *alerts) know(waiting ...attention.Waiting) {
	for _, w := range waiting {
		a.known[w.Key] = attention.Waiting{AgentID: w.AgentID, Gate: w.Gate}
	}
}

// sift returns what the person does not know of, and when to tell them.
func (a *alerts) sift(waiting []attention.Waiting, inFront func(attention.Waiting) bool) (news []attention.Waiting, due time.Time) {
	arrived := map[string]time.Time{}
	for _, w := range waiting {
		if _, known := a.known[w.Key]; known {
			continue
		}
		since, pending := a.arrived[w.Key]
		if !pending {
			since = time.Now()
		}
		at := timeutil.Later(since.Add(alertGather), a.noticed.Add(alertGap))
		if inFront(w) && a.focus != focusLost {
			if a.focus == focusHeld || a.acted.After(since) {
				a.know(w)
				continue
			}
			at = timeutil.Later(at, a.acted.Add(attentionSpan))
		}
		due = timeutil.Earliest(due, at)
		arrived[w.Key] = since
		news = append(news, w)
	}
	a.arrived = arrived
	return news, due
}

func (m *model) announce(news []attention.Waiting) {
	m.alerts.know(news...)
	m.alerts.noticed = time.Now()
	m.ringUnlessSince(m.alerts.rang)
	desktop := m.console.Desktop(m.options.Config.Notify.Desktop)
	text := attention.Summary(news)
	// If the terminal has gone, there is nobody to tell of that either.
	go func() { _ = desktop.Show(context.Background(), text) }()
}

// ring passes on a pane's own bell, once for as long as the pane keeps ringing.
func (m *model) ring() {
	m.ringUnlessSince(timeutil.Later(m.alerts.rang, m.alerts.bellAsked))
	m.alerts.bellAsked = time.Now()
}

func (m *model) ringUnlessSince(last time.Time) {
	if m.options.Config.Notify.Bell && time.Since(last) >= bellRest {
		m.alerts.rang = time.Now()
		m.console.Ring()
	}
}

// waitingTitle is "" if nothing waits. The count comes first, as tabs are narrow.
func waitingTitle(waiting []attention.Waiting) string {
	if len(waiting) == 0 {
		return ""
	}
	const mostNamed = 3
	var names []string
	for _, w := range waiting {
		if w.Agent != "" && len(names) < mostNamed && !slices.Contains(names, w.Agent) {
			names = append(names, w.Agent)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("(%d) Conduit: %s", len(waiting), strings.Join(names, ", ")), ": ")
}
