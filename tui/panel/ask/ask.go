// Package ask holds the smallest dialogs: yes or no, a line of text, and a report.
package ask

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const width = 52

// Confirm asks before something that cannot be undone. Enter is no answer.
type Confirm struct {
	Host            panel.Host
	Title, Question string
	// Verb is the label of yes, and Decline, if set, that of no.
	Verb, Decline string
	Do            func() tea.Cmd

	text widget.Text
}

// Update implements panel.Panel.
func (c *Confirm) Update(msg tea.Msg) tea.Cmd {
	action := widget.Action(c.Host.Keys(), msg)
	c.text.Scroll(action)
	switch action {
	case widget.Yes:
		return c.yes()
	case widget.No, widget.Cancel:
		return c.no()
	}
	return nil
}

func (c *Confirm) yes() tea.Cmd {
	c.Host.Close(c)
	return c.Do()
}

func (c *Confirm) no() tea.Cmd {
	c.Host.Close(c)
	return nil
}

// Draw implements panel.Panel.
func (c *Confirm) Draw(canvas draw.Canvas) {
	dialog := widget.Dialog{Title: c.Title, Width: width}
	hints := c.Hints()
	lines := draw.Wrap(canvas.Theme.Text, c.Question, dialog.Room(canvas))
	inside := dialog.Draw(canvas, len(lines)+2)
	c.text.Draw(inside.Rows(0, inside.Height()-1), lines)
	widget.Buttons(inside.Rows(inside.Height()-1, 1),
		widget.Button{Hint: hints[0], Style: canvas.Theme.Bad, Click: c.yes},
		widget.Button{Hint: hints[1], Style: canvas.Theme.Muted, Click: c.no})
}

// Hints implements panel.Panel.
func (c *Confirm) Hints() []keymap.Hint {
	keys := c.Host.Keys()
	return []keymap.Hint{keys.Hint(widget.Yes, c.Verb), keys.Hint(widget.No, cmp.Or(c.Decline, "keep it"))}
}

// TextPrompt asks for a line of text, and stays open if the text is refused.
type TextPrompt struct {
	Host  panel.Host
	Title string
	Field *widget.Field
	// Submit arranges for done to be called with the outcome.
	Submit func(text string, done func(error)) tea.Cmd

	err error
}

// Update implements panel.Panel.
func (l *TextPrompt) Update(msg tea.Msg) tea.Cmd {
	switch widget.Action(l.Host.Keys(), msg) {
	case widget.Accept:
		return l.Submit(l.Field.Value(), l.done)
	case widget.Cancel:
		l.Host.Close(l)
	default:
		l.Field.Update(msg)
	}
	return nil
}

func (l *TextPrompt) done(err error) {
	l.err = err
	if err == nil {
		l.Host.Close(l)
	}
}

// Draw implements panel.Panel.
func (l *TextPrompt) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: l.Title, Width: width}
	lines := []string{""}
	if l.err != nil {
		lines = append(append(lines, ""), c.Theme.ErrorLines(l.err, dialog.Room(c))...)
	}
	inside := dialog.Draw(c, len(lines))
	inside.Lines(lines)
	l.Field.Draw(inside, true)
}

// Hints implements panel.Panel.
func (l *TextPrompt) Hints() []keymap.Hint {
	keys := l.Host.Keys()
	return []keymap.Hint{keys.Hint(widget.Accept, "accept"), keys.Hint(widget.Cancel, "cancel")}
}
