// Package broadcast tells any number of goroutines that something has changed.
//
// A signal carries no value and never blocks its sender. A burst collapses into one
// wake-up, after which the waiter reads the latest state for itself.
package broadcast

import "sync"

// Signal is ready to use as its zero value.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Raise closes. To miss nothing, take it
// before reading the state.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Raise wakes everyone who waits.
func (s *Signal) Raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}
