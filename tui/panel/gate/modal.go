package gate

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/link"
	"conduit/tui/panel"
	"conduit/tui/widget"
	"conduit/wire"
)

const inGate keymap.Mode = "gate"

const (
	approve  keymap.Action = "gate-approve"
	reject   keymap.Action = "gate-reject"
	answer   keymap.Action = "gate-answer"
	later    keymap.Action = "gate-later"
	visit    keymap.Action = "gate-visit"
	previous keymap.Action = "gate-previous"
	next     keymap.Action = "gate-next"
)

// Keys are the modal's default keys.
var Keys = keymap.Section{Title: "In a gate", Mode: inGate, Bindings: []keymap.Binding{
	keymap.Bind(approve, "y", "approve", "approve"),
	keymap.Bind(reject, "n", "reject, and end the agent's turn", "reject"),
	keymap.Bind(answer, "a", "refuse, and answer in words", "answer"),
	keymap.Bind(visit, "tab", "leave it open, go to its pane", "go to pane"),
	keymap.Bind(previous, "left", "previous or next gate", ""),
	keymap.Bind(next, "right", "previous or next gate", ""),
	keymap.Bind(later, "esc", "leave it open for later", "later"),
}}

// Modal shows the current gate of a Queue and takes the answer.
type Modal struct {
	host     panel.Host
	queue    *Queue
	readOnly bool
	sheet    *sheet
}

// sheet is the modal's state for one gate. None of it carries over to the next.
type sheet struct {
	gate    string
	text    widget.Text
	words   *widget.Field
	sending bool
	page    page
}

// NewModal returns the modal of a queue.
func NewModal(host panel.Host, queue *Queue, readOnly bool) *Modal {
	return &Modal{host: host, queue: queue, readOnly: readOnly}
}

func (m *Modal) current() (wire.Gate, *sheet) {
	gate, _ := m.queue.Current()
	if m.sheet == nil || m.sheet.gate != gate.ID {
		m.sheet = &sheet{gate: gate.ID}
	}
	return gate, m.sheet
}

// Update takes a key press, a paste or a turn of the wheel.
func (m *Modal) Update(msg tea.Msg) tea.Cmd {
	_, s := m.current()
	keys, now := m.host.Keys(), time.Now()
	s.text.Scroll(widget.Action(keys, msg))
	if s.words != nil {
		return m.write(msg)
	}
	key, pressed := msg.(tea.KeyPressMsg)
	if !pressed {
		return nil
	}
	action := keys.Action(inGate, key.String())
	switch {
	case action == "" && key.Text != "":
		// This is prose meant for something else, and its next letter may be y.
		m.queue.stayDeaf(now.Add(deafness))
	case m.queue.Deaf(now):
		m.queue.stayDeaf(now.Add(keyRepeat))
	}
	return m.do(action)
}

// do is the one way in for keys and for clicks.
func (m *Modal) do(action keymap.Action) tea.Cmd {
	now := time.Now()
	if m.queue.Deaf(now) {
		return nil
	}
	gate, s := m.current()
	switch action {
	case approve:
		return m.decide(wire.Approved, "")
	case reject:
		return m.decide(wire.Rejected, "")
	case answer:
		if !m.readOnly {
			s.words = widget.NewField("Answer  ", "what the agent should do")
		}
	case previous:
		m.queue.step(-1, now)
	case next:
		m.queue.step(1, now)
	case visit:
		m.queue.PutOff()
		m.host.Focus(gate.AgentID)
	case later:
		m.queue.PutOff()
	}
	return nil
}

func (m *Modal) write(msg tea.Msg) tea.Cmd {
	switch widget.Action(m.host.Keys(), msg) {
	case widget.Accept:
		if words := m.sheet.words.Value(); strings.TrimSpace(words) != "" {
			return m.decide(wire.Answered, words)
		}
	case widget.Cancel:
		m.sheet.words = nil
	default:
		m.sheet.words.Update(msg)
	}
	return nil
}

func (m *Modal) decide(outcome wire.Outcome, words string) tea.Cmd {
	gate, s := m.current()
	if s.sending || m.readOnly {
		return nil
	}
	s.sending = true
	decision := wire.Decision{ID: gate.ID, Outcome: outcome, Words: words}
	return link.Call(m.host.Server(), wire.Decide, decision, func(_ wire.None, err error) tea.Cmd {
		if s.sending = false; err != nil {
			m.host.Tell(err.Error())
			return nil
		}
		m.queue.settle(gate.ID, time.Now())
		return nil
	})
}

// Hints fills the hint bar. The keys are not offered until they work.
func (m *Modal) Hints() []keymap.Hint {
	keys := m.host.Keys()
	switch _, s := m.current(); {
	case s.sending:
		return []keymap.Hint{{Key: "…", Does: "waiting for the server"}}
	case s.words != nil:
		return []keymap.Hint{keys.Hint(widget.Accept, "send the answer"), keys.Hint(widget.Cancel, "back")}
	case m.queue.Deaf(time.Now()):
		return []keymap.Hint{{Key: "…", Does: "keys are ignored for a moment"}}
	case m.readOnly:
		return []keymap.Hint{keys.Hint(later, "close")}
	}
	hints := keys.Hints(inGate)
	if len(m.queue.gates) > 1 {
		hints = slices.Insert(hints, max(len(hints)-1, 0), keys.Hint(next, "next gate"))
	}
	return hints
}
