package documents

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// splitWidth is the width from which the text is beside the list.
const splitWidth = 70

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	inside := widget.Dialog{Title: p.title(), Width: 110}.Draw(c, c.Height())
	if err := cmp.Or(p.err, p.listErr); err != nil {
		lines := c.Theme.ErrorLines(err, inside.Width())
		rows := max(inside.Height()-len(lines), 0)
		inside.Rows(rows, len(lines)).Lines(lines)
		inside = inside.Rows(0, rows-1)
	}
	if field := p.typing; field != nil || p.query() != "" && !p.reading && p.history == nil {
		cmp.Or(field, p.search).Draw(inside.Rows(0, 1), field != nil)
		inside = inside.Rows(2, inside.Height())
	}
	switch {
	case len(p.rows) == 0:
		inside.Lines(draw.Wrap(c.Theme.Muted, p.emptyText(), inside.Width()))
	case p.reading:
		p.drawText(inside)
	case inside.Width() < splitWidth:
		p.drawList(inside, false)
	default:
		width := inside.Width() * 3 / 10
		if p.query() != "" {
			width = inside.Width() * 9 / 20
		}
		p.drawList(inside.Sub(0, 0, width, inside.Height()), true)
		for y := range inside.Height() {
			inside.Put(width, y, c.Theme.Border.Render("│"))
		}
		p.drawText(inside.Sub(width+2, 0, inside.Width(), inside.Height()))
	}
}

func (p *Panel) title() string {
	switch {
	case p.history != nil:
		return panel.Title(p.host, "Versions", p.current().name)
	case p.isWiki():
		return panel.Title(p.host, "Wiki", p.project.Name)
	}
	return panel.Title(p.host, "Shared", path.Join(p.project.Name, p.folder))
}

func (p *Panel) emptyText() string {
	switch {
	case !p.loaded:
		return ""
	case p.query() != "":
		return "Nothing matches."
	case p.isWiki():
		return "The wiki is this project's long-term memory, for you and its agents. It has no page yet; " + p.host.Keys().Key(create) + " writes one."
	}
	return "There is no file here yet. Every agent of the project can use this folder:\n" + textfmt.VisibleLine(p.listing.Dir)
}

func (p *Panel) drawList(c draw.Canvas, beside bool) {
	t := c.Theme
	was := p.current()
	p.list.Draw(c, len(p.rows), func(i int, line draw.Canvas) {
		r := p.rows[i]
		style := t.Text
		if r.isFolder() {
			style = t.Accent
		}
		label := style.Render(textfmt.VisibleLine(r.label))
		detail := t.Muted.Render(textfmt.VisibleLine(r.detail))
		if r.line > 0 {
			line.Put(0, 0, label+" "+detail)
		} else {
			line.Put(0, 0, draw.Fit(label, line.PutRight(0, detail)-1))
		}
	}, func() tea.Cmd {
		// With the text beside the list, the first click only points.
		p.typing = nil
		if now := p.current(); beside && !now.is(was) && !now.isFolder() {
			return p.preview(was)
		}
		return tea.Batch(p.preview(was), p.do(open))
	})
}

func (p *Panel) drawText(c draw.Canvas) {
	t := c.Theme
	d := p.document
	if p.readErr != nil {
		c.Lines(t.ErrorLines(p.readErr, c.Width()))
	}
	if !p.ready() {
		return
	}
	about := t.Muted.Render(draw.Join(" · ", textfmt.VisibleLine(d.Author), draw.When(d.Modified), textfmt.ByteSize(d.Size)))
	c.Lines([]string{t.Strong.Render(draw.FitEnd(textfmt.VisibleLine(d.Name), c.Width())), about})
	body := c.Rows(3, c.Height())
	p.text.Draw(body, p.lines.Get(body, p.layOut))
}

// layOut renders the document, and scrolls to the line that a search found.
func (p *Panel) layOut(t *draw.Theme, width int) []string {
	d := p.document
	if version := p.current().version; version != nil && version.NoText {
		return draw.Wrap(t.Muted, "This version cannot be shown as text. Restoring it puts back its exact bytes.", width)
	}
	if d.Binary {
		return []string{t.Muted.Render("This is a binary file.")}
	}
	render := func(text string) []string {
		if p.isWiki() || path.Ext(d.Name) == ".md" {
			return markdown.Render(t, text, width)
		}
		return draw.Break(t.Text, strings.TrimRight(draw.Prose(text), "\n"), width)
	}
	source := strings.Split(d.Text, "\n")
	if line := p.current().line; line > 1 && line <= len(source) {
		p.text.Show(len(render(strings.Join(source[:line-1], "\n"))) - 1)
	}
	if d.Partial {
		return append(draw.Wrap(t.Warn, fmt.Sprintf("This is only the first %d KB.\n", api.MaxDocument>>10), width), render(d.Text)...)
	}
	return render(d.Text)
}
