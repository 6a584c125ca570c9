package controller

import (
	"fmt"
	"time"

	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/limit"
	"conduit/internal/api"
	"conduit/store/config"
)

const goOnText = "Your usage limit has reset. Go on from where it stopped you."

// TurnFailed reports whether the latest turn has failed, as one does at a usage limit.
func (c *Controller) TurnFailed() bool { return c.status.View().Error != "" && !c.Exited() }

// ChooseAutoContinue switches going on after a usage limit, for this agent.
func (c *Controller) ChooseAutoContinue(on bool) { c.limit.Choose(on) }

// AutoContinue is what the agent does at a usage limit, under these settings.
func (c *Controller) AutoContinue(settings config.Limits) api.AutoContinue {
	return c.limit.Plan(settings)
}

// waitingToContinue is zero unless a limit has stopped an agent that is set to go on.
func (c *Controller) waitingToContinue() api.AutoContinue {
	plan := c.limit.Plan(c.facts.Limits)
	if !plan.On || !c.TurnFailed() || c.limit.Stored().Resets.IsZero() {
		return api.AutoContinue{}
	}
	return plan
}

// stepLimit queues the message only when nothing is in its way. Behind a draft, it
// would arrive after the person had moved on.
func (c *Controller) stepLimit(now time.Time) time.Time {
	o := limit.Observation{Settings: c.facts.Limits, Failed: c.TurnFailed(), Resets: c.facts.LimitResets, LastInput: c.lastInput}
	if o.Failed {
		o.Engaged = c.draft.Text() != "" || c.inbox.Pending() || c.awaitsDecision(now)
	}
	goOn, deadline := c.limit.Step(now, o)
	if goOn {
		c.inbox.Add(inbox.Letter{From: inbox.FromConduit, Text: goOnText})
		c.emit(event.Continued, fmt.Sprintf("its usage limit has reset, so it is told to go on (%d left)", c.limit.Plan(o.Settings).Left))
	}
	return deadline
}
