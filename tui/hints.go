package tui

import (
	"fmt"
	"image"

	"conduit/tui/keymap"
	"conduit/tui/layout"
	"conduit/tui/look"
	"conduit/tui/panel/resume"
	"conduit/wire"
)

// drawHints draws the bottom row: the keys of the moment or a notice, and the layout.
func (m *model) drawHints(c look.Canvas) {
	t, prefix := c.Theme, m.keys.Prefixes()[0]
	c.Clear()
	// Another machine's gate can be decided while this one is lost.
	lost := !m.current().up && !m.deciding()
	c = m.drawKeeper(c, m.keyboard.prefixed || lost || m.notice.text != "" || m.deciding() || m.panel != nil)
	switch {
	case m.keyboard.prefixed:
		x := c.Put(0, 0, look.Pill(t.Accent, prefix)) + 1
		c.Put(x, 0, t.Hints(m.keys.Hints(keymap.Prefixed), c.Width()-x))
	case lost:
		x := c.Put(0, 0, look.Pill(t.Bad, "Connection lost")) + 1
		c.Put(x, 0, "Reconnecting; what you type is not sent. "+t.Hints([]keymap.Hint{m.keys.Hint(detachAction, "leaves")}, c.Width()))
	case m.notice.text != "" && !c.Area.Empty():
		m.drawNotice(c)
	case m.voice.line(m, c.Width()-1) != "":
		c.Put(1, 0, m.voice.line(m, c.Width()-1))
	case m.deciding():
		c.Put(1, 0, t.Hints(m.modal.Hints(), c.Width()-1))
	case m.panel != nil:
		c.Put(1, 0, t.Hints(m.panel.Hints(), c.Width()-1))
	default:
		end := c.PutRight(0, m.describeLayout(t)+" ")
		m.clickable(c.Sub(end, 0, c.Width(), 1), layoutAction)
		c.Put(1, 0, look.Fit(m.standingHints(t, end-3), end-2))
	}
}

// drawNotice takes the hint bar, and the rows above it if the notice is long.
func (m *model) drawNotice(bar look.Canvas) {
	lines := look.Wrap(bar.Theme.Warn, m.notice.text, bar.Width()-2)
	area := bar.Area
	// A gate's modal is never covered.
	if len(lines) > 1 && !m.deciding() {
		area.Min.Y -= min(len(lines)-1, m.size.Y/3)
		clear(m.painter.exposed)
	}
	m.painter.surface.Canvas(image.Rect(0, area.Min.Y, m.size.X, bar.Area.Min.Y)).Clear()
	c := m.painter.surface.Canvas(area)
	c.Inset(1, 0).Lines(lines)
}

// standingHints names the prefix once, and after it the keys most likely wanted.
func (m *model) standingHints(t *look.Theme, width int) string {
	a := m.layout()
	agent, _ := m.agent(m.looking())
	var hints []keymap.Hint
	add := func(name keymap.Action, does string) {
		hints = append(hints, keymap.Hint{Key: m.keys.Label(name), Does: does})
	}
	switch {
	case m.options.ReadOnly:
	case agent.Suspended:
		add(restartAction, "resume")
	case agent.State == wire.Exited:
		add(restartAction, "restart")
		add(forgetAction, "forget")
	case agent.Queued > 0 && agent.Draft:
		add(deliverAction, "deliver "+wire.Count(agent.Queued, "message"))
	case a.Mode == layout.Canvas && !a.Zoom:
		add("move-left", "move")
		add("resize-left", "resize")
	}
	if n := len(resume.Suspended(m.world)); n > 0 && !m.options.ReadOnly {
		add(resumeAction, fmt.Sprint("resume all ", n))
	}
	if a.Zoom {
		add("zoom", "unzoom")
	}
	if !m.options.ReadOnly {
		add(newAction, "new agent")
	}
	add("next", "next")
	add(layoutAction, "layout")
	add(detachAction, "detach")
	add(paletteAction, "palette")
	add(projectsAction, "projects")
	add(helpAction, "help")

	lead := t.Strong.Render(m.keys.Prefixes()[0]) + t.Muted.Render(" then ")
	if m.scene.board != nil {
		lead = look.FirstFit(width-8, t.Hints(m.keys.Hints(onBoard), width)+t.Line.Render("  │  ")+lead, lead)
	}
	return lead + t.Hints(hints, width-look.Width(lead))
}

func (m *model) describeLayout(t *look.Theme) string {
	a := m.layout()
	var starting, readOnly, zoomed, more string
	if n := m.starts.pending; n > 0 {
		starting = t.Accent.Render(fmt.Sprint("◌ ", n, " starting"))
	}
	if m.options.ReadOnly {
		readOnly = t.Warn.Render("read-only")
	}
	if a.Zoom {
		zoomed = t.Accent.Render("zoomed")
	} else if hidden := len(a.Order) - len(m.scene.panes); hidden > 0 && !a.ShowsCards() {
		more = t.Muted.Render(fmt.Sprintf("+%d more", hidden))
	}
	return look.Join(t.Line.Render(" · "), m.describeLinks(t), starting, readOnly, zoomed, more, t.Muted.Render(string(a.Mode)))
}

// drawWelcome is the stage before there is an agent on it.
func (m *model) drawWelcome(c look.Canvas) {
	t := c.Theme
	steps := []struct {
		action keymap.Action
		does   string
	}{
		{newAction, "start an agent"},
		{shellAction, "open a shell"},
		{projectsAction, "switch project"},
		{helpAction, "see every key"},
		{detachAction, "detach; agents run on"},
	}
	width := min(46, c.Width()-2)
	lines := []string{t.Accent.Bold(true).Render("◆ conduit"), ""}
	lines = append(lines, look.Wrap(t.Text, "Run coding agents side by side, and be asked before one does something risky.", width)...)
	lines = append(lines, "", t.Muted.Render("No agents here yet."), "")
	first, keyWidth := len(lines), len(m.keys.Prefixes()[0])+5
	for _, step := range steps {
		lines = append(lines, look.Pad(t.Accent.Render(m.keys.Key(step.action)), keyWidth)+step.does)
	}
	lines = append(lines, "")
	lines = append(lines, look.Wrap(t.Muted, "Press "+m.keys.Prefixes()[0]+", let go, then press the key.", width)...)

	// In a short terminal the keys matter more than the greeting.
	skip := min(max(len(lines)-c.Height(), 0), first)
	block := c.Sub((c.Width()-width)/2, max(c.Height()-len(lines), 0)*2/5, width, len(lines))
	block.Lines(lines[skip:])
	for i, step := range steps {
		m.clickable(block.Rows(first-skip+i, 1), step.action)
	}
}
