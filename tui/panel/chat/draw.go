package chat

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

const (
	welcome = "Nothing has been said yet. What you write goes to every running agent of the project, and never to a shell."
	// maxMessageLen is how many characters of a message are shown.
	maxMessageLen = 4000
	// maxReplyRows is how many rows a reply may take, so that it does not bury the chat.
	maxReplyRows = 6
)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	inside := widget.Dialog{Title: panel.Title(p.host, "Chat", p.project.Name), Width: 96}.Draw(c, c.Height())
	var errLines []string
	if err := cmp.Or(p.sendErr, p.readErr); err != nil {
		errLines = t.ErrorLines(err, inside.Width())
		errLines = errLines[:min(len(errLines), inside.Height()/2)]
	}
	box := max(inside.Height()-1-max(len(errLines), 1), 0)

	p.tail.Draw(inside.Rows(0, box), p.entries.Get(inside, p.layOut))
	if p.loaded && len(p.messages) == 0 {
		inside.Rows(0, box-1).Lines(draw.Wrap(t.Muted, welcome, inside.Width()))
	}
	p.input.Draw(inside.Rows(box, 1), true)
	if foot := inside.Rows(box+1, inside.Height()); errLines != nil {
		foot.Lines(errLines)
	} else {
		p.drawCompletions(foot)
	}
}

func (p *Panel) drawCompletions(c draw.Canvas) {
	x := 2
	style := c.Theme.Accent.Bold(true)
	for _, name := range p.completions() {
		end := c.Put(x, 0, style.Render(textfmt.VisibleLine(name)))
		c.Sub(x, 0, end-x, 1).OnClick(func() tea.Cmd {
			p.complete(name)
			return nil
		})
		x = end + 2
		style = c.Theme.Muted
	}
}

func (p *Panel) layOut(t *draw.Theme, width int) (entries []widget.Entry) {
	for i, m := range p.messages {
		var lines []string
		if i > 0 {
			lines = []string{""}
		} else if len(p.messages) == maxMessages {
			lines = draw.Wrap(t.Muted, "`conduit chat` lists the earlier ones.\n", width)
		}
		lines = append(lines, heading(t, m))
		// The bar in front keeps a message's text from imitating a heading or a receipt.
		for _, line := range bodyLines(t, m, width-2) {
			lines = append(lines, t.Border.Render("│ ")+line)
		}
		entries = append(entries, widget.Entry{Time: m.Time, Lines: append(lines, receipts(t, m, width)...)})
	}
	return entries
}

func bodyLines(t *draw.Theme, m api.ChatMessage, width int) []string {
	if m.Label != api.ReplyLabel {
		return draw.Wrap(t.Text, body(m.Text), width)
	}
	lines := markdown.Reply(t, textfmt.Shorten(m.Text, maxMessageLen), width)
	if len(lines) <= maxReplyRows {
		return lines
	}
	rest := draw.FirstFit(width, "… (`conduit chat` and its timeline have the rest)", "… (more in its timeline)")
	return append(lines[:maxReplyRows-1], t.Muted.Render(rest))
}

func body(text string) string {
	if start := fmt.Sprintf("%.*s", maxMessageLen, text); start != text {
		text = start + "… (`conduit chat` has the rest)"
	}
	return draw.Prose(strings.TrimSpace(text))
}

func heading(t *draw.Theme, m api.ChatMessage) string {
	from := textfmt.VisibleLine(m.From)
	to := textfmt.VisibleLine(m.To)
	when := t.Muted.Render(draw.When(m.Time))
	if m.Label == api.ReplyLabel {
		verb := "replied"
		if to != "" {
			verb = "replied to"
		}
		return draw.Join(" ", t.Good.Bold(true).Render(from), t.Muted.Render(verb), to, when)
	}
	if m.Label != "" {
		return draw.Join(" ", t.Strong.Render(from), labelStyle(t, m.Label).Render("["+textfmt.VisibleLine(m.Label)+"]"), to, when)
	}
	return draw.Join(" ", t.Accent.Bold(true).Render(from), t.Muted.Render("→"), cmp.Or(to, "everyone"), when)
}

func labelStyle(t *draw.Theme, label string) lipgloss.Style {
	switch label {
	case "progress":
		return t.Good
	case "risky":
		return t.Bad
	}
	return t.Warn
}

func receipts(t *draw.Theme, m api.ChatMessage, width int) (lines []string) {
	add := func(style lipgloss.Style, sign, text string) {
		lines = append(lines, draw.HangingIndent(style.Render(sign+" "), draw.Wrap(style, draw.Brief(text), width-2))...)
	}
	var delivered []string
	for _, r := range m.Receipts {
		switch {
		case r.Failed != "":
			add(t.Bad, "✗", r.Agent+" failed: "+r.Failed)
		case r.Delivered:
			delivered = append(delivered, r.Agent)
		default:
			add(t.Warn, "◌", draw.Join(": ", r.Agent+" waiting", r.Waiting))
		}
	}
	if delivered != nil {
		add(t.Good, "✓", "delivered to "+strings.Join(delivered, ", "))
	} else if m.Label == "" && len(m.Receipts) == 0 {
		add(t.Muted, "○", "no agent was running")
	}
	return lines
}
