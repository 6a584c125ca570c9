package supervisor

import (
	"time"

	"conduit/internal/timeutil"
)

// An agent may cost maxBurst calls at once, and one more each callEvery: at most 30 in any hour.
const (
	maxBurst  = 10
	callEvery = 3 * time.Minute
	// maxCalls is the most that one reading makes. It starts only once it could make them all.
	maxCalls = 4
)

// allowance is the model calls that are left for one agent.
type allowance struct {
	// fullAt is when all that has been spent is made up for.
	fullAt time.Time
}

func (a *allowance) spend(now time.Time, calls int) {
	a.fullAt = timeutil.Later(a.fullAt, now).Add(time.Duration(calls) * callEvery)
}

// nextReading is when there is enough for one.
func (a *allowance) nextReading() time.Time { return a.fullAt.Add(-(maxBurst - maxCalls) * callEvery) }
