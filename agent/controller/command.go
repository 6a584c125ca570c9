package controller

import (
	"time"

	"conduit/agent/calls"
	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// This file is about commands that a shim of the command guard has stopped.

// CommandRun is one such command.
type CommandRun struct {
	// Request stays the same when the shim dials a new server.
	Request          string
	Text, Dir, Chain string
	Verdict          rules.Verdict
}

// gateFor returns the ID of the gate at which a hook or a shim was waiting before it dialled again.
func (c *Controller) gateFor(request string) (gateID string) {
	for _, g := range c.deps.Gates.All() {
		if g.Hold.AtHook() && g.Request == request && request != "" {
			gateID = g.ID
		}
	}
	return gateID
}

// ApproveParts takes the held parts of a tool call that its hook has let go.
func (c *Controller) ApproveParts(callID string, matches []rules.Match) {
	c.approved.AddCall(callID, matches)
}

// approveOnce takes a command on the screen that the person has let go.
func (c *Controller) approveOnce(command string) {
	c.approved.AddOnce(c.policy.JudgeCommand(command, c.deps.Place).Matches)
}

// forgetParts begins a new turn.
func (c *Controller) forgetParts() {
	c.approved = calls.Parts{}
	c.guarded = calls.Parts{}
}

// TakeApproved reports whether the person has let a command go already.
func (c *Controller) TakeApproved(run CommandRun) bool {
	approved := run.Verdict.Action == rules.Hold && c.gateFor(run.Request) == "" && c.approved.Take(run.Verdict.Matches)
	if approved {
		c.guarded.AddOnce(run.Verdict.Matches)
	}
	return approved
}

// ApplyCommand is ApplyHookEvent for a command.
func (c *Controller) ApplyCommand(now time.Time, run CommandRun) (r api.Ruling, gateID string) {
	v := run.Verdict
	held := gate.Gate{Hold: gate.HookCall, Request: run.Request, Gate: api.Gate{
		Source: api.SourceCommand, Text: run.Text, Command: run.Text, Dir: run.Dir, Chain: run.Chain, Rule: v.Rule, Reason: v.Reason, Part: v.Part,
	}}
	c.guarded.AddOnce(v.Matches)
	c.noteInput(now, "")
	gateID = c.gateFor(run.Request)
	switch {
	case gateID != "":
	case c.calls.Halted() != "":
		return api.Ruling{Refusal: c.calls.Halted()}, ""
	case v.Action == rules.Deny:
		denied := c.deps.Gates.Deny(held)
		c.tellOfRefusal(denied)
		return api.Ruling{Refusal: denied.Refusal()}, ""
	case v.Action == rules.Pass:
		return r, ""
	default:
		gateID = c.deps.Gates.Raise(held).ID
	}
	c.calls.HookArrived(gateID)
	return r, gateID
}

func (c *Controller) ruleOnCommand(now time.Time, g gate.Gate) api.Ruling {
	c.noteInput(now, "")
	if g.Outcome == api.Approved {
		return api.Ruling{Approved: true}
	}
	if g.Outcome != api.Withdrawn {
		c.tellOfRefusal(g)
	}
	if g.Outcome == api.Rejected && c.status.View().Hooked {
		c.calls.Halt(now, g.Refusal())
	}
	return api.Ruling{Refusal: g.Refusal()}
}

// tellOfRefusal sends a message, since a script may hide what its commands print.
func (c *Controller) tellOfRefusal(g gate.Gate) {
	text := g.Refusal() + "\nThe command was: " + textfmt.Shorten(g.Text, 200) + "\nIt was started by: " + g.Chain
	if c.inbox.Len() < inbox.MaxWaiting/2 {
		c.inbox.Add(inbox.Letter{Key: g.ID, From: inbox.FromConduit, Text: text})
	}
}

func isCommand(g gate.Gate) bool { return g.Source == api.SourceCommand }
