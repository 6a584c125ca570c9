package agent

import (
	"sync"
	"time"
)

// alarm calls a function at the earliest of the times that it is set for. It has a lock
// of its own, which comes after every other.
type alarm struct {
	ring func()

	mu    sync.Mutex
	timer *time.Timer
	// at is zero while the alarm is not set.
	at time.Time
}

// Set makes sure of a call by the time given. The zero time asks for none.
func (a *alarm) Set(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at.IsZero() || !a.at.IsZero() && !at.Before(a.at) {
		return
	}
	a.at = at
	if a.timer == nil {
		a.timer = time.AfterFunc(time.Until(at), a.fire)
		return
	}
	a.timer.Reset(time.Until(at))
}

func (a *alarm) fire() {
	a.mu.Lock()
	a.at = time.Time{}
	a.mu.Unlock()
	a.ring()
}
