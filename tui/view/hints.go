package view

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/markdown"
	"conduit/tui/panel/needs"
	"conduit/tui/widget"
)

// minHintAge is how long a hint must have been shown before a tap on it can confirm
// anything.
const minHintAge = 500 * time.Millisecond

// drawHints draws the bottom row: the keys of the moment or a notice, and the layout.
func (v *View) drawHints(c draw.Canvas) {
	t := c.Theme
	if !c.Area.Empty() && c.Area == v.insetStatus() && !v.state.Prefixed && v.state.Notice == "" && !v.deciding() {
		// The panel's own status keeps both ends of the row.
		const positionWidth = 14
		c = c.Sub(c.Width()/3, 0, c.Width()*2/3-positionWidth, 1)
	}
	c.Clear()
	c = v.drawVoice(c)
	busy := v.state.Prefixed || v.state.Notice != "" || v.deciding() || v.state.Panel != nil
	lost := v.lost()
	if !busy || !v.narrow() {
		c = v.drawKeeper(c, busy || lost || v.narrow() && !v.state.MachineWorld.Keeper.Thinking)
	}
	if lost {
		c = v.drawLost(c, busy)
	}
	switch {
	case c.Area.Empty():
		v.bar.Hide()
	case v.state.Prefixed:
		x := c.Put(0, 0, draw.Pill(t.Accent, v.keys.Prefixes()[0])) + 1
		widget.Hints(c.Sub(x, 0, c.Width(), 1), v.keys.Hints(keymap.Prefixed), v.tapIn(keymap.Prefixed))
	case v.state.Notice != "":
		v.bar.Hide()
		v.drawNotice(c)
	case v.deciding():
		v.bar.Draw(c.Sub(1, 0, c.Width(), 1), v.modal.Hints(), widget.PressKey(v.pressFromBar))
	case v.state.Panel != nil:
		v.bar.Draw(c.Sub(1, 0, c.Width(), 1), v.state.Panel.Hints(), widget.PressKey(v.pressFromBar))
	case v.narrow():
		v.drawPhoneBar(c)
	default:
		v.bar.Hide()
		end := c.PutRight(0, v.describeLayout(t)+" ")
		v.clickable(c.Sub(end, 0, c.Width(), 1), keymap.LayoutAction)
		v.drawDefaultHints(c.Sub(1, 0, end-3, 1))
	}
}

// lost reports whether to show that the machine in view is lost. An open modal, which is
// another machine's, keeps the bar.
func (v *View) lost() bool { return v.state.Lost && !v.deciding() }

// drawLost says that the machine in view is lost, and returns what is left of the bar.
func (v *View) drawLost(bar draw.Canvas, busy bool) draw.Canvas {
	const brief = " Typing is not sent. "
	pill := draw.Pill(bar.Theme.Bad, "Connection lost")
	if v.narrow() && !bar.Area.Empty() {
		// The bar is a phone's only way to the other machines.
		v.rowsAbove(bar, 1).Put(0, 0, pill+brief)
		return bar
	}
	rest := bar.Sub(bar.Put(0, 0, pill), 0, bar.Width(), 1)
	if busy {
		return rest
	}
	hints, tap := v.hintsAndTap([]actionHint{{v.keys.Hint(keymap.DetachAction, "leaves"), keymap.DetachAction}})
	x := rest.Put(0, 0, draw.FirstFit(rest.Width()-draw.Width(rest.Theme.Hint(hints[0])), " Reconnecting; what you type is not sent. ", brief))
	widget.Hints(rest.Sub(x, 0, rest.Width(), 1), hints, tap)
	return rest.Rows(0, 0)
}

func (v *View) tapIn(mode keymap.Mode) widget.Tap {
	return func(_ keymap.Hint, key string) tea.Cmd { return v.controls.Perform(v.keys.Action(mode, key)) }
}

// pressFromBar gives a tapped key to the gate or the panel. A tap that was aimed at
// what the bar showed a moment ago decides nothing.
func (v *View) pressFromBar(key tea.Msg) tea.Cmd {
	_, listing := v.state.Panel.(*needs.Panel)
	action := widget.Action(v.keys, key)
	decides := v.deciding() || action == widget.Yes || action == widget.No && listing
	if decides && v.bar.Age() < minHintAge {
		return nil
	}
	return v.controls.Press(key)
}

// rowsAbove clears the n rows over the hint bar, and returns them.
func (v *View) rowsAbove(bar draw.Canvas, n int) draw.Canvas {
	rows := v.painter.Canvas(image.Rect(0, bar.Area.Min.Y-n, v.state.Size.X, bar.Area.Min.Y))
	rows.Clear()
	if n > 0 {
		v.painter.CoverPanes()
	}
	return rows
}

// drawNotice takes the hint bar, and the rows above it if the notice is long. A tap
// puts it away, or shows all of one that was cut.
func (v *View) drawNotice(bar draw.Canvas) {
	text := v.state.Notice
	width := bar.Width() - 2
	lines := draw.Wrap(bar.Theme.Warn, text, width)
	above := min(len(lines)-1, v.state.Size.Y/3)
	if v.deciding() {
		above = 0 // a gate's modal is never covered
	}
	area := bar.Area
	area.Min.Y -= v.rowsAbove(bar, above).Height()
	c := v.painter.Canvas(area)
	c.Inset(1, 0).Lines(draw.Clip(lines, c.Height(), width))
	c.OnClick(func() tea.Cmd {
		v.controls.DismissNotice(text, len(lines) > c.Height())
		return nil
	})
}

// Until Luna is first asked, her corner says what she is for. Under minIntroWidth, and
// when a mode's hints need the room, it is then left out.
const (
	keeperIntro   = "explains your agents"
	minIntroWidth = 120
)

// drawKeeper draws Luna's status at the right of the hint bar, and returns the room that
// is left. It shrinks to an icon when a mode's hints need the room.
func (v *View) drawKeeper(c draw.Canvas, modal bool) draw.Canvas {
	if v.state.Role == rpc.Viewer || v.state.Role == rpc.Reviewer {
		return c // she is an owner's
	}
	const sign, narrow = "☾", 80
	t := c.Theme
	keeper := v.state.MachineWorld.Keeper
	name := draw.Fit(textfmt.VisibleLine(keeper.Name), 12)
	says := markdown.Line(t, t.Text, keeper.Line)
	switch {
	case keeper.Thinking:
		says = t.Accent.Render("thinking…")
	case keeper.Line != "":
	case modal || c.Width() < minIntroWidth:
		return c
	case c.Width() < sidebarMinWidth:
		says = t.Muted.Render(keeperIntro)
	default:
		says = t.Muted.Render(keeperIntro + ": " + v.keys.Key(keymap.KeeperAction))
	}
	switch {
	case c.Width() < narrow && modal:
		name = ""
		says = ""
	case c.Width() < narrow && keeper.Thinking:
		name += "…"
		says = ""
	case c.Width() < narrow, modal:
		says = ""
	}
	bar := draw.Fit(draw.Join(" ", t.Accent.Bold(true).Render(draw.Join(" ", sign, name)), says), c.Width()*2/5)
	x := c.PutRight(0, t.Border.Render(" │ ")+bar+" ")
	v.clickable(c.Sub(x, 0, c.Width(), 1), keymap.KeeperAction)
	return c.Sub(0, 0, x, c.Height())
}
