package tui

import (
	"image"
	"slices"

	"charm.land/lipgloss/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/voice"
)

// remark is an entry of a transcript. Conduit's own have no speaker.
type remark struct {
	who, text string
	fault     bool
}

// rows wraps the remark.
func (r remark) rows(t *draw.Theme, width int) []string {
	lead, style := r.lead(t)
	return draw.Hang(lead, draw.Wrap(style, draw.Brief(r.text), width-draw.Width(lead)))
}

func (r remark) lead(t *draw.Theme) (string, lipgloss.Style) {
	switch {
	case r.fault:
		return t.Bad.Render("✗ "), t.Warn
	case r.who == "":
		return "", t.Muted
	}
	return t.Accent.Bold(true).Render(draw.Fit(textfmt.VisibleLine(r.who), 12) + ": "), t.Text
}

// sign says what is going on, and what the key would do.
func (v *voicing) sign(t *draw.Theme) (pill, key string) {
	switch v.phase {
	case voice.Opening:
		return draw.Pill(t.Warn, "◌ Opening mic"), "cancel"
	case voice.Listening:
		return draw.Pill(t.Bad, "● Listening"), "send"
	case voice.Thinking:
		return draw.Pill(t.Accent, "… Thinking"), "say more"
	case voice.Speaking:
		return draw.Pill(t.Good, "♪ Speaking"), "cut off"
	}
	return "", ""
}

// drawVoice draws the transcript above the hint bar and the sign in it, and returns
// what is left of the bar. Nothing hides the sign.
func (m *model) drawVoice(bar draw.Canvas) draw.Canvas {
	v, t := &m.voice, bar.Theme
	if v.phase == "" && len(v.transcript) == 0 {
		return bar
	}
	if bar.Area.Empty() {
		bar = m.painter.surface.Canvas(image.Rect(0, m.size.Y-1, m.size.X, m.size.Y))
		clear(m.painter.exposed)
	}
	pill, does := v.sign(t)
	x := bar.Put(0, 0, pill)
	m.clickable(bar.Sub(0, 0, x, 1), voiceAction)
	rest := bar.Sub(x, 0, bar.Width()-x, 1)
	text := t.Hint(m.keys.Hint(voiceAction, does))
	switch n := len(v.transcript); {
	case m.keyboard.prefixed || m.notice.text != "":
		return rest
	case n > 0 && m.deciding():
		// A gate's modal is never covered, so the latest remark shares the bar.
		lead, style := v.transcript[n-1].lead(t)
		if v.phase == "" || m.narrow() && v.phase != voice.Listening {
			text = ""
		}
		text = draw.Join("  ", text, lead+style.Render(draw.Brief(v.transcript[n-1].text)))
	case n > 0 && v.phase == "":
		if m.lost() && m.narrow() {
			bar = m.rowsAbove(bar, 1) // that row is for drawLost
		}
		m.drawTranscript(bar)
		return rest
	case n > 0:
		m.drawTranscript(bar)
	}
	rest.Put(1, 0, draw.Fit(text, rest.Width()-1))
	return rest.Sub(0, 0, 0, 0)
}

// drawTranscript covers the rows above the bar, and drops whole remarks for the latest.
func (m *model) drawTranscript(bar draw.Canvas) {
	t, room := bar.Theme, max(m.size.Y/3, 1)
	var rows []string
	for _, r := range slices.Backward(m.voice.transcript) {
		more := r.rows(t, m.size.X-2)
		if len(rows) > 0 && len(rows)+len(more) > room {
			break
		}
		rows = append(more, rows...)
	}
	if len(rows) > room {
		rows = append(rows[:room-1], draw.Fit(rows[room-1]+" "+rows[room], m.size.X-2))
	}
	c := m.rowsAbove(bar, len(rows)+1)
	c.Put(0, 0, t.Rule(m.size.X))
	c.Sub(1, 1, m.size.X-2, len(rows)).Lines(rows)
}
