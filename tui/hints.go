package tui

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel/ask"
	"conduit/tui/widget"
)

// steadyTime is how long a hint must have stood before a tap on it can say yes.
const steadyTime = 500 * time.Millisecond

// drawHints draws the bottom row: the keys of the moment or a notice, and the layout.
func (m *model) drawHints(c draw.Canvas) {
	t := c.Theme
	c.Clear()
	c = m.drawVoice(c)
	busy := m.keyboard.prefixed || m.notice.text != "" || m.deciding() || m.panel != nil
	lost := m.lost()
	if !busy || !m.narrow() {
		c = m.drawKeeper(c, busy || lost || m.narrow() && !m.current().world.Keeper.Thinking)
	}
	if lost {
		c = m.drawLost(c, busy)
	}
	switch {
	case c.Area.Empty():
		m.bar.Hide()
	case m.keyboard.prefixed:
		x := c.Put(0, 0, draw.Pill(t.Accent, m.keys.Prefixes()[0])) + 1
		widget.Hints(c.Sub(x, 0, c.Width(), 1), m.keys.Hints(keymap.Prefixed), m.tapIn(keymap.Prefixed))
	case m.notice.text != "":
		m.bar.Hide()
		m.drawNotice(c)
	case m.deciding():
		m.bar.Draw(c.Sub(1, 0, c.Width(), 1), m.modal.Hints(), widget.Pressing(m.pressFromBar))
	case m.panel != nil:
		m.bar.Draw(c.Sub(1, 0, c.Width(), 1), m.panel.Hints(), widget.Pressing(m.pressFromBar))
	case m.narrow():
		m.drawPhoneBar(c)
	default:
		m.bar.Hide()
		end := c.PutRight(0, m.describeLayout(t)+" ")
		m.clickable(c.Sub(end, 0, c.Width(), 1), layoutAction)
		m.drawStandingHints(c.Sub(1, 0, end-3, 1))
	}
}

// lost reports whether the machine in view is lost. Another's gate can still be decided.
func (m *model) lost() bool { return !m.current().up && !m.deciding() }

// drawLost says that the machine in view is lost, and returns what is left of the bar.
func (m *model) drawLost(bar draw.Canvas, busy bool) draw.Canvas {
	const brief = " Typing is not sent. "
	pill := draw.Pill(bar.Theme.Bad, "Connection lost")
	if m.narrow() && !bar.Area.Empty() {
		// The bar is a phone's only way to the other machines.
		m.rowsAbove(bar, 1).Put(0, 0, pill+brief)
		return bar
	}
	rest := bar.Sub(bar.Put(0, 0, pill), 0, bar.Width(), 1)
	if busy {
		return rest
	}
	hints, tap := m.offered([]offer{{m.keys.Hint(detachAction, "leaves"), detachAction}})
	x := rest.Put(0, 0, draw.FirstFit(rest.Width()-draw.Width(rest.Theme.Hint(hints[0])), " Reconnecting; what you type is not sent. ", brief))
	widget.Hints(rest.Sub(x, 0, rest.Width(), 1), hints, tap)
	return rest.Rows(0, 0)
}

func (m *model) tapIn(mode keymap.Mode) widget.Tap {
	return func(_ keymap.Hint, key string) tea.Cmd { return m.perform(m.keys.Action(mode, key)) }
}

// pressFromBar gives a tapped key to the gate or the panel. A tap that was aimed at
// what the bar showed a moment ago decides nothing.
func (m *model) pressFromBar(key tea.Msg) tea.Cmd {
	if (m.deciding() || widget.Action(m.keys, key) == widget.Yes) && m.bar.Age() < steadyTime {
		return nil
	}
	return m.route(key, api.Input{})
}

// rowsAbove clears the n rows over the hint bar, and returns them.
func (m *model) rowsAbove(bar draw.Canvas, n int) draw.Canvas {
	rows := m.painter.surface.Canvas(image.Rect(0, bar.Area.Min.Y-n, m.size.X, bar.Area.Min.Y))
	if rows.Clear(); n > 0 {
		clear(m.painter.exposed)
	}
	return rows
}

// drawNotice takes the hint bar, and the rows above it if the notice is long. A tap
// puts it away, or shows all of one that was cut.
func (m *model) drawNotice(bar draw.Canvas) {
	text, width := m.notice.text, bar.Width()-2
	lines := draw.Wrap(bar.Theme.Warn, text, width)
	above := min(len(lines)-1, m.size.Y/3)
	if m.deciding() {
		above = 0 // a gate's modal is never covered
	}
	area := bar.Area
	area.Min.Y -= m.rowsAbove(bar, above).Height()
	c := m.painter.surface.Canvas(area)
	c.Inset(1, 0).Lines(draw.Clip(lines, c.Height(), width))
	c.OnClick(func() tea.Cmd {
		if m.notice = (notice{}); len(lines) > c.Height() && m.panel == nil && !m.deciding() {
			m.panel = &ask.Report{Host: m, Title: "Notice", Text: text}
		}
		return nil
	})
}

// drawKeeper draws Luna's bar at the right of the hint bar, and returns the room
// that is left. She gives way to the keys of a mode, down to her sign.
func (m *model) drawKeeper(c draw.Canvas, modal bool) draw.Canvas {
	const sign, narrow = "☾", 80
	t, keeper := c.Theme, m.current().world.Keeper
	name, says := draw.Fit(textfmt.VisibleLine(keeper.Name), 12), t.Text.Render(draw.Brief(keeper.Line))
	switch {
	case keeper.Thinking:
		says = t.Accent.Render("thinking…")
	case keeper.Line == "":
		says = t.Muted.Render(m.keys.Key(keeperAction))
	}
	switch {
	case c.Width() < narrow && modal:
		name, says = "", ""
	case c.Width() < narrow && keeper.Thinking:
		name, says = name+"…", ""
	case c.Width() < narrow, modal:
		says = ""
	}
	bar := draw.Fit(draw.Join(" ", t.Accent.Bold(true).Render(draw.Join(" ", sign, name)), says), c.Width()*2/5)
	x := c.PutRight(0, t.Line.Render(" │ ")+bar+" ")
	m.clickable(c.Sub(x, 0, c.Width(), 1), keeperAction)
	return c.Sub(0, 0, x, c.Height())
}
