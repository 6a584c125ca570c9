package widget

import "time"

// inputDelay is as long as a gate's.
const inputDelay = 500 * time.Millisecond

// InputDelay keeps a key that was meant for something else from accepting an offer. Restart
// it when the offer appears, and on each key that comes too soon.
type InputDelay struct{ until time.Time }

// Restart starts the delay afresh.
func (d *InputDelay) Restart() { d.until = time.Now().Add(inputDelay) }

// Over reports whether a key counts now.
func (d *InputDelay) Over() bool { return !time.Now().Before(d.until) }

// Due returns when the delay ends, or the zero time if it has.
func (d *InputDelay) Due(now time.Time) time.Time {
	if now.Before(d.until) {
		return d.until
	}
	return time.Time{}
}
