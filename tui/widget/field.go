package widget

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/tui/look"
	"conduit/wire"
)

// steadyBar is the DECSCUSR style of a text field's cursor.
const steadyBar = 6

// Field is one line of text, edited with readline's keys.
type Field struct {
	Label, Placeholder string
	input              textinput.Model
}

// NewField returns an empty field.
func NewField(label, placeholder string) *Field {
	input := textinput.New()
	// The virtual cursor blinks by a timer, and the paste key runs a program.
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.Unbind()
	input.Focus()
	return &Field{Label: label, Placeholder: placeholder, input: input}
}

// Value returns the text.
func (f *Field) Value() string { return f.input.Value() }

// SetValue replaces the text, and puts the cursor at its end.
func (f *Field) SetValue(text string) {
	f.input.SetValue(text)
	f.input.CursorEnd()
}

// Update takes a key press or a paste.
func (f *Field) Update(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Draw draws the label and the text, with the cursor if the field is active.
func (f *Field) Draw(c look.Canvas, active bool) {
	x := c.Put(0, 0, labelStyle(c.Theme, active).Render(f.Label))
	text := []rune(f.Value())
	before := wire.VisibleLine(string(text[:f.input.Position()]))
	before = look.FitEnd(before, c.Width()-x-1)
	c.Put(x, 0, before+wire.VisibleLine(string(text[f.input.Position():])))
	if len(text) == 0 {
		c.Put(x, 0, c.Theme.Muted.Faint(true).Render(look.Brief(f.Placeholder)))
	}
	if active {
		c.SetCursor(x+look.Width(before), 0, steadyBar)
	}
}

func labelStyle(t *look.Theme, active bool) lipgloss.Style {
	if active {
		return t.Accent
	}
	return t.Muted
}
