package flags

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/tui/client"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// MessageBox is a dialog in which a flag's prepared message is edited and sent.
type MessageBox struct {
	host    panel.Host
	agent   api.Agent
	flag    api.TurnFlag
	close   func(panel.Panel)
	field   *widget.Field
	sending bool
}

// CannotMessageReason says why an agent cannot be sent a message from here, or returns "".
func CannotMessageReason(host panel.Host, agent api.Agent) string {
	switch {
	case host.Refusal(rpc.Reviewer) != "":
		return host.Refusal(rpc.Reviewer)
	case agent.State == api.Exited:
		return agent.Name + " has exited; restart it first."
	case !panel.TakesMessages(agent):
		return agent.Name + " takes no messages."
	}
	return ""
}

// NewMessageBox returns the dialog, which calls onClose once it has sent or is cancelled.
func NewMessageBox(host panel.Host, agent api.Agent, flag api.TurnFlag, onClose func(panel.Panel)) *MessageBox {
	field := widget.NewProseField("", "what to tell it")
	field.SetValue(flag.Message)
	return &MessageBox{host: host, agent: agent, flag: flag, close: onClose, field: field}
}

// Update implements panel.Panel.
func (b *MessageBox) Update(msg tea.Msg) tea.Cmd {
	switch widget.Action(b.host.Keys(), msg) {
	case widget.Accept:
		return b.send()
	case widget.Cancel:
		b.close(b)
	default:
		b.field.Update(msg)
	}
	return nil
}

func (b *MessageBox) send() tea.Cmd {
	text := strings.TrimSpace(b.field.Value())
	if b.sending || text == "" {
		return nil
	}
	if why := b.host.Refusal(rpc.Reviewer); why != "" {
		b.host.Notify(why)
		return nil
	}
	b.sending = true
	return client.Call(b.host.Server(), api.SendMessage, api.Message{Agent: b.agent.ID, Text: text}, b.report)
}

// report always gives a notice, since the dialog may have been closed meanwhile.
func (b *MessageBox) report(delivery api.Delivery, err error) tea.Cmd {
	b.sending = false
	switch {
	case err != nil:
		b.host.Notify(err.Error())
		return nil
	case delivery.Delivered:
		b.host.Notify("Sent to " + b.host.Qualify(b.agent.Name) + ".")
	default:
		b.host.Notify("The message is waiting: " + delivery.Waiting)
	}
	b.close(b)
	return nil
}

// Draw implements panel.Panel.
func (b *MessageBox) Draw(c draw.Canvas) {
	title := "Message"
	if b.flag.Kind == api.FlagQuestion {
		title = "Answer"
	}
	dialog := widget.Dialog{Title: panel.Title(b.host, title, b.agent.Name), Width: 72}
	width := dialog.Room(c)
	evidence := draw.Clip(draw.Wrap(c.Theme.Warn, draw.Evidence(b.flag), width), c.Height()/4, width)
	evidence = append(evidence, c.Theme.Rule(width))
	inside := dialog.Draw(c, len(evidence)+b.field.WrappedHeight(width))
	inside.Lines(evidence)
	b.field.DrawWrapped(inside.Rows(len(evidence), inside.Height()))
}

// Hints implements panel.Panel.
func (b *MessageBox) Hints() []keymap.Hint {
	keys := b.host.Keys()
	return []keymap.Hint{keys.Hint(widget.Accept, "send"), keys.Hint(widget.Cancel, "cancel")}
}
