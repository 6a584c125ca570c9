package agent

import (
	"slices"

	"conduit/gate"
	"conduit/internal/api"
)

// Freeze stops the agent's whole tree at a supervisor gate, unless it is frozen
// already. The text is what was found risky, and the reason says why.
func (a *Agent) Freeze(text, reason string) {
	defer a.edit()()
	if a.Run.Exited || a.stopping || a.kind.personal() || slices.ContainsFunc(a.openGates(), freezes) {
		return
	}
	a.freeze()
	a.raise(gate.Gate{Gate: api.Gate{Source: api.SourceSupervisor, Rule: "supervisor.risky", Text: text, Reason: reason}})
}

// Flag marks the agent as needing the person, until it is next typed to or sent a
// message. An empty why takes the mark off.
func (a *Agent) Flag(why string) {
	defer a.edit()()
	if !a.Run.Exited {
		a.setNeed(why)
	}
}

func (a *Agent) setNeed(why string) {
	if why != a.Run.Need {
		a.Run.Need, a.unsaved = why, true
	}
}
