package widget

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// steadyBar is the DECSCUSR style of a text field's cursor.
const steadyBar = 6

// The input turns line breaks and tabs into spaces, so it is given two noncharacters
// in their place.
var (
	hideBreaks = strings.NewReplacer("\r\n", "\ufdd0", "\r", "\ufdd0", "\n", "\ufdd0", "\t", "\ufdd1")
	showBreaks = strings.NewReplacer("\ufdd0", "\n", "\ufdd1", "\t")
)

// Field is one row of text, edited with readline's keys.
type Field struct {
	Label, Placeholder string
	input              textinput.Model
	prose              bool
}

// NewProseField returns a field that keeps the line breaks and tabs of a paste.
func NewProseField(label, placeholder string) *Field {
	f := NewField(label, placeholder)
	f.prose = true
	return f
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
func (f *Field) Value() string { return showBreaks.Replace(f.input.Value()) }

// SetValue replaces the text, and puts the cursor at its end.
func (f *Field) SetValue(text string) {
	f.input.SetValue(f.encode(text))
	f.input.CursorEnd()
}

// Update takes a key press or a paste.
func (f *Field) Update(msg tea.Msg) {
	if paste, pasted := msg.(tea.PasteMsg); pasted {
		msg = tea.PasteMsg{Content: f.encode(paste.Content)}
	}
	f.input, _ = f.input.Update(msg)
}

func (f *Field) encode(text string) string {
	if f.prose {
		return hideBreaks.Replace(text)
	}
	return text
}

// Draw draws the label and the text, with the cursor if the field is active.
func (f *Field) Draw(c draw.Canvas, active bool) {
	x := c.Put(0, 0, labelStyle(c.Theme, active).Render(f.Label))
	text := []rune(f.Value())
	before := textfmt.VisibleLine(string(text[:f.input.Position()]))
	before = draw.FitEnd(before, c.Width()-x-1)
	c.Put(x, 0, before+textfmt.VisibleLine(string(text[f.input.Position():])))
	if len(text) == 0 {
		f.drawPlaceholder(c, x)
	}
	if active {
		c.SetCursor(x+draw.Width(before), 0, steadyBar)
	}
}

func (f *Field) drawPlaceholder(c draw.Canvas, x int) {
	c.Put(x, 0, c.Theme.Muted.Faint(true).Render(draw.Brief(f.Placeholder)))
}

func labelStyle(t *draw.Theme, active bool) lipgloss.Style {
	if active {
		return t.Accent
	}
	return t.Muted
}
