// Package limit says when an agent that its usage limit has stopped is to go on. It has
// no timer and does no I/O.
package limit

import (
	"time"

	"conduit/internal/api"
	"conduit/internal/timeutil"
	"conduit/store/config"
)

// margin follows a reset, since the service's clock may be behind ours.
const margin = 10 * time.Second

// afterInput follows the person's last key, which may have sent a prompt that the agent
// has yet to report.
const afterInput = 5 * time.Second

// Stored is the part of a tracker that outlives the server.
type Stored struct {
	// Choice is the person's for this agent. With none, the settings decide.
	Choice *bool `json:"choice,omitempty"`
	// Used counts the times that it has gone on since the person's last prompt.
	Used int `json:"used,omitempty"`
	// Resets is set while the limit has it stopped, whether or not it is to go on.
	Resets time.Time `json:"resets_at,omitzero"`
	// Over means that the latest failure has been dealt with, by going on or by the person.
	Over bool `json:"over,omitempty"`
}

// Tracker follows one agent.
type Tracker struct{ stored Stored }

// New returns a tracker that goes on from stored.
func New(stored Stored) *Tracker { return &Tracker{stored} }

// Stored returns what is to be stored.
func (t *Tracker) Stored() Stored { return t.stored }

// Choose switches going on for this agent, and starts the count afresh.
func (t *Tracker) Choose(on bool) {
	t.stored.Choice = &on
	t.stored.Used = 0
}

// PersonPrompted starts the count afresh.
func (t *Tracker) PersonPrompted() { t.stored.Used = 0 }

// Dismiss calls off going on from the latest failure.
func (t *Tracker) Dismiss() {
	t.stored.Resets = time.Time{}
	t.stored.Over = true
}

// Plan is what the agent will do under these settings.
func (t *Tracker) Plan(settings config.Limits) api.AutoContinue {
	plan := api.AutoContinue{On: settings.AutoContinue, Left: max(0, int(settings.Times)-t.stored.Used)}
	if t.stored.Choice != nil {
		plan.On = *t.stored.Choice
	}
	if plan.On && plan.Left > 0 && !t.stored.Resets.IsZero() {
		plan.At = t.stored.Resets.Add(margin)
	}
	return plan
}

// Observation is what a Step goes by.
type Observation struct {
	Settings config.Limits
	// Failed means that the latest turn has failed, and that no other has begun.
	Failed bool
	// Resets is when the last window that is used up resets, or zero.
	Resets time.Time
	// Engaged means that a gate, a dialog, a draft or a message comes first.
	Engaged bool
	// LastInput is when the person last typed in the pane.
	LastInput time.Time
}

// Step reports whether the agent is to be told to go on now. It returns when to step
// again, or zero.
func (t *Tracker) Step(now time.Time, o Observation) (goOn bool, deadline time.Time) {
	if !o.Failed {
		t.stored.Resets = time.Time{}
		t.stored.Over = false
		return false, time.Time{}
	}
	if !t.stored.Over && o.Resets.After(now) {
		t.stored.Resets = o.Resets
	}
	at := t.Plan(o.Settings).At
	due := timeutil.Later(at, o.LastInput.Add(afterInput))
	switch {
	case at.IsZero():
		return false, time.Time{}
	case now.Before(due):
		return false, due
	case o.Engaged:
		return false, time.Time{}
	}
	t.stored.Used++
	t.Dismiss()
	return true, time.Time{}
}
