package diff

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// landingDialog asks before a merge or a push, and lets the person edit its message. Enter
// is no answer, and no key is one while the message is being edited.
type landingDialog struct {
	host panel.Host
	// title and question are safe to show.
	title, question, verb string
	offersNoCheck         bool
	do                    func(noCheck bool) tea.Cmd

	// message is kept empty while it is the usual one.
	usual   string
	message *string
	// field is set while it is being edited.
	field *widget.TextArea

	text widget.Text
}

// Update implements panel.Panel.
func (d *landingDialog) Update(msg tea.Msg) tea.Cmd {
	action := widget.Action(d.host.Keys(), msg)
	own := widget.Pressed(d.host.Keys(), inDiff, msg)
	switch {
	case d.field != nil:
		d.editMessage(action, msg)
	case action == widget.Yes:
		return d.yes(false)
	case action == widget.No, action == widget.Cancel:
		d.host.Close(d)
	case own == skipCheck && d.offersNoCheck:
		return d.yes(true)
	case own == edit:
		d.field = widget.NewTextArea()
		d.field.SetValue(cmp.Or(*d.message, d.usual))
	default:
		d.text.Scroll(action)
	}
	return nil
}

func (d *landingDialog) yes(noCheck bool) tea.Cmd {
	d.host.Close(d)
	return d.do(noCheck)
}

func (d *landingDialog) editMessage(action keymap.Action, msg tea.Msg) {
	switch action {
	case widget.Cancel, widget.Next:
		d.field = nil
		return
	case widget.Accept:
		d.field.BreakLine()
	case widget.Up, widget.Down:
		d.field.Move(action)
	default:
		d.field.Update(msg)
	}
	*d.message = strings.TrimSpace(d.field.Value())
	if *d.message == d.usual {
		*d.message = ""
	}
}

// Draw implements panel.Panel.
func (d *landingDialog) Draw(c draw.Canvas) {
	t := c.Theme
	dialog := widget.Dialog{Title: d.title, Width: 74}
	width := dialog.Room(c)
	if d.field != nil {
		inside := dialog.Draw(c, 1+max(d.field.WrappedHeight(width), 5))
		inside.Put(0, 0, t.Accent.Render("Message"))
		d.field.Draw(inside.Rows(1, inside.Height()-1), true)
		return
	}
	message := draw.Wrap(t.Text, draw.Prose(cmp.Or(*d.message, d.usual)), width-2)
	if *d.message == "" && d.usual == "" {
		message = draw.Wrap(t.Muted, "(the default)", width-2)
	}
	lines := append(draw.Wrap(t.Text, d.question, width), "", t.Muted.Render("Message"))
	for _, line := range message {
		lines = append(lines, t.Border.Render("│ ")+line)
	}
	buttons := d.buttons(t)
	rows := widget.ButtonRows(width, buttons...)
	inside := dialog.Draw(c, len(lines)+1+rows)
	d.text.Draw(inside.Rows(0, inside.Height()-rows), lines)
	widget.Buttons(inside.Rows(inside.Height()-rows, rows), buttons...)
}

// buttons has one for each hint, which presses its key.
func (d *landingDialog) buttons(t *draw.Theme) (buttons []widget.Button) {
	press := widget.PressKey(d.Update)
	for i, hint := range d.Hints() {
		button := widget.Button{Hint: hint, Style: t.Muted, Click: func() tea.Cmd { return press(hint, hint.Key) }}
		if i == 0 {
			button.Style = t.Bad
		}
		if hint.Key != "" {
			buttons = append(buttons, button)
		}
	}
	return buttons
}

// Hints implements panel.Panel.
func (d *landingDialog) Hints() []keymap.Hint {
	keys := d.host.Keys()
	if d.field != nil {
		return []keymap.Hint{keys.Hint(widget.Accept, "new line"), keys.Hint(widget.Cancel, "done")}
	}
	hints := []keymap.Hint{keys.Hint(widget.Yes, d.verb), keys.Hint(edit, "edit message")}
	if d.offersNoCheck {
		hints = append(hints, keys.Hint(skipCheck, d.verb+" unchecked"))
	}
	return append(hints, keys.Hint(widget.No, "cancel"))
}
