package timeline

import (
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
	"conduit/tui/panel"
	"conduit/tui/panel/diff"
)

// roomy is the width from which a turn's figures stand beside its text, and not under it.
const roomy = 96

// Draw implements panel.Panel.
func (p *Panel) Draw(c draw.Canvas) {
	t := c.Theme
	inside := c.Box(t.Accent, true)
	if p.err != nil {
		lines := draw.Clip(t.ErrorLines(p.err, inside.Width()-2), max(inside.Height()/2, 1), inside.Width()-2)
		inside.Inset(1, 0).Lines(lines)
		inside = inside.Rows(len(lines), inside.Height())
	}
	if p.detail != nil {
		turn := p.detail.turn
		c.Label(0, t.Strong.Render(panel.Title(p.host, fmt.Sprint("Turn ", turn.Number), p.agent.Name)), stateLabel(t, turn))
		c.Label(c.Height()-1, changes(t, turn), tokens(t, turn))
		p.detail.draw(inside)
	} else {
		var count string
		if len(p.turns) > 0 {
			count = t.Muted.Render(textfmt.Count(len(p.turns), "turn"))
		}
		c.Label(0, t.Strong.Render(panel.Title(p.host, "Timeline", p.agent.Name)), count)
		p.drawList(inside)
	}
	if p.dialog != nil {
		p.dialog.draw(c)
	}
	if p.message != nil {
		p.message.Draw(c)
	}
}

func (p *Panel) drawList(c draw.Canvas) {
	if len(p.turns) == 0 {
		if p.loaded {
			c.Inset(1, 1).Lines(draw.Wrap(c.Theme.Muted, "No turns yet. One begins with each prompt.", c.Width()-2))
		}
		return
	}
	p.list.Height = 3
	if c.Width() >= roomy {
		p.list.Height = 2
	}
	if slices.ContainsFunc(p.turns, func(turn api.Turn) bool { return len(turn.Flags) > 0 }) {
		p.list.Height++
	}
	digits := len(strconv.Itoa(p.turns[len(p.turns)-1].Number))
	pointed := p.list.Current
	p.list.Draw(c, len(p.turns), func(i int, row draw.Canvas) {
		drawTurn(row, p.turns[i], digits, c.Width() >= roomy)
	}, func() tea.Cmd {
		// The first click points, so that a turn can be chosen for a rewind. The second opens.
		if p.list.Current != pointed {
			return nil
		}
		return p.openSelected()
	})
}

func drawTurn(c draw.Canvas, turn api.Turn, digits int, wide bool) {
	t := c.Theme
	x := c.Put(0, 0, t.Accent.Render(fmt.Sprintf("%*d ", digits, turn.Number)))
	c = c.Sub(x, 0, c.Width()-x, c.Height())
	when := t.Muted.Render(draw.When(turn.Started))
	prompt := t.Text.Render(draw.OneRow(turn.Prompt))
	switch {
	case turn.Prompt == "":
		prompt = t.Muted.Render("(no prompt)")
	case turn.Rewound:
		prompt = t.Muted.Render(draw.OneRow(turn.Prompt))
	}
	if wide {
		putBoth(c, 0, when+"  "+prompt, draw.Join("  ", stateLabel(t, turn), changes(t, turn)))
		putBoth(c, 1, outcome(t, turn), tokens(t, turn))
		c.Put(0, 2, gravestFlag(t, turn))
		return
	}
	putBoth(c, 0, when+" "+prompt, stateLabel(t, turn))
	c.Put(0, 1, outcome(t, turn))
	figures := draw.FirstFit(c.Width()-2, draw.Join("  ", changes(t, turn), tokens(t, turn)), changes(t, turn))
	if len(turn.Flags) == 0 {
		c.Put(2, 2, figures)
		return
	}
	c.Put(0, 2, t.FlagLine(turn.Flags[0], len(turn.Flags)-1))
	c.Put(2, 3, figures)
}

// putBoth cuts the left text to leave room for the right, which may take half of the row.
func putBoth(c draw.Canvas, y int, left, right string) {
	room := c.Width()
	if right != "" {
		room = c.PutRight(y, draw.Fit(right, c.Width()/2)) - 2
	}
	c.Put(0, y, draw.Fit(left, room))
}

// outcome is a turn's error or reply, or else its latest call.
func outcome(t *draw.Theme, turn api.Turn) string {
	switch {
	case turn.Error != "":
		return t.Bad.Render("✗ " + draw.OneRow(turn.Error))
	case turn.Reply != "":
		return t.Muted.Render("↳ ") + markdown.Line(t, t.Muted, turn.Reply)
	case turn.Running() && len(turn.Calls) > 0:
		call := turn.Calls[len(turn.Calls)-1]
		return t.Muted.Render("… " + draw.OneRow(call.Tool+" "+call.Text))
	case turn.Running():
		return t.Muted.Render("…")
	}
	return t.Muted.Render("↳ (no reply)")
}

func stateLabel(t *draw.Theme, turn api.Turn) string {
	switch {
	case turn.Rewound:
		return t.Warn.Render("↶ rewound")
	case turn.Running():
		return t.Good.Render("● running")
	}
	return ""
}

func changes(t *draw.Theme, turn api.Turn) string {
	if len(turn.Files) == 0 {
		return ""
	}
	added, removed := turn.LineCounts()
	return draw.Join(" ", textfmt.Count(len(turn.Files), "file"), diff.Counts(t, added, removed))
}

func tokens(t *draw.Theme, turn api.Turn) string {
	var in, out string
	if turn.InputTokens != nil {
		in = t.Muted.Render(draw.Tokens(*turn.InputTokens) + " in")
	}
	if turn.OutputTokens != nil {
		out = t.Muted.Render(draw.Tokens(*turn.OutputTokens) + " out")
	}
	return draw.Join(" ", in, out)
}

// gravestFlag is the kind and the evidence of a turn's first flag, or "".
func gravestFlag(t *draw.Theme, turn api.Turn) string {
	if len(turn.Flags) == 0 {
		return ""
	}
	return t.Warn.Render(draw.Join(" ", draw.FlagSign, describeFlag(turn.Flags[0]), draw.MoreFlags(len(turn.Flags)-1)))
}

func describeFlag(flag api.TurnFlag) string {
	return textfmt.VisibleLine(draw.Join(": ", string(flag.Kind), flag.Text))
}
