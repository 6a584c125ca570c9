package harness

import (
	"flag"
	"strings"
	"time"
)

// patience only catches a hang. Under the race detector on a shared core, a command that
// moves tens of megabytes can take a minute.
var patience = flag.Duration("patience", 3*time.Minute, "how long a test waits for a condition")

// Until waits for the condition, and ends the test if it never comes.
func (s *Sandbox) Until(what string, condition func() bool) {
	s.t.Helper()
	if !eventually(condition) {
		s.t.Fatalf("waited %s until %s", *patience, what)
	}
}

// Throughout checks that the condition holds for the whole span. It is for what
// a timer in Conduit must not do; anything else has an event to wait for.
func (s *Sandbox) Throughout(span time.Duration, what string, condition func() bool) {
	s.t.Helper()
	if poll(span, func() bool { return !condition() }) {
		s.t.Fatalf("it stopped being true that %s", what)
	}
}

func eventually(condition func() bool) bool { return poll(*patience, condition) }

// poll checks the condition at growing intervals, since most checks start a process.
func poll(span time.Duration, condition func() bool) bool {
	deadline := time.Now().Add(span)
	for pause := 5 * time.Millisecond; !condition(); pause = min(2*pause, 150*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// ContainsAll reports whether text has every one of the parts.
func ContainsAll(text string, parts ...string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}
