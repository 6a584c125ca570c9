// Package draw is how Conduit's own parts of the screen appear: the theme, the
// words and signs for an agent, and a canvas that never draws outside its
// rectangle. Whatever it says in colour it also says in a word or a sign.
package draw

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"

	"conduit/internal/textfmt"
	"conduit/tui/keymap"
)

// Theme holds the styles of the chrome. Backgrounds stay the terminal's own.
type Theme struct {
	Text, Strong, Muted, Border lipgloss.Style
	Accent, Good, Warn, Bad     lipgloss.Style
	// Selected is the current row of a list.
	Selected lipgloss.Style
	// Plain is set when there is no colour, so that shape has to show focus.
	Plain bool
	// Dark is set for a dark terminal, and Profile is how many colours it has.
	Dark    bool
	Profile colorprofile.Profile
}

// NewTheme returns the theme for a dark or a light terminal.
func NewTheme(dark bool) Theme {
	pick := lipgloss.LightDark(dark)
	color := func(onLight, onDark string) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	strong := lipgloss.NewStyle().Bold(true)
	return Theme{
		Dark:     dark,
		Strong:   strong,
		Muted:    color("#666c7a", "#8b92a5"),
		Border:   color("#b4b9c4", "#4b5163"),
		Accent:   color("#2f5fd0", "#82aaff"),
		Good:     color("#237a3b", "#8fcf8a"),
		Warn:     color("#9a5b00", "#f0b866"),
		Bad:      color("#c22f3e", "#f7808c"),
		Selected: strong.Background(pick(lipgloss.Color("#e0e6f5"), lipgloss.Color("#30364a"))),
	}
}

// PlainTheme returns the theme for NO_COLOR.
func PlainTheme() Theme {
	strong := lipgloss.NewStyle().Bold(true)
	faint := lipgloss.NewStyle().Faint(true)
	return Theme{Strong: strong, Muted: faint, Border: faint, Warn: strong, Bad: strong, Selected: strong, Plain: true}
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
func (t *Theme) Rule(width int) string { return t.Border.Render(strings.Repeat("─", max(width, 0))) }

// ErrorLines returns an error as styled lines.
func (t *Theme) ErrorLines(err error, width int) []string {
	return Wrap(t.Bad, "✗ "+textfmt.Visible(err.Error()), width)
}
