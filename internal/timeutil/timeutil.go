// Package timeutil compares moments. The zero time stands for "never".
package timeutil

import "time"

// Passed reports whether d has passed between since and now.
func Passed(now, since time.Time, d time.Duration) bool { return !now.Before(since.Add(d)) }

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earliest returns the first of the times that are not zero.
func Earliest(times ...time.Time) time.Time { return Next(time.Time{}, times...) }

// Next returns the first of the times that come after now, or zero if none does.
func Next(now time.Time, times ...time.Time) (next time.Time) {
	for _, t := range times {
		if t.After(now) && (next.IsZero() || t.Before(next)) {
			next = t
		}
	}
	return next
}
