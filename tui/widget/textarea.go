package widget

import (
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// TextArea is a prose Field of several lines. Readline's keys act on the cursor's line.
type TextArea struct {
	*Field
	// width is what it was last drawn at.
	width int
}

// NewTextArea returns an empty one.
func NewTextArea() *TextArea { return &TextArea{Field: NewProseField("", "")} }

// Update takes a key press or a paste.
func (a *TextArea) Update(msg tea.Msg) {
	keys := a.input.KeyMap
	press, pressed := msg.(tea.KeyPressMsg)
	if !pressed || key.Matches(press, keys.CharacterBackward, keys.CharacterForward, keys.DeleteCharacterBackward, keys.DeleteCharacterForward) {
		a.Field.Update(msg)
		return
	}
	text := []rune(a.Value())
	at := a.input.Position()
	head := string(text[:at])
	above := head[:strings.LastIndex(head, "\n")+1]
	rest, _, _ := strings.Cut(string(text[at:]), "\n")
	below := string(text[at:])[len(rest):]
	start := utf8.RuneCountInString(above)

	a.SetValue(head[len(above):] + rest)
	a.input.SetCursor(at - start)
	a.Field.Update(msg)
	at = start + a.input.Position()
	a.SetValue(above + a.Value() + below)
	a.input.SetCursor(at)
}

// BreakLine starts a new line at the cursor.
func (a *TextArea) BreakLine() { a.Field.Update(tea.PasteMsg{Content: "\n"}) }

// Tall reports whether the text takes more than one row.
func (a *TextArea) Tall() bool { return a.width > 0 && a.WrappedHeight(a.width) > 1 }

// Move follows a dialog's action up or down the rows.
func (a *TextArea) Move(action keymap.Action) {
	const page = 8
	lines, cells := a.wrap(a.width)
	to := cells[a.input.Position()]
	to.Y = max(min(to.Y+rows(action, page), len(lines)-1), 0)
	for position, cell := range slices.Backward(cells) {
		if cell.Y == to.Y && cell.X <= to.X {
			a.input.SetCursor(position)
			return
		}
	}
}

// Draw draws the rows around the cursor, which shows only if the area is active.
func (a *TextArea) Draw(c draw.Canvas, active bool) {
	a.width = c.Width()
	a.DrawWrapped(c)
	if !active {
		c.HideCursor()
	}
}
