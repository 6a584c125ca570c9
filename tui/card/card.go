// Package card sums up an agent and its result in a few rows, and has the keys that lead
// from there to the details. The board layout and the list of needs share it.
package card

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/attention"
	"conduit/internal/textfmt"
	"conduit/tui/draw"
	"conduit/tui/markdown"
)

// roomyRows is the room from which the task and each warning may take two rows.
const roomyRows = 8

// Lines returns the task, the facts, what is amiss, and in the rows that are left the gist of
// the reply. They exceed rows only if that is too few for a row of each.
func Lines(t *draw.Theme, a api.Agent, width, rows int) []string {
	each := 1
	if rows >= roomyRows {
		each = 2
	}
	var lines []string
	add := func(text string) {
		if draw.Width(text) > 0 {
			lines = append(lines, fold(text, width, each)...)
		}
	}
	add(t.Muted.Render(draw.OneRow(a.Task)))
	lines = append(lines, flow(t, facts(t, a), width)...)
	add(t.FlagLine(a.Flag.TurnFlag, a.Flag.More))
	add(t.Warn.Render(draw.OneRow(a.Need)))
	if a.Warning != "" {
		add(t.Bad.Render("! " + draw.OneRow(a.Warning)))
	}
	add(t.Accent.Render(draw.Brief(a.Note)))

	left := max(rows-len(lines), 1)
	if a.Error != "" {
		return append(lines, draw.HangingIndent(t.Bad.Render("✗ "), fold(t.Bad.Render(draw.OneRow(a.Error)), width-2, left))...)
	}
	return append(lines, draw.HangingIndent(t.Muted.Render("↳ "), markdown.Gist(t, a.LastReply, width-2, left))...)
}

// fold fills so many rows at most with styled text.
func fold(text string, width, rows int) []string {
	if rows == 1 {
		return []string{draw.Fit(text, width)}
	}
	return draw.Clip(draw.Fold(text, width), rows, width)
}

// facts are the styled size, check, conflicts, landing and pull request of a result.
func facts(t *draw.Theme, a api.Agent) []string {
	var check, conflict string
	if a.Check != "" {
		sign, style := t.CheckSign(a.Check)
		check = style.Render(sign + " check " + draw.Brief(string(a.Check)))
	} else if a.Target != "" && a.Changes.Files > 0 && attention.AtRest(a) {
		check = t.Muted.Render("not checked")
	}
	if with := a.ConflictsWith(); len(with) > 0 {
		conflict = t.Bad.Render(draw.Brief(draw.Join(" in ", "✗ conflicts with "+textfmt.Some(with, 3), textfmt.Some(a.ConflictFiles, 2))))
	}
	all := []string{a.Changes.String(), check, landing(t, a), pullRequest(t, a.PullRequest), conflict}
	return slices.DeleteFunc(all, func(fact string) bool { return draw.Width(fact) == 0 })
}

func landing(t *draw.Theme, a api.Agent) string {
	target := draw.Brief(a.Target)
	switch {
	case a.Landing == api.Landed:
		return t.Good.Render(draw.Join(" on ", "✓ landed", target))
	case a.Landing == api.Merging:
		return t.Accent.Render("◌ merging")
	case a.Landing == api.Resolving && !attention.AtRest(a):
		return t.Accent.Render("◌ resolving")
	case attention.ResultCause(a) == attention.ForMerge:
		return t.Good.Render("conflict resolved")
	case target != "" && a.Changes.Files > 0:
		return t.Muted.Render("not landed")
	}
	return ""
}

func pullRequest(t *draw.Theme, pr api.PullRequest) string {
	style := t.Muted
	if pr.State == api.PullOpen {
		_, style = t.CheckSign(pr.CI)
	}
	return style.Render(draw.Brief(pr.String()))
}

// flow puts as many items on each row as fit.
func flow(t *draw.Theme, items []string, width int) (lines []string) {
	separator := t.Border.Render(" · ")
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && draw.Width(lines[last]+separator+item) <= width {
			lines[last] += separator + item
		} else {
			lines = append(lines, draw.Fit(item, width))
		}
	}
	return lines
}

// GateLines returns what a gate is about in so many rows at most, and whether that is all of it.
// A command keeps its spaces and line breaks.
func GateLines(t *draw.Theme, g api.Gate, width, rows int) (lines []string, whole bool) {
	const longest = 2000
	const bar = "┃ "
	width -= draw.Width(bar)
	text := g.Line()
	lines = draw.Wrap(t.Warn, draw.OneRow(text), width)
	if g.Source != api.SourceProposal && (g.Source != api.SourcePrompt || g.Command != "") {
		text = cmp.Or(g.Command, text)
		lines = draw.Break(t.Warn, textfmt.Visible(textfmt.Shorten(strings.TrimSpace(text), longest)), width)
	}
	whole = len(lines) <= rows && len(text) <= longest
	lines = draw.Clip(lines, rows, width)
	for i := range lines {
		lines[i] = t.Warn.Render(bar) + lines[i]
	}
	return lines, whole
}

// Age is how old an agent's result is, or how long it has been at work. It is never
// negative, though another machine's clock may be ahead.
func Age(a api.Agent, now time.Time) time.Duration {
	since := a.Since
	if attention.AtRest(a) && a.Error == "" {
		since = cmp.Or(a.RepliedAt, since)
	}
	return max(now.Sub(cmp.Or(since, now)), 0)
}

// HasResult reports whether anything has come of an agent's work.
func HasResult(a api.Agent) bool {
	return a.LastReply != "" || a.Error != "" || a.Changes.Files > 0 || a.Check != "" || a.Landing != "" || a.PullRequest.URL != ""
}
