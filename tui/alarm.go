package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// wakeMsg is sent by a timer to make the model update and redraw.
type wakeMsg struct{}

// alarm is a timer with at most one pending deadline.
type alarm struct {
	timer *time.Timer
}

// set sends msg at the given time, in place of any earlier deadline. The zero time
// cancels.
func (a *alarm) set(at time.Time, send func(tea.Msg), msg tea.Msg) {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
	if !at.IsZero() {
		a.timer = time.AfterFunc(time.Until(at), func() { send(msg) })
	}
}

func (a *alarm) armed() bool { return a.timer != nil }
