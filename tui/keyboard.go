package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/tui/client"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// repeatTime is how long after a resize or a move the next needs no prefix.
const repeatTime = 600 * time.Millisecond

// keyboard is what earlier keys mean for the next one.
type keyboard struct {
	prefixed    bool
	repeatUntil time.Time
}

// typeThrough sends a key straight to the focused agent if nothing else could
// want it, and reports whether it did. It repaints nothing.
func (m *model) typeThrough(key tea.KeyPressMsg) bool {
	now := time.Now()
	m.gates.Touch(now)
	if m.keyboard.prefixed || now.Before(m.keyboard.repeatUntil) || m.panel != nil || m.deciding() ||
		m.looking() == "" || m.whyNotType() != "" || m.keys.IsPrefix(key.String()) {
		return false
	}
	m.input(api.Input{Key: wireKey(key)})
	return true
}

func wireKey(key tea.KeyPressMsg) *api.Key {
	return &api.Key{Code: key.Code, Shifted: key.ShiftedCode, Mod: int(key.Mod), Text: key.Text}
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	was := m.keyboard
	m.keyboard = keyboard{}
	m.opener = opener{}
	bound, isBound := findAction(m.keys.Action(keymap.Prefixed, name))
	switch {
	case m.keys.IsPrefix(name) && !was.prefixed:
		m.keyboard.prefixed = true
	case m.keys.IsPrefix(name):
		return m.route(key, api.Input{Key: wireKey(key)})
	case isBound && (was.prefixed || bound.repeats && time.Now().Before(was.repeatUntil)):
		return m.do(bound)
	case !was.prefixed:
		return m.route(key, api.Input{Key: wireKey(key)})
	case key.Code != tea.KeyEscape:
		m.Tell("Nothing is bound to " + name + "; " + m.keys.Key(keymap.HelpAction) + " lists the keys.")
	}
	return nil
}

func (m *model) paste(msg tea.PasteMsg) tea.Cmd {
	m.gates.Touch(time.Now())
	m.keyboard = keyboard{}
	if msg.Content == "" {
		return nil
	}
	return m.route(msg, api.Input{Paste: msg.Content})
}

// route gives a key or a paste to whatever is in front.
func (m *model) route(msg tea.Msg, input api.Input) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	switch {
	case m.deciding():
		return m.modal.Update(msg)
	case m.panel != nil:
		return m.panel.Update(msg)
	case m.looking() != "" || m.split != nil:
		m.input(input)
	case !pressed:
	case m.layout().Focus == "":
		if widget.Action(m.keys, key) == widget.Accept {
			return m.Perform(keymap.NewAction)
		}
	default:
		return m.Perform(m.keys.Action(keymap.OnBoard, key.String()))
	}
	return nil
}

// whyNotType is Mute, and also keeps the second half of a line from arriving
// when the first was lost.
func (m *model) whyNotType() string {
	why := m.Mute()
	if why == "" && m.current().DroppingInput(time.Now()) {
		return "Connected again. That was not sent: pause, then type it from the start."
	}
	return why
}

// input sends to the focused agent.
func (m *model) input(input api.Input) {
	switch why := m.whyNotType(); {
	case why != "":
		m.current().DropInput(time.Now())
		m.current().RetryNow()
		m.Tell(why)
	case m.split != nil:
		m.split.typed = append(m.split.typed, input)
	default:
		input.Agent = m.looking()
		m.painter.ExpectEcho(input.Agent)
		client.Notify(m.Server(), api.Type, input)
	}
}
