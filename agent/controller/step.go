package controller

import (
	"time"

	"conduit/agent/calls"
	"conduit/agent/event"
	"conduit/agent/status"
	"conduit/internal/timeutil"
)

// Step brings up to date all that depends on time or on other state. Saved says whether
// the disk has what Stored returns, or has refused it.
//
// It returns when to step again, or zero. Step again too after each save, and when the
// facts or the gates change.
func (c *Controller) Step(now time.Time, saved bool) (deadline time.Time) {
	deadline = c.stepText(now)
	if c.Exited() {
		c.DropGates("the agent exited")
		return time.Time{}
	}
	return timeutil.Earliest(
		deadline,
		c.freeze.step(now),
		c.stepHookState(now),
		c.stepScreenState(now),
		c.stepStatus(now),
		c.stepCalls(now),
		c.stepDraft(now),
		c.stepDialog(now, saved),
		c.stepLimit(now),
		c.stepInbox(now, saved),
		c.stepTurn(now),
	)
}

func (c *Controller) stepText(now time.Time) time.Time {
	actions, deadline := c.text.Step(now)
	if actions.NewText && !c.deps.Kind.Personal() {
		c.deps.Listener.Showing(c.screen().Lines)
	}
	if actions.Settled && !c.Exited() {
		c.raiseFindings(now, actions.Findings)
		c.deps.Terminal.Settle()
	}
	if c.streaming {
		return time.Time{} // the owner steps once the text has settled
	}
	return deadline
}

func (c *Controller) stepStatus(now time.Time) time.Time {
	actions, deadline := c.status.Step(now, status.Observation{
		Screen: c.screen(), LastKey: c.dialog.LastKey(), Frozen: c.freeze.frozen, JobRunning: c.deps.Terminal.JobRunning(),
	})
	if actions.Replied {
		c.emit(event.Replied, "")
	}
	return deadline
}

func (c *Controller) stepCalls(now time.Time) time.Time {
	o := calls.Observation{Working: c.working(), Frozen: c.freeze.frozen}
	for _, g := range c.deps.Gates.All() {
		if g.Hold.AtHook() {
			o.HookGates = append(o.HookGates, g.ID)
		}
	}
	actions, deadline := c.calls.Step(now, o)
	if actions.Interrupt {
		c.interrupt(now)
	}
	for _, id := range actions.Abandoned {
		c.deps.Gates.Withdraw(id, "the agent stopped waiting for it")
		c.deps.Gates.Finish(id)
	}
	return deadline
}

func (c *Controller) stepDraft(now time.Time) time.Time {
	before := c.draft.Text()
	deadline := c.draft.Step(now, c.screen())
	if c.draft.Text() != before {
		c.text.Drafting(c.draft.Text())
	}
	return deadline
}
