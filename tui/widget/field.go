package widget

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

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

// SetValue replaces the text.
func (f *Field) SetValue(text string) { f.input.SetValue(text) }

// Update takes a key press or a paste.
func (f *Field) Update(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Draw draws the label and the text, with the cursor if the field is active.
func (f *Field) Draw(c look.Canvas, active bool) {
	label := c.Theme.Muted
	if active {
		label = c.Theme.Accent
	}
	x := c.Put(0, 0, label.Render(f.Label))
	text := []rune(f.Value())
	before := wire.VisibleLine(string(text[:f.input.Position()]))
	if over := look.Width(before) - (c.Width() - x - 1); over > 0 {
		before = ansi.TruncateLeft(before, over+2, "…")
	}
	c.Put(x, 0, before+wire.VisibleLine(string(text[f.input.Position():])))
	if len(text) == 0 {
		c.Put(x, 0, c.Theme.Muted.Faint(true).Render(f.Placeholder))
	}
	if active {
		c.SetCursor(x+look.Width(before), 0, steadyBar)
	}
}

// Form is fields of which one is active.
type Form struct {
	Fields []*Field
	active int
}

// Step makes a later or an earlier field active.
func (f *Form) Step(by int) { f.active = (f.active + by + len(f.Fields)) % len(f.Fields) }

// Update gives a key press or a paste to the active field.
func (f *Form) Update(msg tea.Msg) { f.Fields[f.active].Update(msg) }

// Draw draws a field a row.
func (f *Form) Draw(c look.Canvas) {
	for i, field := range f.Fields {
		field.Draw(c.Rows(i, 1), i == f.active)
		c.Rows(i, 1).OnClick(func() tea.Cmd {
			f.active = i
			return nil
		})
	}
}
