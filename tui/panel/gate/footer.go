package gate

import (
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/widget"
)

// footerRows is the room that the buttons, or what stands in for them, must have.
func (m *Modal) footerRows(t *draw.Theme, width int, spaced bool) int {
	words, buttons := m.footer(t, width)
	rows := widget.ButtonRows(width, buttons...)
	if spaced && rows > 1 {
		rows = 2*rows - 1
	}
	return max(len(words)+rows, 1)
}

func (m *Modal) drawFooter(c draw.Canvas) {
	if _, s := m.current(); s.answerField != nil {
		s.answerField.Draw(c, true)
		return
	}
	words, buttons := m.footer(c.Theme, c.Width())
	c.Lines(words)
	if m.choosingScope() {
		m.onScopeClick(c.Rows(0, len(words)))
	}
	widget.Buttons(c.Rows(len(words), c.Height()), buttons...)
}

// footer returns the buttons, and any lines that go above them.
func (m *Modal) footer(t *draw.Theme, width int) (words []string, buttons []widget.Button) {
	gate, s := m.current()
	add := func(action keymap.Action, label string, style lipgloss.Style) {
		if !m.offers(gate, action) {
			return
		}
		if m.queue.IgnoringInput(time.Now()) || action == pick && len(s.chosen()) == 0 {
			style = t.Border
		}
		buttons = append(buttons, widget.Button{Hint: m.host.Keys().Hint(action, label), Style: style, Click: func() tea.Cmd {
			if m.queue.current != gate.ID {
				return nil
			}
			return m.do(action)
		}})
	}
	switch {
	case s.answerField != nil:
		return nil, nil
	case m.readOnly:
		return draw.Wrap(t.Muted, "A read-only terminal cannot decide.", width), nil
	case !m.may(rpc.Reviewer):
		return draw.Wrap(t.Muted, "A viewer cannot decide.", width), nil
	case m.choosingScope():
		add(approve, "Always allow", t.Warn)
		add(always, "Back", t.Muted)
		return m.scopeLines(t, width), buttons
	case s.always:
		label := "Allow this exact command in " + textfmt.VisibleLine(gate.Project) + " from now on"
		if draw.Width(label) > width-len("  y     A  Back ") {
			words = draw.Wrap(t.Warn, label+"?", width)
			label = "Always allow"
		}
		add(approve, label, t.Warn)
		add(always, "Back", t.Muted)
		return words, buttons
	}
	add(approve, "Approve", t.Good)
	if gate.Multiple {
		add(pick, "Send", t.Good)
	} else {
		add(pick, "Pick", t.Good)
	}
	switch {
	case gate.WantsText:
		add(answer, "Answer", t.Good)
		add(reject, "Reject", t.Bad)
	case gate.Source == api.SourceProposal:
		add(reject, "Reject", t.Bad)
		add(answer, draw.FirstFit(width-45, "Reject, saying why", "Say why"), t.Accent)
	default:
		add(reject, "Reject", t.Bad)
		add(answer, "Answer", t.Accent)
	}
	add(later, "Later", t.Muted)
	add(always, "Always…", t.Muted)
	return nil, buttons
}
