package tui

import (
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// drawWelcome is the stage before there is an agent on it.
func (m *model) drawWelcome(c draw.Canvas) {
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
	lines = append(lines, draw.Wrap(t.Text, "Run coding agents side by side, and be asked before one does something risky.", width)...)
	lines = append(lines, "", t.Muted.Render("No agents here yet."), "")
	first, keyWidth := len(lines), len(m.keys.Prefixes()[0])+5
	for _, step := range steps {
		lines = append(lines, draw.Pad(t.Accent.Render(m.keys.Key(step.action)), keyWidth)+step.does)
	}
	lines = append(lines, "")
	lines = append(lines, draw.Wrap(t.Muted, "Press "+m.keys.Prefixes()[0]+", let go, then press the key.", width)...)

	// In a short terminal the keys matter more than the greeting.
	skip := min(max(len(lines)-c.Height(), 0), first)
	block := c.Sub((c.Width()-width)/2, max(c.Height()-len(lines), 0)*2/5, width, len(lines))
	block.Lines(lines[skip:])
	for i, step := range steps {
		m.clickable(block.Rows(first-skip+i, 1), step.action)
	}
}
