package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// woken is the coming of a moment that the model asked to be told of.
type woken struct{}

// alarm is a timer that is armed for one moment at most.
type alarm struct {
	timer *time.Timer
}

// set replaces the moment; the zero time is none.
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
