package diff

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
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

	var above []string
	for _, caveat := range p.diff.Caveats() {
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
	if len(p.diff.Files) > 0 {
		totals = t.Muted.Render(p.diff.Totals())
	}
	var since string
	if w := p.diff.Worktree; w != nil {
		since = draw.Join(" → ", textfmt.VisibleLine(w.Branch), textfmt.VisibleLine(w.Target))
	} else if p.diff.Base != "" {
		since = fmt.Sprintf("since %.7s", p.diff.Base)
	}
	box.Label(0, draw.FirstFit(box.LabelRoom()-draw.Width(totals), draw.Join("  ", name, t.Muted.Render(since)), name), totals)

	var comments, position string
	if n := len(p.comments); n > 0 {
		comments = t.Warn.Render(textfmt.Count(n, "comment") + " to send")
	}
	if file := p.current().file; file < len(p.diff.Files) {
		position = t.Muted.Render(fmt.Sprintf("file %d/%d", file+1, len(p.diff.Files)))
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
	case p.diff.Dir == "":
	case len(p.rows) == 0:
		text := "No changes."
		if p.diff.Worktree != nil {
			text = "No changes to merge. " + p.host.Keys().Key(remove) + " removes the worktree."
		}
		c.Inset(1, 1).Lines(draw.Wrap(c.Theme.Muted, text, c.Width()-2))
	case c.Width() >= sideBySide:
		side := min(c.Width()*3/10, 48)
		p.drawFiles(c.Sub(0, 0, side, c.Height()))
		for y := range c.Height() {
			c.Put(side, y, c.Theme.Border.Render("│"))
		}
		p.drawRows(c.Sub(side+1, 0, c.Width(), c.Height()))
	case p.listing:
		p.drawFiles(c)
	default:
		p.drawRows(c)
	}
}

func (p *Panel) drawFiles(c draw.Canvas) {
	t := c.Theme
	p.files.Current = min(p.current().file, len(p.diff.Files)-1)
	p.files.Draw(c, len(p.diff.Files), func(i int, row draw.Canvas) {
		f := p.diff.Files[i]
		room := row.PutRight(0, counts(t, f)) - 3
		row.Put(0, 0, changeLetter(t, f)+" "+draw.FitEnd(textfmt.VisibleLine(f.Path), room))
	}, func() tea.Cmd {
		if p.field == nil {
			p.showFile(p.files.Current)
			p.listing = false
		}
		return nil
	})
}

// changeLetter is the file's sign in `git status`.
func changeLetter(t *draw.Theme, f api.FileDiff) string {
	switch f.Change {
	case api.FileAdded:
		return t.Good.Render("A")
	case api.FileDeleted:
		return t.Bad.Render("D")
	case api.FileRenamed:
		return t.Accent.Render("R")
	}
	return t.Warn.Render("M")
}

func counts(t *draw.Theme, f api.FileDiff) string {
	var added, removed string
	if f.Added > 0 {
		added = t.Good.Render(fmt.Sprint("+", f.Added))
	}
	if f.Removed > 0 {
		removed = t.Bad.Render(fmt.Sprint("-", f.Removed))
	}
	return draw.Join(" ", added, removed)
}
