package status

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"conduit/agent/watch"
	"conduit/internal/timeutil"
)

// This file is for versions that send no OSC 7501. Their hooks say when a turn begins
// and ends, but not when Claude Code is interrupted, nor when Codex fails.

// ReportByHook is Report for a state that follows from an event of the hook. It does
// nothing for an agent that reports its state itself.
func (t *Tracker) ReportByHook(now time.Time, activity Activity, reason string) Change {
	if !t.view.FromHook {
		return Change{}
	}
	return t.Report(now, activity, reason)
}

// ReportsItself notes that the agent has sent its state after all.
func (t *Tracker) ReportsItself() { t.view.FromHook = false }

// Unannounced finds the rest that no hook announces: that before the first prompt, and
// that after a turn which was cut short. While an agent works, both its title and its
// screen move. The caller knows that it waits at no gate or dialog.
//
// It returns the state to report, if any, and else when to look again.
func (t *Tracker) Unannounced(now time.Time, screen watch.Screen, title string) (Activity, time.Time) {
	v := t.view
	if !v.FromHook || !v.Hooked || v.Exact() && v.Reported != Working || screen.Blank() || spins(title) {
		return "", time.Time{}
	}
	restsAt := timeutil.Later(screen.ChangedAt, v.ReportedAt).Add(watch.IdleAfter)
	switch {
	case now.Before(restsAt):
		return "", restsAt
	case v.Exact() && t.endsInError(screen.Lines):
		return Failed, time.Time{}
	}
	return Idle, time.Time{}
}

// spins reports whether a title starts with a spinner, of Braille or of half circles.
func spins(title string) bool {
	first, _ := utf8.DecodeRuneInString(title)
	return '\u2800' <= first && first <= '\u28ff' || strings.ContainsRune("◐◑◒◓", first)
}

// endsInError reports whether the text above the input box ends in an error.
func (t *Tracker) endsInError(lines []string) bool {
	const boxAndError = 8
	written := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" })
	return t.profile.ErrorMark != "" && slices.ContainsFunc(written[max(0, len(written)-boxAndError):], func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), t.profile.ErrorMark)
	})
}
