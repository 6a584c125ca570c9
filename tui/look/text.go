package look

import (
	"strings"
	"time"

	"conduit/wire"
)

// Prose makes somebody's text safe to read at length: wire.Visible, but with
// tabs and either kind of line ending doing their ordinary jobs.
func Prose(text string) string {
	return wire.Visible(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text))
}

// Hang puts lead before the first line, and indents the others to match.
func Hang(lead string, lines []string) []string {
	indent := strings.Repeat(" ", Width(lead))
	for i := range lines {
		lines[i], lead = lead+lines[i], indent
	}
	return lines
}

// When is a moment, with its date unless it is today.
func When(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("2 Jan 15:04")
}
