// Package look is how Conduit's own parts of the screen appear: the theme, the
// words and signs for an agent, and a canvas that never draws outside its
// rectangle. Whatever it says in colour it also says in a word or a sign.
package look

import (
	"io"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/tui/keymap"
	"conduit/wire"
)

// Theme holds the styles of the chrome. Backgrounds stay the terminal's own.
type Theme struct {
	Text, Strong, Muted, Line lipgloss.Style
	Accent, Good, Warn, Bad   lipgloss.Style
	// Selected is the current row of a list.
	Selected lipgloss.Style
	// Plain is set when there is no colour, so that shape has to show focus.
	Plain bool
}

// NewTheme returns the theme for a dark or a light terminal.
func NewTheme(dark bool) Theme {
	pick := lipgloss.LightDark(dark)
	ink := func(onLight, onDark string) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	strong := lipgloss.NewStyle().Bold(true)
	return Theme{
		Strong:   strong,
		Muted:    ink("#666c7a", "#8b92a5"),
		Line:     ink("#b4b9c4", "#4b5163"),
		Accent:   ink("#2f5fd0", "#82aaff"),
		Good:     ink("#237a3b", "#8fcf8a"),
		Warn:     ink("#9a5b00", "#f0b866"),
		Bad:      ink("#c22f3e", "#f7808c"),
		Selected: strong.Background(pick(lipgloss.Color("#e0e6f5"), lipgloss.Color("#30364a"))),
	}
}

// PlainTheme returns the theme for NO_COLOR.
func PlainTheme() Theme {
	strong, faint := lipgloss.NewStyle().Bold(true), lipgloss.NewStyle().Faint(true)
	return Theme{Strong: strong, Muted: faint, Line: faint, Warn: strong, Bad: strong, Selected: strong, Plain: true}
}

// Pill returns text on a patch of the style's colour.
func Pill(style lipgloss.Style, text string) string {
	return style.Reverse(true).Bold(true).Render(" " + text + " ")
}

// Hint returns a key and what it does, styled.
func (t *Theme) Hint(hint keymap.Hint) string {
	if hint.Key == "" {
		return ""
	}
	return t.Accent.Render(hint.Key) + " " + t.Muted.Render(hint.Does)
}

// Rule returns a horizontal line.
func (t *Theme) Rule(width int) string { return t.Line.Render(strings.Repeat("─", max(width, 0))) }

// Width is how many cells styled text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// Fit cuts styled text to width, ending it with an ellipsis.
func Fit(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(text, width, "…")
}

// FitEnd cuts styled text to width from the front, as suits a path.
func FitEnd(text string, width int) string {
	if over := Width(text) - width; over > 0 {
		// One more cell, in case the cut falls in a wide character.
		return ansi.TruncateLeft(text, over+2, "…")
	}
	return text
}

// Clip keeps the first n lines, and ends them with an ellipsis if there were more.
func Clip(lines []string, n, width int) []string {
	if len(lines) <= n || n <= 0 {
		return lines[:min(max(n, 0), len(lines))]
	}
	return append(lines[:n-1:n-1], Fit(lines[n-1]+"…", width))
}

// Fault returns an error as styled lines.
func (t *Theme) Fault(err error, width int) []string {
	return Wrap(t.Bad, "✗ "+wire.Visible(err.Error()), width)
}

// Pad makes styled text exactly width cells wide.
func Pad(text string, width int) string {
	text = Fit(text, width)
	return text + strings.Repeat(" ", max(width-Width(text), 0))
}

// FirstFit returns the first wording that fits in width, or else the last.
func FirstFit(width int, wordings ...string) string {
	for _, text := range wordings {
		if Width(text) <= width {
			return text
		}
	}
	return wordings[len(wordings)-1]
}

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if Width(part) > 0 {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Wrap breaks plain prose into styled lines.
func Wrap(style lipgloss.Style, text string, width int) []string {
	return styled(style, wrap(text, width))
}

// Fold breaks styled prose into lines, carrying each style over to the next.
func Fold(text string, width int) []string {
	var b strings.Builder
	carrier := lipgloss.NewWrapWriter(&b)
	// Writing to a Builder cannot fail.
	_, _ = io.WriteString(carrier, wrap(text, width))
	_ = carrier.Close()
	return strings.Split(b.String(), "\n")
}

// wrap also breaks the lines that ansi.Wrap lets run over, at a row of hyphens.
func wrap(text string, width int) string {
	return ansi.Hardwrap(ansi.Wrap(text, max(width, 1), ""), max(width, 2), true)
}

// Break breaks text at the edge, which unlike Wrap drops no space.
func Break(style lipgloss.Style, text string, width int) []string {
	return styled(style, ansi.Hardwrap(text, max(width, 2), true))
}

func styled(style lipgloss.Style, text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}
