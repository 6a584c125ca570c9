package rpcpane

import (
	"cmp"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/internal/textfmt"
)

// The terminal's own palette suits whichever theme a client has.
var (
	plain  = lipgloss.NewStyle()
	strong = plain.Bold(true)
	faint  = plain.Faint(true)
	accent = plain.Foreground(lipgloss.Cyan)
	good   = plain.Foreground(lipgloss.Green)
	warn   = plain.Foreground(lipgloss.Yellow)
	bad    = plain.Foreground(lipgloss.Red)
)

// passageStyle is how a kind of passage is drawn: the margin of its first row, that of
// its other rows, and its text style.
type passageStyle struct {
	first, rest string
	style       lipgloss.Style
}

var passageStyles = sync.OnceValue(func() map[passageKind]passageStyle {
	return map[passageKind]passageStyle{
		replyText:    {"", "", plain},
		thinkingText: {"", "", faint.Italic(true)},
		prompt:       {accent.Render("› "), "  ", strong},
		questionText: {warn.Render("? "), "  ", plain},
		toolRunning:  {warn.Render("○ "), "  ", strong},
		toolDone:     {good.Render("● "), "  ", strong},
		toolFailed:   {bad.Render("✗ "), "  ", strong},
		toolOutput:   {faint.Render("  │ "), faint.Render("  │ "), faint},
		strayText:    {"", "", warn},
		note:         {"", "", faint},
		warning:      {warn.Render("! "), "  ", warn},
		failure:      {bad.Render("✗ "), "  ", bad},
	}
})

var spaces = strings.NewReplacer("\t", "    ", "\r\n", "\n")

// render lays passages out in rows that are safe to print.
func render(passages []passage, width int) (rows []string) {
	width = cmp.Or(width, 80)
	for _, p := range passages {
		if !p.joined {
			rows = append(rows, "")
		}
		l := passageStyles()[p.kind]
		margin := l.first
		text := textfmt.Visible(spaces.Replace(strings.TrimSuffix(p.text, "\r")))
		for row := range strings.SplitSeq(p.kind.wrap(text, max(width-ansi.StringWidth(margin), 2)), "\n") {
			rows = append(rows, margin+l.style.Render(row))
			margin = l.rest
		}
	}
	return rows
}

// wrap breaks prose between words, and commands at the edge, where no space is lost.
func (kind passageKind) wrap(text string, width int) string {
	switch kind {
	case toolRunning, toolDone, toolFailed:
		return ansi.Hardwrap(text, width, true)
	default:
		return ansi.Wrap(text, width, "")
	}
}

// oneRow makes text safe, and cuts it to the width.
func oneRow(text string, width int) string {
	return ansi.Truncate(textfmt.VisibleLine(textfmt.Shorten(text, 4*width)), width, "…")
}
