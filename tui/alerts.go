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
	"conduit/internal/textfmt"
	"conduit/internal/timeutil"
	"conduit/tui/client"
)

const (
	// A desktop notice waits alertDelay, so that a burst becomes one notice, and at least
	// alertGap after the previous one.
	alertDelay = 300 * time.Millisecond
	alertGap   = 5 * time.Second
	// Bells with less than bellGap between them are one bell.
	bellGap = 2 * time.Second
	// attentionSpan is how long the person counts as present after a key, if the terminal
	// does not report its focus.
	attentionSpan = 10 * time.Second
	// presenceGap is the least time between two reports of keys to the servers.
	presenceGap = time.Second
	// longestPaneNotice is how much of a pane's own notice is shown.
	longestPaneNotice = 160
)

type terminalFocus int

const (
	focusUnknown terminalFocus = iota
	focusHeld
	focusLost
)

// alerts rings the bell and sends desktop notices when something waits and the person is
// not looking.
type alerts struct {
	focus terminalFocus
	// lastInput is when the person last pressed a key or came back to this terminal.
	lastInput, lastPresenceReport time.Time
	// lastInputAgent is the agent that was in front at the last key.
	lastInputAgent string

	tracker attention.Tracker
	// known holds, by key, what the person has seen or been told of. arrived holds when each
	// other item began to wait.
	known   map[string]attention.Waiting
	arrived map[string]time.Time

	lastAnnounced, lastBell, lastPaneBell, lastPaneNotice time.Time
	due                                                   alarm
}

// observe tracks input and focus. It gets every message before the model handles it.
func (a *alerts) observe(m *model, msg tea.Msg) {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		a.recordActivity(m)
	case tea.FocusMsg:
		a.focus = focusHeld
		a.lastInput = time.Now()
	case tea.BlurMsg:
		a.focus = focusLost
	}
}

func (a *alerts) recordActivity(m *model) {
	a.lastInput = time.Now()
	a.lastInputAgent = m.focusedAgent()
	if a.focus == focusLost {
		a.focus = focusUnknown // a report went missing, or the wheel turned over another window
	}
	if a.lastInput.Sub(a.lastPresenceReport) < presenceGap {
		return
	}
	a.lastPresenceReport = a.lastInput
	if !m.options.ReadOnly {
		for conn := range m.machines.Conns() {
			if conn.Attached.Person.Has(rpc.Owner) {
				client.Notify(conn, api.Present, rpc.None{})
			}
		}
	}
	if m.console.HasTitle() {
		a.due.set(a.lastInput.Add(alertDelay), m.send, wakeMsg{}) // the key may clear the count in the title
	}
}

// updateAlerts sets the title and announces what is due. It is called after every change.
func (m *model) updateAlerts() {
	a := &m.alerts
	waiting := a.tracker.Waiting(m.World(), func(agent string) (bool, time.Time) {
		if agent != m.focusedAgent() && agent != a.lastInputAgent {
			return false, time.Time{}
		}
		return agent == m.focusedAgent(), a.lastInput
	})
	if m.options.Config.Notify.Title {
		m.console.SetTitle(waitingTitle(waiting))
	}
	a.pruneKnown(m.World(), waiting)
	fresh, due := a.unannounced(waiting, func(w attention.Waiting) bool { return m.panel == nil && w.AgentID == m.focusedAgent() })
	if len(fresh) > 0 && !time.Now().Before(due) {
		m.announce(fresh)
		due = time.Time{}
	}
	a.due.set(due, m.send, wakeMsg{})
}

// pruneKnown forgets agents that no longer wait, so that they can be announced again.
// Agents behind a lost link stay known, and so do gates, whose keys are never reused.
func (a *alerts) pruneKnown(world api.World, waiting []attention.Waiting) {
	if a.known == nil {
		// What already waits on attaching is on the screen, so it is not announced.
		a.known = map[string]attention.Waiting{}
		a.lastInput = time.Now()
		a.markKnown(waiting...)
	}
	maps.DeleteFunc(a.known, func(key string, w attention.Waiting) bool {
		return w.Gate == "" && attention.Resolved(key, world, waiting) &&
			slices.ContainsFunc(world.Agents, func(agent api.Agent) bool { return agent.ID == w.AgentID })
	})
}

func (a *alerts) markKnown(waiting ...attention.Waiting) {
	for _, w := range waiting {
		a.known[w.Key] = attention.Waiting{AgentID: w.AgentID, Gate: w.Gate}
	}
}

// unannounced returns what the person does not know of, and when to tell them.
func (a *alerts) unannounced(waiting []attention.Waiting, inFront func(attention.Waiting) bool) (fresh []attention.Waiting, due time.Time) {
	arrived := map[string]time.Time{}
	for _, w := range waiting {
		if _, known := a.known[w.Key]; known {
			continue
		}
		since, pending := a.arrived[w.Key]
		if !pending {
			since = time.Now()
		}
		at := timeutil.Later(since.Add(alertDelay), a.lastAnnounced.Add(alertGap))
		if inFront(w) && a.focus != focusLost {
			if a.focus == focusHeld || a.lastInput.After(since) {
				a.markKnown(w)
				continue
			}
			at = timeutil.Later(at, a.lastInput.Add(attentionSpan))
		}
		due = timeutil.Earliest(due, at)
		arrived[w.Key] = since
		fresh = append(fresh, w)
	}
	a.arrived = arrived
	return fresh, due
}

func (m *model) announce(fresh []attention.Waiting) {
	m.alerts.markKnown(fresh...)
	m.alerts.lastAnnounced = time.Now()
	m.ringUnlessSince(m.alerts.lastBell)
	m.showOnDesktop(attention.Summary(fresh))
}

// passOnNotice shows a pane's desktop notice behind its name, unless the person is looking
// at that pane. Panes have a gap of their own, so that they cannot delay a gate's notice.
func (m *model) passOnNotice(n api.Notice) {
	agent, exists := m.agent(n.Agent)
	inFront := m.panel == nil && n.Agent == m.focusedAgent()
	present := m.alerts.focus == focusHeld || m.alerts.focus == focusUnknown && time.Since(m.alerts.lastInput) < attentionSpan
	if !exists || inFront && present {
		return
	}
	text := m.fullName(agent) + " says: " + textfmt.Shorten(textfmt.VisibleLine(n.FromPane), longestPaneNotice)
	if !inFront {
		m.Notify(text)
	}
	if time.Since(m.alerts.lastPaneNotice) >= alertGap {
		m.alerts.lastPaneNotice = time.Now()
		m.showOnDesktop(text)
	}
}

func (m *model) showOnDesktop(text string) {
	desktop := m.console.Desktop(m.options.Config.Notify.Desktop)
	// The only failure is a terminal that has gone, where no error can be shown.
	go func() { _ = desktop.Show(context.Background(), text) }()
}

// ringForPane passes on a pane's own bell, once for as long as the pane keeps ringing.
func (m *model) ringForPane() {
	m.ringUnlessSince(timeutil.Later(m.alerts.lastBell, m.alerts.lastPaneBell))
	m.alerts.lastPaneBell = time.Now()
}

func (m *model) ringUnlessSince(last time.Time) {
	if m.options.Config.Notify.Bell && time.Since(last) >= bellGap {
		m.alerts.lastBell = time.Now()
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
	// An agent counts once, however many reasons it has.
	counted := map[[2]string]bool{}
	for _, w := range waiting {
		counted[[2]string{w.Gate, w.AgentID}] = true
		if w.Agent != "" && len(names) < mostNamed && !slices.Contains(names, w.Agent) {
			names = append(names, w.Agent)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("(%d) Conduit: %s", len(counted), strings.Join(names, ", ")), ": ")
}
