package controller

import (
	"slices"
	"time"

	"conduit/gate"
	"conduit/internal/api"
)

// pollGatesEvery is how often a freezer looks whether its new gate is on the disk.
const pollGatesEvery = 20 * time.Millisecond

// freezer keeps a program's processes stopped for as long as any Freeze gate is unresolved.
type freezer struct {
	terminal Terminal
	gates    Gates

	frozen bool
	// released are the gates whose decisions have been carried out, but for the thaw.
	released []string
	// unsaved means that a new gate may not be on the disk yet.
	unsaved bool
}

func isFreeze(g gate.Gate) bool { return g.Hold == gate.Freeze }

func (f *freezer) stop() {
	f.terminal.Freeze()
	f.frozen = true
}

// at stops the program at a new gate. Until the disk has that gate, the next server
// would have to find it in the output again.
func (f *freezer) at(shown api.Gate) {
	f.stop()
	f.terminal.ReplayFromHere(true)
	f.unsaved = true
	f.gates.Raise(gate.Gate{Hold: gate.Freeze, Gate: shown})
}

func (f *freezer) step(now time.Time) (deadline time.Time) {
	switch {
	case !f.unsaved:
	case !f.gates.Saved():
		return now.Add(pollGatesEvery)
	default:
		f.unsaved = false
		f.terminal.ReplayFromHere(false)
	}
	return time.Time{}
}

// release lets the program go on, unless another gate holds it too.
func (f *freezer) release(gateID string) (thawed bool) {
	f.released = append(f.released, gateID)
	holds := func(g gate.Gate) bool { return isFreeze(g) && !slices.Contains(f.released, g.ID) }
	if slices.ContainsFunc(f.gates.All(), holds) {
		return false
	}
	f.released = nil
	f.frozen = false
	f.terminal.Thaw()
	return true
}
