package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/card"
	"conduit/tui/keymap"
	"conduit/tui/panel/scrollback"
	"conduit/tui/widget"
)

// repeatTime is how long after a resize or a move the next needs no prefix.
const repeatTime = 600 * time.Millisecond

// keyboard is the state of a key sequence in progress.
type keyboard struct {
	prefixed    bool
	repeatUntil time.Time
}

// sendKeyDirectly sends a key straight to the focused agent if nothing else could
// want it, and reports whether it did. It repaints nothing.
func (m *model) sendKeyDirectly(key tea.KeyPressMsg) bool {
	now := time.Now()
	m.gates.RecordInput(now)
	if m.keyboard.prefixed || now.Before(m.keyboard.repeatUntil) || m.panel != nil || m.deciding() ||
		m.focusedAgent() == "" || m.inputBlockedReason() != "" || m.keys.IsPrefix(key.String()) {
		return false
	}
	m.sendInput(api.Input{Key: apiKey(key)})
	return true
}

func apiKey(key tea.KeyPressMsg) *api.Key {
	return &api.Key{Code: key.Code, Base: key.BaseCode, Shifted: key.ShiftedCode, Mod: int(key.Mod), Text: key.Text}
}

func (m *model) handleKey(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	was := m.keyboard
	m.keyboard = keyboard{}
	m.lastPanelClick = panelClick{}
	bound, isBound := findAction(m.keys.Pressed(keymap.Prefixed, key))
	switch {
	case m.keys.IsPrefix(name) && !was.prefixed:
		m.keyboard.prefixed = true
	case m.keys.IsPrefix(name):
		return m.route(key, api.Input{Key: apiKey(key)})
	case isBound && (was.prefixed || bound.repeats && time.Now().Before(was.repeatUntil)):
		return m.runAction(bound)
	case !was.prefixed:
		return m.route(key, api.Input{Key: apiKey(key)})
	case key.Code != tea.KeyEscape:
		m.Notify("Nothing is bound to " + name + "; " + m.keys.Key(keymap.HelpAction) + " lists the keys.")
	}
	return nil
}

func (m *model) paste(msg tea.PasteMsg) tea.Cmd {
	m.gates.RecordInput(time.Now())
	m.keyboard = keyboard{}
	if msg.Content == "" {
		return nil
	}
	return m.route(msg, api.Input{Paste: msg.Content})
}

// distrustKeys keeps the next keys from deciding at a gate, since they were not typed one by one.
func (m *model) distrustKeys() {
	if m.deciding() {
		m.gates.IgnoreInput(time.Now())
	}
	if list := m.needsList(); list != nil {
		list.DelayInput()
	}
}

// panelAsks reports whether the open panel waits for a yes or a no.
func (m *model) panelAsks() bool {
	if m.panel == nil {
		return false
	}
	offers := func(action keymap.Action) bool {
		return slices.ContainsFunc(m.panel.Hints(), func(h keymap.Hint) bool { return h.Key != "" && h.Key == m.keys.Key(action) })
	}
	return offers(widget.Yes) && offers(widget.No)
}

// route gives a key or a paste to whatever is in front.
func (m *model) route(msg tea.Msg, input api.Input) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	if history, open := m.panel.(*scrollback.Panel); open && !m.deciding() && history.YieldsTo(msg) {
		m.Close(history)
	}
	switch {
	case m.deciding():
		if list := m.needsList(); list != nil {
			list.DelayInput()
		}
		return m.modal.Update(msg)
	case m.inBurst && m.panelAsks():
	case m.panel != nil:
		return m.panel.Update(msg)
	case m.focusedAgent() != "" || m.split != nil:
		m.sendInput(input)
	case !pressed:
	case m.layout().Focus == "":
		if widget.Action(m.keys, key) == widget.Accept {
			return m.Perform(keymap.NewAction)
		}
	case m.keys.Pressed(keymap.OnBoard, key) != "":
		return m.Perform(m.keys.Pressed(keymap.OnBoard, key))
	case card.Pressed(m.keys, key) != "":
		agent, _ := m.agent(m.layout().Focus)
		return m.actOnCard(agent, card.Pressed(m.keys, key))
	}
	return nil
}

// inputBlockedReason says why input cannot be sent, or returns "". After input was dropped
// it blocks until a pause, so that the end of a line does not arrive without its start.
func (m *model) inputBlockedReason() string {
	why := m.ReadOnlyReason()
	if why == "" && m.current().DroppingInput(time.Now()) {
		return "Connected again. That was not sent: pause, then type it from the start."
	}
	return why
}

// sendInput sends to the focused agent.
func (m *model) sendInput(input api.Input) {
	switch why := m.inputBlockedReason(); {
	case why != "":
		m.current().DropInput(time.Now())
		m.current().RetryNow()
		m.Notify(why)
	case m.split != nil:
		m.split.typed = append(m.split.typed, input)
	default:
		input.Agent = m.focusedAgent()
		m.painter.ExpectEcho(input.Agent)
		m.Server().Type(input)
	}
}
