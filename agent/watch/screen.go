// Package watch follows the text of one pane: what it shows, when it has settled, and
// which risky commands are new on it. It has no timer and does no I/O.
package watch

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"conduit/gate/screen"
	"conduit/internal/timeutil"
)

// How long programs are given to respond on the screen.
const (
	// DrawWithin is how long a dialog may take to be drawn, or a key to have its effect.
	DrawWithin = time.Second
	// ShowWithin is how long a busy agent has to show a paste, or to close a menu,
	// before what was typed counts as lost.
	ShowWithin = 8 * time.Second
	// IdleAfter is the quiet after which a program that reports no state is called idle.
	IdleAfter = 1500 * time.Millisecond
)

// Screen is a pane at one moment. Its Lines are good until the next output.
type Screen struct {
	Lines []string
	// Cursor is the index of the cursor's line.
	Cursor    int
	ChangedAt time.Time
	// Settled means that the text has stopped changing.
	Settled bool
	Modes
}

// Modes say how the terminal treats input.
type Modes struct {
	BracketedPaste bool
	// EditsLines means that the kernel holds input back until Enter.
	EditsLines bool
	// Echoes means that the kernel shows what is typed.
	Echoes bool
}

// Shows reports whether any line has the text.
func (s Screen) Shows(text string) bool {
	return slices.ContainsFunc(s.Lines, func(line string) bool { return strings.Contains(line, text) })
}

// Blank reports whether nothing is drawn.
func (s Screen) Blank() bool { return strings.TrimSpace(strings.Join(s.Lines, "")) == "" }

// QuietFor reports whether the text has not changed for d.
func (s Screen) QuietFor(now time.Time, d time.Duration) bool {
	return timeutil.Passed(now, s.ChangedAt, d)
}

// CursorLine is the cursor's line, without the space around it.
func (s Screen) CursorLine() string {
	if s.Cursor < 0 || s.Cursor >= len(s.Lines) {
		return ""
	}
	return strings.TrimSpace(s.Lines[s.Cursor])
}

// HasUnsent reports whether the text stands unsent at the cursor.
func (s Screen) HasUnsent(text string) bool {
	words := strings.Fields(text)
	line := s.CursorLine()
	return len(words) > 0 && (strings.HasSuffix(line, words[len(words)-1]) || strings.Contains(line, "[Pasted "))
}

var wantsExactWords = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|\bto confirm\b).*[:>?]$`)

// AsksSecret reports whether the program reads a line that no message may become,
// such as a password. Only the person, in the pane, can answer that.
func (s Screen) AsksSecret() bool {
	line := s.CursorLine()
	return wantsExactWords.MatchString(screen.Ends(line)) || line != "" && s.EditsLines && !s.Echoes
}
