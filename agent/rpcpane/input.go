package rpcpane

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A paste within pasteGrace of a dialog's opening was meant for the prompt.
const pasteGrace = 500 * time.Millisecond

// focusedDialog returns the dialog that gets the keys, or nil. An unsent draft keeps the
// focus, so that the rest of what is being typed cannot answer a dialog.
func (p *pane) focusedDialog() *dialog {
	if len(p.dialogs) == 0 || !p.box.empty() {
		return nil
	}
	return p.dialogs[0]
}

func (p *pane) focusedBox() *box {
	if d := p.focusedDialog(); d != nil {
		return &d.box
	}
	return &p.box
}

func (p *pane) press(msg tea.KeyPressMsg) {
	d := p.focusedDialog()
	box := p.focusedBox()
	choosing := d != nil && !d.wantsText()
	switch name := msg.String(); {
	case name == "enter" && d != nil:
		p.enter(d)
	case name == "enter":
		p.submit()
	case name == "esc" && d != nil:
		p.closeDialog(d, answer{Cancelled: true})
	case name == "esc", name == "ctrl+c" && box.empty():
		p.abort()
	case name == "ctrl+c", name == "ctrl+u":
		box.clear() // all of it, since the server takes these keys to end a draft
	case name == "ctrl+r":
		p.restart()
	case name == "ctrl+d" && box.empty() && d == nil && !p.busy():
		p.agent.closeInput()
	case name == "up" && choosing:
		d.step(-1)
	case name == "down" && choosing:
		d.step(1)
	default:
		box.area, _ = box.area.Update(msg) // the returned command would only blink the cursor or read the clipboard
	}
}

func (p *pane) paste(text string) {
	if d := p.focusedDialog(); d != nil && time.Since(d.opened) < pasteGrace {
		p.box.paste(text)
		return
	}
	p.focusedBox().paste(text)
}

func (p *pane) submit() {
	if text := strings.TrimSpace(p.box.text()); text != "" {
		p.prompts = append(p.prompts, text)
		p.notice = ""
	}
	p.box.clear()
}
