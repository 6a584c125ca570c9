package usage

import (
	"fmt"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

// models is what Conduit's own calls have used today, and how they are faring.
func models(t *draw.Theme, world api.World, width int) []string {
	m := world.Models
	state := "off"
	if world.Supervisor.On {
		state = "on"
	}
	lines := []string{columns(t, width, t.Strong.Render(draw.FirstFit(width-3*columnWidth(width), "Conduit's models, today", "Models")), t.Muted.Render("calls"), t.Muted.Render("in"), t.Muted.Render("out"))}
	for _, use := range m.Purposes {
		lines = append(lines, columns(t, width, textfmt.VisibleLine(use.Purpose), fmt.Sprint(use.Calls), draw.Tokens(use.InputTokens), draw.Tokens(use.OutputTokens)))
	}
	fact := func(label, value string) {
		if value != "" {
			lines = append(lines, draw.HangingIndent(t.Muted.Render(draw.Pad(label, 12)), draw.Wrap(t.Text, textfmt.Visible(value), width-12))...)
		}
	}
	fact("Calls", outOf(m.Calls, m.CallCap))
	fact("Tokens", outOf(m.Tokens, m.TokenCap))
	fact("Supervisor", state)
	fact("Answered by", draw.Join(" ", m.Provider, m.Model))
	if problem := draw.ModelError(world); problem != "" {
		lines = append(lines, draw.Wrap(t.Bad, "✗ "+textfmt.Visible(problem), width)...)
	}
	return lines
}

func outOf(used, limit int64) string {
	if limit == 0 {
		return draw.Tokens(used) + ", with no cap"
	}
	return draw.Tokens(used) + " of " + draw.Tokens(limit) + " a day"
}
