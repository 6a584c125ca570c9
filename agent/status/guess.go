package status

import (
	"strings"
	"time"

	"conduit/agent/watch"
	"conduit/internal/api"
	"conduit/internal/timeutil"
)

const (
	// Text within echoWithin of a key or a resize is no sign of work.
	echoWithin = 200 * time.Millisecond
	// A guessed stretch of work under minWork is no news when it ends.
	minWork = 3 * time.Second
)

// guess is the state of a program that reports none.
type guess struct {
	state     api.State
	workBegan time.Time
	lastWork  time.Time
}

// SawText counts new text as work, unless the person's last input caused it. It
// reports whether that has changed the guess.
func (t *Tracker) SawText(now, lastInput time.Time) (changed bool) {
	if now.Sub(lastInput) < echoWithin {
		return false
	}
	t.guess.lastWork = now
	if t.guess.state == api.Running || t.profile.Shell {
		return false
	}
	t.guess.state = api.Running
	t.guess.workBegan = now
	if !t.view.Exact() {
		t.view.Ending = ""
	}
	return true
}

// Thawed starts the quiet afresh, since a frozen program's was not its own.
func (t *Tracker) Thawed(now time.Time) { t.guess.lastWork = now }

// stepGuess reports whether a turn has just ended.
func (t *Tracker) stepGuess(now time.Time, o Observation) (replied bool) {
	busy := !timeutil.Passed(now, t.guess.lastWork, watch.IdleAfter)
	if t.profile.Shell && len(o.Screen.Lines) > 0 {
		busy = o.JobRunning
	}
	if busy {
		if t.guess.state == api.Idle {
			t.guess.state = api.Running
			t.guess.workBegan = now
		}
		return false
	}
	wasRunning := t.guess.state == api.Running
	if wasRunning && t.guess.lastWork.Sub(t.guess.workBegan) >= minWork {
		t.mark(api.Finished)
	}
	t.guess.state = api.Idle
	if t.profile.Personal {
		return false
	}
	if o.Screen.AsksSecret() || strings.HasSuffix(o.Screen.CursorLine(), "?") {
		t.guess.state = api.AwaitingInput
	}
	return wasRunning
}
