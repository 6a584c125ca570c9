package textfmt

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Count is a number and a noun that agrees with it.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Shorten cuts text after so many characters, and marks the cut.
func Shorten(text string, runes int) string {
	if kept := fmt.Sprintf("%.*s", runes, text); len(kept) < len(text) {
		return kept + "…"
	}
	return text
}

// Some lists the first few names, and counts the rest.
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), Thousands(len(names)-most))
	}
	return strings.Join(names, ", ")
}

// Stopwatch writes a length of time as 4:05 or 1:04:05.
func Stopwatch(d time.Duration) string {
	s := int(max(d, 0).Seconds())
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}
