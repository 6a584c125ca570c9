package keeper

import (
	"strings"

	"charm.land/lipgloss/v2"

	"conduit/tui/keymap"
	"conduit/tui/look"
	"conduit/tui/panel"
	"conduit/tui/widget"
	"conduit/wire"
)

const (
	widest  = 88
	tallest = 40
	welcome = "Ask what your agents are doing, or have one told, started or stopped. " +
		"Whatever would change something is only proposed, and waits for you."
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c look.Canvas) {
	dialog := widget.Dialog{Title: panel.Title(p.host, wire.VisibleLine(p.host.World().Keeper.Name), ""), Width: widest}
	t, width := c.Theme, dialog.Room(c)
	foot := p.footnote(t, width)
	inside := dialog.Draw(c, min(c.Height()-2, tallest))
	foot = foot[:min(len(foot), inside.Height()/2)]
	rule := max(inside.Height()-len(foot)-2, 0)

	lines := p.view.lines(t, p.news, width)
	if len(lines) == 0 {
		lines = look.Wrap(t.Muted, welcome, width)
	}
	above, below := p.view.draw(inside.Rows(0, rule), lines)
	inside.Put(0, rule, t.Line.Render(strings.Repeat("─", width)))
	switch {
	case below > 0:
		inside.PutRight(rule, t.Warn.Render(" ↓ "+wire.Count(below, "line")))
	case above > 0:
		inside.PutRight(rule, t.Muted.Render(" ↑ "+wire.Count(above, "line")))
	}
	p.input.Draw(inside.Rows(rule+1, 1), true)
	inside.Rows(rule+2, len(foot)).Lines(foot)
}

// footnote is under the box: what stands in the way, or else where the text goes.
func (p *Panel) footnote(t *look.Theme, width int) []string {
	switch {
	case p.fault != nil:
		return t.Fault(p.fault, width)
	case p.news.Advice != "":
		return look.Wrap(t.Warn, wire.Visible(p.news.Advice), width)
	case p.news.Destination == "":
		return nil
	}
	return look.Wrap(t.Muted, "What you ask and she reads goes to "+wire.VisibleLine(p.news.Destination)+".", width)
}

// transcript is the conversation's lines, which stay at the end until scrolled.
type transcript struct {
	top, page int
	scrolled  bool
	// wrapped spares a repaint from wrapping the whole history again.
	wrapped map[wrapping][]string
}

type wrapping struct {
	id, revision int64
	width        int
}

func (v *transcript) follow() { v.scrolled = false }

func (v *transcript) scroll(action keymap.Action) {
	page := max(v.page-1, 1)
	v.top += map[keymap.Action]int{widget.Up: -1, widget.Down: 1, widget.PageUp: -page, widget.PageDown: page}[action]
	v.scrolled = true
}

// draw returns how many lines are out of sight.
func (v *transcript) draw(c look.Canvas, lines []string) (above, below int) {
	v.page = c.Height()
	end := max(len(lines)-v.page, 0)
	if v.top = max(v.top, 0); !v.scrolled || v.top >= end {
		v.top, v.scrolled = end, false
	}
	c.Lines(lines[v.top:])
	return v.top, end - v.top
}

func (v *transcript) lines(t *look.Theme, news wire.KeeperNews, width int) (lines []string) {
	wrapped := make(map[wrapping][]string, len(news.Entries))
	for i, e := range news.Entries {
		key := wrapping{e.ID, e.Revision, width}
		if wrapped[key] = v.wrapped[key]; wrapped[key] == nil {
			wrapped[key] = entryLines(t, news.Name, e, width)
		}
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, wrapped[key]...)
	}
	v.wrapped = wrapped
	return lines
}

// entryLines indents the text under its heading, so no text can pass for one.
func entryLines(t *look.Theme, name string, e wire.KeeperEntry, width int) []string {
	heading, style := t.Strong.Render("You"), t.Text
	switch e.Role {
	case wire.KeeperReplied:
		heading = t.Accent.Bold(true).Render(wire.VisibleLine(name))
	case wire.KeeperNoted:
		heading, style = t.Muted.Bold(true).Render("Conduit"), t.Muted
	case wire.KeeperAsked:
	}
	heading += t.Muted.Render(" " + e.Time.Local().Format("15:04"))
	if e.Open {
		heading += t.Muted.Render(" · thinking…")
	}
	var body []string
	add := func(style lipgloss.Style, label, text string) {
		if text = strings.TrimSpace(text); text != "" {
			body = append(body, look.Wrap(style, label+wire.Visible(text), width-2)...)
		}
	}
	add(t.Muted, "used ", strings.Join(e.Tools, ", "))
	add(style, "", e.Text)
	for _, id := range e.Proposals {
		add(t.Warn, "◆ opened proposal ", id)
	}
	add(t.Bad, "✗ ", e.Fault)
	lines := []string{heading}
	for _, line := range body {
		lines = append(lines, "  "+line)
	}
	return lines
}
