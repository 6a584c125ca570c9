package view

import (
	"image"
	"slices"

	"charm.land/lipgloss/v2"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/voice"
)

// Voice is what is shown of a spoken conversation.
type Voice struct {
	// Phase is empty unless something is going on.
	Phase      voice.Phase
	Transcript []Remark
}

// Remark is an entry of a transcript. Conduit's own have no Speaker.
type Remark struct {
	Speaker, Text string
	IsError       bool
}

// rows wraps the remark.
func (r Remark) rows(t *draw.Theme, width int) []string {
	lead, style := r.prefix(t)
	return draw.HangingIndent(lead, draw.Wrap(style, draw.OneRow(r.Text), width-draw.Width(lead)))
}

func (r Remark) prefix(t *draw.Theme) (string, lipgloss.Style) {
	switch {
	case r.IsError:
		return t.Bad.Render("✗ "), t.Warn
	case r.Speaker == "":
		return "", t.Muted
	}
	return t.Accent.Bold(true).Render(draw.Fit(textfmt.VisibleLine(r.Speaker), 12) + ": "), t.Text
}

// indicator returns the phase's badge, and what the talk key would do.
func (talk Voice) indicator(t *draw.Theme) (pill, key string) {
	switch talk.Phase {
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

// drawVoice draws the transcript above the hint bar and the phase's badge in it, and
// returns what is left of the bar. The badge is always visible.
func (v *View) drawVoice(bar draw.Canvas) draw.Canvas {
	talk := v.state.Voice
	t := bar.Theme
	if talk.Phase == "" && len(talk.Transcript) == 0 {
		return bar
	}
	if bar.Area.Empty() {
		bar = v.painter.Canvas(image.Rect(0, v.state.Size.Y-1, v.state.Size.X, v.state.Size.Y))
		v.painter.CoverPanes()
	}
	pill, does := talk.indicator(t)
	x := bar.Put(0, 0, pill)
	v.clickable(bar.Sub(0, 0, x, 1), keymap.VoiceAction)
	rest := bar.Sub(x, 0, bar.Width()-x, 1)
	text := t.Hint(v.keys.Hint(keymap.VoiceAction, does))
	switch n := len(talk.Transcript); {
	case v.state.Prefixed || v.state.Notice != "":
		return rest
	case n > 0 && v.deciding():
		// A gate's modal is never covered, so the latest remark shares the bar.
		lead, style := talk.Transcript[n-1].prefix(t)
		if talk.Phase == "" || v.narrow() && talk.Phase != voice.Listening {
			text = ""
		}
		text = draw.Join("  ", text, lead+style.Render(draw.OneRow(talk.Transcript[n-1].Text)))
	case n > 0 && talk.Phase == "":
		if v.lost() && v.narrow() {
			bar = v.rowsAbove(bar, 1) // that row is for drawLost
		}
		v.drawTranscript(bar)
		return rest
	case n > 0:
		v.drawTranscript(bar)
	}
	rest.Put(1, 0, draw.Fit(text, rest.Width()-1))
	return rest.Sub(0, 0, 0, 0)
}

// drawTranscript covers the rows above the bar. The oldest remarks are left out if there
// is no room.
func (v *View) drawTranscript(bar draw.Canvas) {
	t := bar.Theme
	room := max(v.state.Size.Y/3, 1)
	var rows []string
	for _, r := range slices.Backward(v.state.Voice.Transcript) {
		more := r.rows(t, v.state.Size.X-2)
		if len(rows) > 0 && len(rows)+len(more) > room {
			break
		}
		rows = append(more, rows...)
	}
	if len(rows) > room {
		rows = append(rows[:room-1], draw.Fit(rows[room-1]+" "+rows[room], v.state.Size.X-2))
	}
	c := v.rowsAbove(bar, len(rows)+1)
	c.Put(0, 0, t.Rule(v.state.Size.X))
	c.Sub(1, 1, v.state.Size.X-2, len(rows)).Lines(rows)
}
