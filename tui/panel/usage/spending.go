package usage

import (
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
)

const (
	unknown = "unknown"
	removed = "(removed)"
)

func columnWidth(width int) int { return min(max(width/6, len(unknown)+1), 11) }

// columns is one row of a table: a name, and figures aligned to the right.
func columns(t *draw.Theme, width int, name string, cells ...string) string {
	column := columnWidth(width)
	parts := []string{draw.Pad(name, width-len(cells)*column)}
	for _, cell := range cells {
		if cell == unknown {
			cell = t.Muted.Render(cell)
		}
		parts = append(parts, strings.Repeat(" ", max(column-draw.Width(cell), 1)), cell)
	}
	return strings.Join(parts, "")
}

// spending is the table of tokens and cost, with its totals.
func spending(t *draw.Theme, agents []api.AgentUsage, width int) []string {
	figures := func(of ...api.AgentUsage) []string {
		return []string{
			total(of, func(a api.AgentUsage) *int64 { return a.InputTokens }, draw.Tokens),
			total(of, func(a api.AgentUsage) *int64 { return a.OutputTokens }, draw.Tokens),
			total(of, func(a api.AgentUsage) *float64 { return a.CostUSD }, dollars),
		}
	}
	spread := slices.ContainsFunc(agents, func(a api.AgentUsage) bool { return a.Project != agents[0].Project })
	lines := []string{columns(t, width, t.Strong.Render("Tokens"), t.Muted.Render("in"), t.Muted.Render("out"), t.Muted.Render("cost"))}
	for _, a := range agents {
		name := textfmt.VisibleLine(a.Agent)
		room := width - 3*columnWidth(width)
		if spread {
			name = draw.FirstFit(room, textfmt.VisibleLine(a.Project)+"/"+name, name)
		}
		label := draw.FirstFit(room, name+"  "+t.Muted.Render(textfmt.VisibleLine(a.Kind)), name)
		var note string
		switch {
		case a.Removed && draw.Width(name+" "+removed) <= room:
			label = name + " " + t.Muted.Render(removed)
		case a.Removed:
			note = t.Muted.Render(removed)
		case a.Limited:
			note = t.Bad.Render(draw.LimitReached)
		}
		lines = append(lines, columns(t, width, label, figures(a)...))
		if note != "" {
			lines = append(lines, "  "+note)
		}
	}
	return append(lines, t.Rule(width), columns(t, width, t.Strong.Render("Total"), figures(agents...)...))
}

// total adds up a figure. If some agents have not reported it, the sum is shown as a lower
// bound.
func total[N int64 | float64](agents []api.AgentUsage, figure func(api.AgentUsage) *N, format func(N) string) string {
	var sum N
	known := 0
	for _, a := range agents {
		if n := figure(a); n != nil {
			sum += *n
			known++
		}
	}
	switch known {
	case 0:
		return unknown
	case len(agents):
		return format(sum)
	}
	return "≥" + format(sum)
}

func dollars(cost float64) string {
	if cost > 0 && cost < 0.01 {
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
