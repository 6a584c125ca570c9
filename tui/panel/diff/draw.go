package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
	p.labelTop(c)
	p.labelBottom(c)
	p.view.locked = p.field != nil

	var above []string
	if result := resultLine(t, p.latest().Result); result != "" {
		above = draw.Fold(result, inside.Width()-2)
	}
	for _, caveat := range p.view.diff.Caveats() {
		above = append(above, draw.Wrap(t.Warn, "! "+textfmt.VisibleLine(caveat), inside.Width()-2)...)
	}
	above = above[:min(len(above), inside.Height()/3)]
	inside.Inset(1, 0).Lines(above)
	below := p.drawFoot(inside)
	p.drawBody(inside.Rows(len(above), inside.Height()-len(above)-below))
	if p.dialog != nil {
		p.dialog.Draw(c)
	}
}

func (p *Panel) labelTop(box draw.Canvas) {
	t := box.Theme
	d := p.view.diff
	name := t.Strong.Render(p.host.Qualify(p.agent.Name))
	totals := ""
	if len(d.Files) > 0 {
		totals = t.Muted.Render(d.Totals())
	}
	var long, short string
	switch {
	case d.SinceComments:
		long = t.Warn.Render("since your comments of " + draw.When(d.CommentsSent))
		short = t.Warn.Render("since comments")
	case d.Worktree != nil:
		long = t.Muted.Render(draw.Join(" → ", textfmt.VisibleLine(d.Worktree.Branch), textfmt.VisibleLine(d.Worktree.Target)))
	case d.Base != "":
		long = t.Muted.Render(fmt.Sprintf("since %.7s", d.Base))
	}
	box.Label(0, draw.FirstFit(box.LabelRoom()-draw.Width(totals), draw.Join("  ", name, long), draw.Join("  ", name, short)), totals)
}

func (p *Panel) labelBottom(box draw.Canvas) {
	t := box.Theme
	var comments, context, position string
	if n := len(p.view.comments); n > 0 {
		comments = t.Warn.Render(textfmt.Count(n, "comment") + " to send")
	}
	if n := *p.query.Context; n == api.WholeFile {
		context = "whole files"
	} else if n != api.UsualContext {
		context = fmt.Sprint("context ", n)
	}
	if file := p.view.current().file; file < len(p.view.diff.Files) {
		position = fmt.Sprintf("file %d/%d", file+1, len(p.view.diff.Files))
	}
	left := draw.Join("  ", t.Accent.Render(p.busy), t.Accent.Render(p.view.searchLabel()), comments)
	box.Label(box.Height()-1, left, t.Muted.Render(draw.Join("  ", context, position)))
}

// drawFoot draws what is being typed, or else the latest news, and returns its height.
func (p *Panel) drawFoot(c draw.Canvas) int {
	field := cmp.Or(p.field, p.search)
	lines := []string{""}
	if field == nil {
		lines = p.news(c.Theme, c.Width()-2)
	}
	if len(lines) == 0 {
		return 0
	}
	// A failed check's output may be long. Its cause is at the start, and its upshot at the end.
	const head = 3
	if most := max(c.Height()/2, 2*head); len(lines) > most {
		lines = slices.Replace(lines, head, len(lines)-(most-head-1), c.Theme.Muted.Render("⋮"))
	}
	height := min(len(lines)+1, c.Height())
	foot := c.Rows(c.Height()-height, height)
	foot.Put(0, 0, c.Theme.Rule(c.Width()))
	foot = foot.Sub(1, 1, c.Width()-2, height-1)
	foot.Lines(lines)
	if field != nil {
		field.Draw(foot, true)
	}
	return height
}

func (p *Panel) news(t *draw.Theme, width int) []string {
	switch l := p.landing; {
	case p.err != nil:
		return t.ErrorLines(p.err, width)
	case l.doing != "":
		return draw.Fold(t.Accent.Render("◌ "+l.doing+" "+textfmt.Stopwatch(time.Since(l.since)))+t.Muted.Render("  It goes on if you close this."), width)
	case l.failure != nil:
		cause, output, more := strings.Cut(draw.Prose(l.failure.Error()), "\n")
		lines := draw.Wrap(t.Bad, "✗ "+cause, width)
		if more {
			lines = append(lines, draw.Break(t.Text, output, width)...)
		}
		return lines
	case p.done != "":
		return draw.Wrap(t.Strong, p.done, width)
	}
	return nil
}

func (p *Panel) drawBody(c draw.Canvas) {
	switch {
	case p.view.diff.Dir == "":
	case len(p.view.rows) == 0:
		text := "No changes."
		if p.view.diff.SinceComments {
			text = "No changes since your comments. " + p.host.Keys().Key(sinceComments) + " shows all of the work."
		} else if p.view.diff.Worktree != nil {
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
