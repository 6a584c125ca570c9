package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/keymap"
	"conduit/tui/panel"
	"conduit/tui/widget"
)

// outputTime marks the output as the one entry of a widget.Tail, to which a zero time means the end.
var outputTime = time.Unix(0, 0)

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	title := panel.Title(p.host, "Check", p.agent.Name)
	if p.check.State == "" {
		p.drawAdvice(c, widget.Dialog{Title: title, Width: 72})
		return
	}
	inside := c.Box(t.Accent, true).Inset(1, 0)
	c.Label(0, t.Strong.Render(title), "")
	width := inside.Width()
	head := slices.Concat(p.commandLines(t, width), draw.Fold(p.outcome(t), width), p.remarks(t, width))
	head = append(draw.Clip(head, inside.Height()/2, width), t.Rule(width))
	inside.Lines(head)
	body := inside.Rows(len(head), inside.Height())
	p.tail.Draw(body, p.output.Get(body, p.layOut))
}

// drawAdvice is the panel while there has been no run.
func (p *Panel) drawAdvice(c draw.Canvas, dialog widget.Dialog) {
	t := c.Theme
	width := dialog.Room(c)
	lines := p.remarks(t, width)
	switch {
	case p.command != nil:
		ask := "Which command checks this project?"
		if p.check.Suggestion != "" {
			ask = "This command looks likely. You can edit it."
		}
		lines = slices.Concat(lines, []string{""}, draw.Wrap(t.Strong, ask, width), []string{""})
	case p.loaded && p.check.Advice == "":
		lines = slices.Concat(p.commandLines(t, width), draw.Wrap(t.Muted, "The work as it stands has not been checked.", width), lines)
	}
	inside := dialog.Draw(c, max(len(lines), 1))
	// On a short screen the end is kept, as the field is there.
	lines = lines[max(len(lines)-inside.Height(), 0):]
	inside.Lines(lines)
	if p.command != nil {
		p.command.Draw(inside.Rows(len(lines)-1, 1), p.delay.Over())
	}
}

func (p *Panel) commandLines(t *draw.Theme, width int) []string {
	if p.check.Command == "" {
		return nil
	}
	lines := draw.Break(t.Strong, draw.Prose(strings.TrimSpace(p.check.Command)), width-2)
	return draw.HangingIndent(t.Muted.Render("$ "), draw.Clip(lines, 3, width-2))
}

// outcome is the run's state, its times and where it ran, styled.
func (p *Panel) outcome(t *draw.Theme) string {
	check := p.check
	sign, style := t.CheckSign(check.State)
	state := style.Render(draw.OneRow(draw.Join(": ", sign+" "+string(check.State), check.Failure)))
	var when, where string
	if check.State != api.CheckRunning {
		when = "at " + draw.When(check.Started) + ", took " + textfmt.Stopwatch(check.Took)
	}
	if check.MergedInto != "" {
		where = "on the merge into " + draw.Brief(check.MergedInto)
	}
	return draw.Join(t.Border.Render(" · "), state, t.Warn.Render(where), t.Muted.Render(when))
}

// remarks are why the project has no check in force, and any error.
func (p *Panel) remarks(t *draw.Theme, width int) (lines []string) {
	if p.check.Advice != "" {
		lines = append(lines, draw.Wrap(t.Text, draw.Prose(p.check.Advice), width)...)
	}
	if hint := t.Hint(p.host.Keys().Hint(keymap.TrustAction, "reads and trusts the settings")); p.check.Untrusted && hint != "" {
		lines = append(lines, draw.Fold(hint, width)...)
	}
	if err := cmp.Or(p.err, p.readErr); err != nil {
		lines = append(lines, t.ErrorLines(err, width)...)
	}
	return lines
}

func (p *Panel) layOut(t *draw.Theme, width int) []widget.Entry {
	output := strings.TrimRight(p.check.Output, "\r\n")
	if output == "" {
		return []widget.Entry{{Lines: []string{t.Muted.Render("No output.")}}}
	}
	return []widget.Entry{{Time: outputTime, Lines: draw.Break(t.Text, draw.Prose(output), width)}}
}
