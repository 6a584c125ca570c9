package newagent

import (
	tea "charm.land/bubbletea/v2"

	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inDialog keymap.Mode = "new-agent"

const (
	breakLine keymap.Action = "new-agent-line"
	tickKind  keymap.Action = "new-agent-tick"
	readTrust keymap.Action = "new-agent-trust"
)

// Keys are the dialog's own default keys.
var Keys = keymap.Section{Title: "Starting an agent", Mode: inDialog, Bindings: []keymap.Binding{
	keymap.Bind(breakLine, "ctrl+j alt+enter shift+enter", "a new line in the prompt", ""),
	keymap.Bind(tickKind, "space", "among the kinds: tick one of several", ""),
	keymap.Bind(readTrust, "ctrl+t", "read and trust the project's files", ""),
}}

// The stops of the keyboard. The form's controls are numbered from formStop.
const (
	promptStop = iota
	kindsStop
	formStop
)

func (p *Panel) stop() int {
	switch {
	case !p.form.Blurred:
		return formStop + p.form.Index()
	case p.onKinds:
		return kindsStop
	}
	return promptStop
}

// focus goes round at either end.
func (p *Panel) focus(stop int) {
	stops := formStop + len(p.form.Controls)
	stop = (stop + stops) % stops
	p.form.Focus(max(stop-formStop, 0))
	p.form.Blurred = stop < formStop
	p.onKinds = stop == kindsStop
}

// movesInPrompt reports whether up and down move the cursor, and not among the kinds.
func (p *Panel) movesInPrompt() bool { return p.stop() == promptStop && p.prompt.Tall() }

// recallablePrompt returns the last prompt, while it can be recalled.
func (p *Panel) recallablePrompt() string {
	if p.stop() != promptStop || p.prompt.Value() != "" {
		return ""
	}
	return p.defaults().Prompt
}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	p.refresh() // a click may have changed a choice
	defer p.refresh()
	own := widget.Pressed(p.host.Keys(), inDialog, msg)
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Cancel:
		p.accepted = false
		p.host.Close(p)
	case p.starting:
	case action == widget.Accept:
		return p.accept()
	case own == readTrust:
		return p.ShowTrust()
	case p.err != nil && (action == widget.PageUp || action == widget.PageDown):
		p.text.Scroll(action)
	case widget.Moves(action) && p.movesInPrompt():
		p.prompt.Move(action)
	case widget.Moves(action):
		p.kinds.Move(action, len(p.kinds.all))
		p.err = nil
	case action == widget.Next:
		p.focus(p.stop() + 1)
	case action == widget.Previous:
		p.focus(p.stop() - 1)
	case action == widget.Right && !typed(msg) && p.recallablePrompt() != "":
		p.prompt.SetValue(p.recallablePrompt())
	default:
		return p.edit(msg, own)
	}
	return nil
}

// edit gives a key or a paste to what has the keyboard.
func (p *Panel) edit(msg tea.Msg, own keymap.Action) tea.Cmd {
	switch stop := p.stop(); {
	case stop == promptStop && own == breakLine:
		p.prompt.BreakLine()
	case stop == promptStop:
		p.prompt.Update(msg)
	case stop == kindsStop && own == tickKind:
		p.kinds.tick()
		p.err = nil
	case stop >= formStop:
		project := p.project.Current
		p.form.Active().Update(msg)
		if p.project.Current != project {
			p.err = nil
			return p.inspect()
		}
	}
	return nil
}

func typed(msg tea.Msg) bool {
	key, pressed := msg.(tea.KeyPressMsg)
	return pressed && key.Text != ""
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	if p.starting {
		return []keymap.Hint{keys.Hint(widget.Cancel, "close; it goes on starting")}
	}
	hints := []keymap.Hint{keys.Hint(widget.Accept, "start")}
	if p.addsProject() {
		hints[0].Does = "add it"
	}
	switch stop := p.stop(); {
	case p.recallablePrompt() != "":
		hints = append(hints, keys.Hint(widget.Right, "use the last"))
	case stop == promptStop:
		hints = append(hints, keys.Hint(breakLine, "new line"))
	case stop == kindsStop:
		hints = append(hints, keys.Hint(tickKind, "tick several"))
	case p.form.Choosing():
		hints = append(hints, widget.LeftRight(keys, "change"))
	}
	hints = append(hints, keys.Hint(widget.Next, "next field"))
	if !p.movesInPrompt() {
		hints = append(hints, widget.UpDown(keys, "kind"))
	}
	if p.facts[p.site()].Untrusted != "" {
		hints = append(hints, keys.Hint(readTrust, "trust"))
	}
	return append(hints, keys.Hint(widget.Cancel, "cancel"))
}
