package draw

import (
	"fmt"
	"strings"
	"time"

	"conduit/internal/textfmt"
)

// Prose makes somebody's text safe to read at length: textfmt.Visible, but with
// tabs and either kind of line ending doing their ordinary jobs.
func Prose(text string) string {
	return textfmt.Visible(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text))
}

// When is a moment, with its date unless it is today.
func When(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("2 Jan 15:04")
}

// Brief makes the first 400 characters of a text safe for one row, so that a huge prompt
// does not slow a repaint.
func Brief(text string) string {
	return textfmt.VisibleLine(fmt.Sprintf("%.400s", text))
}

// OneRow is Brief for prose, whose line breaks become spaces.
func OneRow(text string) string {
	return Brief(strings.Join(strings.Fields(textfmt.Shorten(text, 400)), " "))
}

// Age words a length of time, to the minute.
func Age(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d h %d min", age/time.Hour, age%time.Hour/time.Minute)
	}
	return textfmt.Count(int(age/day), "day")
}

// Tokens is a count of tokens in a few cells, such as 12.3k.
func Tokens(n int64) string {
	if n < 10_000 {
		return fmt.Sprint(n)
	}
	scaled := float64(n) / 1000
	units := "kMB"
	for scaled >= 999.95 && len(units) > 1 {
		scaled /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.1f%c", scaled, units[0])
}
