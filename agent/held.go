package agent

import (
	"time"

	"conduit/internal/api"
)

// redialWithin is how long a held hook has to find a new server.
const redialWithin = 10 * time.Second

func (a *Agent) withdrawHeld(why string) {
	for _, g := range a.openGates() {
		if g.Source == api.SourceHook {
			a.fleet.Gates.Withdraw(g.ID, why) // its hook collects it
		}
	}
}

// hookLeft runs when a hook has taken its verdict, or was ended without one.
func (a *Agent) hookLeft(id string) {
	defer a.edit()()
	if a.waiting[id]--; a.waiting[id] <= 0 {
		delete(a.waiting, id)
		a.dropUnattended(id)
	}
}

// dropUnattended withdraws a hook's gate at which no hook waits.
func (a *Agent) dropUnattended(id string) {
	if a.waiting[id] == 0 {
		a.withdraw(id, "the agent stopped waiting for it")
	}
}

// reviewRedial gives up on the hooks that waited at the last server and have not
// come to this one. A frozen hook cannot dial, so its time starts at the thaw.
func (a *Agent) reviewRedial() {
	switch {
	case len(a.unattended) == 0:
		return
	case a.frozen:
		a.redialFrom = time.Time{}
		return
	case a.redialFrom.IsZero():
		a.redialFrom = time.Now()
	}
	if a.elapsed(a.redialFrom, redialWithin) {
		for _, id := range a.unattended {
			a.dropUnattended(id)
		}
		a.unattended = nil
	}
}
