package controller

import (
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
)

// stepScreenState follows an agent whose hook does not report the end of every turn, and
// whose screen shows it. The screen is given time to catch up with the hook's last report.
func (c *Controller) stepScreenState(now time.Time) (deadline time.Time) {
	read := c.deps.Kind.StateOnScreen
	if read == nil || !c.status.View().Exact() {
		return time.Time{}
	}
	shown := read(c.screen().Lines)
	drawnAt := c.status.View().ReportedAt.Add(watch.DrawWithin)
	switch {
	case shown == status.Blocked && c.status.View().Reported != status.Working:
		return time.Time{} // between turns, it is a menu that the person has opened
	case shown == status.Blocked:
	case now.Before(drawnAt):
		return drawnAt
	case shown == status.Idle && !c.screen().Settled:
		return time.Time{} // it may be half drawn, and its settling brings another step
	}
	change := c.status.ReportTitle(now, shown)
	if change.To == status.Failed {
		c.status.Report(now, status.Failed, c.lastError)
	}
	c.applyChange(now, change)
	return time.Time{}
}
