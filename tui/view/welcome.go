package view

import (
	"conduit/tui/draw"
	"conduit/tui/keymap"
)

// drawWelcome is the stage before there is an agent on it.
func (v *View) drawWelcome(c draw.Canvas) {
	t := c.Theme
	steps := []struct {
		action keymap.Action
		does   string
	}{
		{keymap.NewAction, "start an agent"},
		{keymap.ShellAction, "open a shell"},
		{keymap.ProjectsAction, "switch project"},
		{keymap.HelpAction, "see every key"},
		{keymap.DetachAction, "detach; agents run on"},
	}
	if v.state.ReadOnly {
		steps = steps[2:] // it can start nothing
	}
	width := min(46, c.Width()-2)
	lines := []string{t.Accent.Bold(true).Render("◆ conduit"), ""}
	lines = append(lines, draw.Wrap(t.Text, "Run coding agents side by side, and be asked before one does something risky.", width)...)
	lines = append(lines, "", t.Muted.Render("No agents here yet."), "")
	first := len(lines)
	keyWidth := len(v.keys.Prefixes()[0]) + 5
	for _, step := range steps {
		lines = append(lines, draw.Pad(t.Accent.Render(v.keys.Key(step.action)), keyWidth)+step.does)
	}
	lines = append(lines, "")
	lines = append(lines, draw.Wrap(t.Muted, "Press "+v.keys.Prefixes()[0]+", let go, then press the key.", width)...)

	// In a short terminal the keys matter more than the greeting.
	skip := min(max(len(lines)-c.Height(), 0), first)
	block := c.Sub((c.Width()-width)/2, max(c.Height()-len(lines), 0)*2/5, width, len(lines))
	block.Lines(lines[skip:])
	for i, step := range steps {
		v.clickable(block.Rows(first-skip+i, 1), step.action)
	}
}
