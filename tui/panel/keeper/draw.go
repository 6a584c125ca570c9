package keeper

import (
	"cmp"
	"strings"

	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	maxWidth  = 88
	maxHeight = 40
	welcome   = "Ask what your agents are doing, or have one told, started or stopped. " +
		"Whatever would change something is only proposed, and waits for you."
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	dialog := widget.Dialog{Title: panel.Title(p.host, textfmt.VisibleLine(p.host.World().Keeper.Name), ""), Width: maxWidth}
	t := c.Theme
	width := dialog.Room(c)
	foot := p.footnote(t, width)
	inside := dialog.Draw(c, min(c.Height()-2, maxHeight))
	foot = foot[:min(len(foot), inside.Height()/2)]
	rule := max(inside.Height()-len(foot)-2, 0)

	p.tail.Draw(inside.Rows(0, rule+1), p.layOut(inside))
	if len(p.entries) == 0 {
		inside.Rows(0, rule).Lines(draw.Wrap(t.Muted, welcome, width))
	}
	p.input.Draw(inside.Rows(rule+1, 1), true)
	inside.Rows(rule+2, len(foot)).Lines(foot)
}

// footnote is the text under the input: an error or advice, or else where the text is
// sent.
func (p *Panel) footnote(t *draw.Theme, width int) []string {
	switch err := cmp.Or(p.sendErr, p.readErr); {
	case err != nil:
		return t.ErrorLines(err, width)
	case p.news.Advice != "":
		return draw.Wrap(t.Warn, textfmt.Visible(p.news.Advice), width)
	case p.news.Destination == "":
		return nil
	}
	return draw.Wrap(t.Muted, "What you ask and she reads goes to "+textfmt.VisibleLine(p.news.Destination)+".", width)
}

func (p *Panel) layOut(c draw.Canvas) (all []widget.Entry) {
	for i := range p.entries {
		e := &p.entries[i]
		lines := e.lines.Get(c, func(t *draw.Theme, width int) []string { return entryLines(t, p.news.Name, e.KeeperEntry, width) })
		if i > 0 {
			lines = append([]string{""}, lines...)
		}
		all = append(all, widget.Entry{Time: e.Time, Lines: lines})
	}
	return all
}

// entryLines indents the text under its heading, so no text can pass for one.
func entryLines(t *draw.Theme, name string, e api.KeeperEntry, width int) []string {
	heading := t.Strong.Render("You")
	style := t.Text
	switch e.Role {
	case api.KeeperReplied:
		heading = t.Accent.Bold(true).Render(textfmt.VisibleLine(name))
	case api.KeeperNoted:
		heading = t.Muted.Bold(true).Render("Conduit")
		style = t.Muted
	case api.KeeperAsked:
	}
	heading += t.Muted.Render(" " + e.Time.Local().Format("15:04"))
	if e.Open {
		heading += t.Muted.Render(" · thinking…")
	}
	var body []string
	add := func(style lipgloss.Style, label, text string) {
		text = strings.TrimSpace(text)
		if text != "" {
			body = append(body, draw.Wrap(style, label+textfmt.Visible(text), width-2)...)
		}
	}
	add(t.Muted, "used ", strings.Join(e.Tools, ", "))
	if e.Role == api.KeeperReplied && e.Text != "" {
		body = append(body, markdown.Reply(t, e.Text, width-2)...)
	} else {
		add(style, "", e.Text)
	}
	for _, id := range e.Proposals {
		add(t.Warn, "◆ opened proposal ", id)
	}
	add(t.Bad, "✗ ", e.Error)
	return append([]string{heading}, draw.HangingIndent("  ", body)...)
}
