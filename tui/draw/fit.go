package draw

import (
	"io"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"conduit/tui/grid"
)

// Width is how many cells styled text takes.
func Width(text string) int { return grid.Width(text) }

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
	writer := lipgloss.NewWrapWriter(&b)
	// Writing to a Builder cannot fail.
	_, _ = io.WriteString(writer, wrap(text, width))
	_ = writer.Close()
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

// HangingIndent puts lead before the first line, and indents the others to match.
func HangingIndent(lead string, lines []string) []string {
	indent := strings.Repeat(" ", Width(lead))
	for i := range lines {
		lines[i] = lead + lines[i]
		lead = indent
	}
	return lines
}
