package controller

import (
	"time"

	"conduit/agent/adapter"
	"conduit/agent/status"
)

// This file gives an exact state to a version that sends no OSC 7501.

func (c *Controller) noteHookState(now time.Time, e adapter.Event) {
	var activity status.Activity
	switch e.Kind {
	case adapter.Prompt, adapter.ToolCall:
		activity = status.Working
	case adapter.Reply:
		activity = status.Done
	case adapter.Failure:
		activity = status.Failed
	case adapter.Interrupt:
		activity = status.Idle
	default:
		return
	}
	c.applyChange(now, c.status.ReportByHook(now, activity, e.Text))
}

func (c *Controller) stepHookState(now time.Time) time.Time {
	if !c.status.View().FromHook || len(c.deps.Gates.All()) > 0 || c.awaitsDecision(now) {
		return time.Time{}
	}
	activity, deadline := c.status.Unannounced(now, c.screen(), c.deps.Terminal.Title())
	if activity != "" {
		c.applyChange(now, c.status.ReportByHook(now, activity, ""))
	}
	return deadline
}
