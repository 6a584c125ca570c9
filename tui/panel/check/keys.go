package check

import (
	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

const inCheck keymap.Mode = "check"

const (
	run   keymap.Action = "check-run"
	send  keymap.Action = "check-send"
	down  keymap.Action = "check-down"
	up    keymap.Action = "check-up"
	first keymap.Action = "check-top"
	last  keymap.Action = "check-bottom"
	leave keymap.Action = "check-close"
)

// Keys are the panel's default keys. A dialog's keys scroll it too.
var Keys = keymap.Section{Title: "In a check", Mode: inCheck, Bindings: []keymap.Binding{
	keymap.Bind(run, "r", "run it", ""),
	keymap.Bind(send, "s", "send the failure to the agent", ""),
	keymap.Bind(down, "down j", "scroll", ""),
	keymap.Bind(up, "up k", "scroll", ""),
	keymap.Bind(first, "g home", "top or bottom", ""),
	keymap.Bind(last, "G end", "top or bottom", ""),
	keymap.Bind(leave, "q esc", "close", ""),
}}

// Update implements panel.Panel.
func (p *Panel) Update(msg tea.Msg) tea.Cmd {
	if p.command != nil {
		return p.editOffer(msg)
	}
	switch widget.Pressed(p.host.Keys(), inCheck, msg) {
	case run:
		return p.run()
	case send:
		return p.send()
	case down:
		p.tail.Scroll(widget.Down)
	case up:
		p.tail.Scroll(widget.Up)
	case first:
		p.tail.Show(outputTime)
	case last:
		p.tail.Follow()
	case leave:
		p.host.Close(p)
	default:
		p.tail.Scroll(widget.Action(p.host.Keys(), msg))
	}
	return nil
}

// editOffer ignores typing that was under way when the offer appeared, or its Enter
// would make that a trusted command.
func (p *Panel) editOffer(msg tea.Msg) tea.Cmd {
	switch action := widget.Action(p.host.Keys(), msg); {
	case action == widget.Cancel:
		p.host.Close(p)
	case !p.delay.Over():
		p.delay.Restart()
	case action == widget.Accept:
		return p.save()
	default:
		p.command.Update(msg)
	}
	return nil
}

// Hints implements panel.Panel.
func (p *Panel) Hints() []keymap.Hint {
	keys := p.host.Keys()
	if p.command != nil {
		return []keymap.Hint{keys.Hint(widget.Accept, "save and run"), keys.Hint(widget.Cancel, "cancel")}
	}
	var hints []keymap.Hint
	writable := p.host.ReadOnlyReason() == ""
	if p.host.Refusal(rpc.Reviewer) == "" && p.check.State == api.CheckFailed {
		hints = append(hints, keys.Hint(send, "send to the agent"))
	}
	if writable && p.loaded && p.check.State != api.CheckRunning && !p.check.Untrusted {
		hints = append(hints, keys.Hint(run, "run"))
	}
	if p.check.Output != "" {
		hints = append(hints, keys.Pair(up, down, "scroll"))
	}
	return append(hints, keys.Hint(leave, "close"))
}
