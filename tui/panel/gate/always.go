package gate

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// maxPartRows is how many rows the matching part may take among the choices. The gate's
// text has the whole of it.
const maxPartRows = 2

// choosingScope reports whether "always allow" is open, and offers the matching part as
// well as the exact command.
func (m *Modal) choosingScope() bool {
	gate, s := m.current()
	return s.always && gate.Part != "" && gate.Part != gate.Command
}

// isScopeAction reports whether an action chooses between the part and the exact command.
func (m *Modal) isScopeAction(action keymap.Action) bool {
	return m.choosingScope() && slices.Contains([]keymap.Action{optionUp, optionDown, numbered[0], numbered[1]}, action)
}

// scopeLines returns the question, the rows of the part, and last the row of the exact command.
func (m *Modal) scopeLines(t *draw.Theme, width int) []string {
	gate, s := m.current()
	choice := func(i int, chosen bool, text string, rows int) []string {
		pointer := "  "
		style := t.Muted
		if chosen {
			pointer = "▸ "
			style = t.Strong
		}
		lead := t.Accent.Render(pointer + m.optionKey(i) + " ")
		room := width - draw.Width(lead)
		return draw.HangingIndent(lead, draw.Clip(draw.Break(style, text, room), rows, room))
	}
	question := draw.FirstFit(width, "Allow in "+textfmt.VisibleLine(gate.Project)+" from now on:", "Allow here from now on:")
	return slices.Concat(
		[]string{t.Warn.Render(question)},
		choice(0, !s.exact, "this part: "+draw.Brief(gate.Part), maxPartRows),
		choice(1, s.exact, "the exact command", 1))
}

// onScopeClick makes the choices clickable. c is where scopeLines were drawn.
func (m *Modal) onScopeClick(c draw.Canvas) {
	last := c.Height() - 1
	c.Rows(1, last-1).OnClick(func() tea.Cmd { return m.do(numbered[0]) })
	c.Rows(last, 1).OnClick(func() tea.Cmd { return m.do(numbered[1]) })
}
