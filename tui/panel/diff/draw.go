package diff

import (
	"fmt"

	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// sideBySide is the width from which the files are listed beside their lines.
const sideBySide = 100

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	inside := c.Box(t.Accent, true)
	p.label(c)
	p.view.locked = p.field != nil

	var above []string
	for _, caveat := range p.view.diff.Caveats() {
		above = append(above, draw.Wrap(t.Warn, "! "+textfmt.VisibleLine(caveat), inside.Width()-2)...)
	}
	above = above[:min(len(above), inside.Height()/3)]
	inside.Inset(1, 0).Lines(above)
	below := p.drawFoot(inside)
	p.drawBody(inside.Rows(len(above), inside.Height()-len(above)-below))
	if p.question != nil {
		p.question.Draw(c)
	}
}

func (p *Panel) label(box draw.Canvas) {
	t := box.Theme
	name := t.Strong.Render(p.host.Qualify(p.agent.Name))
	totals := ""
	if len(p.view.diff.Files) > 0 {
		totals = t.Muted.Render(p.view.diff.Totals())
	}
	var since string
	if w := p.view.diff.Worktree; w != nil {
		since = draw.Join(" → ", textfmt.VisibleLine(w.Branch), textfmt.VisibleLine(w.Target))
	} else if p.view.diff.Base != "" {
		since = fmt.Sprintf("since %.7s", p.view.diff.Base)
	}
	box.Label(0, draw.FirstFit(box.LabelRoom()-draw.Width(totals), draw.Join("  ", name, t.Muted.Render(since)), name), totals)

	var comments, position string
	if n := len(p.view.comments); n > 0 {
		comments = t.Warn.Render(textfmt.Count(n, "comment") + " to send")
	}
	if file := p.view.current().file; file < len(p.view.diff.Files) {
		position = t.Muted.Render(fmt.Sprintf("file %d/%d", file+1, len(p.view.diff.Files)))
	}
	box.Label(box.Height()-1, draw.Join("  ", t.Accent.Render(p.busy), comments), position)
}

// drawFoot draws the comment being written or a refusal, and returns its height.
func (p *Panel) drawFoot(c draw.Canvas) int {
	var lines []string
	switch {
	case p.field != nil:
		lines = []string{""}
	case p.err != nil:
		lines = c.Theme.ErrorLines(p.err, c.Width()-2)
	default:
		return 0
	}
	height := min(len(lines)+1, c.Height())
	foot := c.Rows(c.Height()-height, height)
	foot.Put(0, 0, c.Theme.Rule(c.Width()))
	foot = foot.Sub(1, 1, c.Width()-2, height-1)
	foot.Lines(lines)
	if p.field != nil {
		p.field.Draw(foot, true)
	}
	return height
}

func (p *Panel) drawBody(c draw.Canvas) {
	switch {
	case p.view.diff.Dir == "":
	case len(p.view.rows) == 0:
		text := "No changes."
		if p.view.diff.Worktree != nil {
			text = "No changes to merge. " + p.host.Keys().Key(remove) + " removes the worktree."
		}
		c.Inset(1, 1).Lines(draw.Wrap(c.Theme.Muted, text, c.Width()-2))
	case c.Width() >= sideBySide:
		side := min(c.Width()*3/10, 48)
		p.view.drawFiles(c.Sub(0, 0, side, c.Height()))
		for y := range c.Height() {
			c.Put(side, y, c.Theme.Border.Render("│"))
		}
		p.view.Draw(c.Sub(side+1, 0, c.Width(), c.Height()))
	case p.view.listing:
		p.view.drawFiles(c)
	default:
		p.view.Draw(c)
	}
}
