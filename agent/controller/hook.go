package controller

import (
	"time"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/agent/status"
	"conduit/gate"
	"conduit/gate/rules"
	"conduit/internal/api"
)

// HookRun is one event from the agent's hook.
type HookRun struct {
	adapter.Event
	// Request stays the same when the hook dials a new server.
	Request string
	// Verdict is the policy's, for a tool call.
	Verdict rules.Verdict
}

// ApplyHookEvent returns a ruling, or else the ID of the gate at which the hook is to
// wait. For a gate, call Rule once it has closed, and HookLeft once the hook has hung up.
func (c *Controller) ApplyHookEvent(now time.Time, run HookRun) (r api.Ruling, gateID string) {
	c.noteHookFacts(now, run.Event)
	gateID = c.gateFor(run.Request)
	if gateID == "" {
		r, gateID = c.dispatch(now, run)
		c.noteHookState(now, run.Event)
	}
	if gateID != "" {
		c.calls.HookArrived(gateID)
	}
	return r, gateID
}

// noteHookFacts takes what an event of any kind may say in passing.
func (c *Controller) noteHookFacts(now time.Time, e adapter.Event) {
	if e.Hooked && !c.status.View().Hooked {
		c.status.HookLoaded()
		c.TitleChanged(now)
	}
	if e.State != "" {
		c.applyChange(now, c.status.Report(now, e.State, e.Error))
	}
	if e.Cleared {
		c.conversation = Conversation{Prompted: c.conversation.Prompted}
		c.limit.Dismiss()
	}
	if e.DialogFollows {
		c.calls.Called(now)
	}
}

func (c *Controller) dispatch(now time.Time, run HookRun) (r api.Ruling, gateID string) {
	switch run.Kind {
	case adapter.Prompt:
		r.Briefing = c.calls.Prompted()
		c.applyPrompt(run.Event)
		c.forgetParts()
	case adapter.ToolResult:
		c.approved.EndCall(run.Call.ID)
	case adapter.Interrupt:
		c.withdrawWhere(isHookCall, "the agent was interrupted")
	case adapter.Status:
		if run.Ending != "" {
			c.status.Replied(run.Ending)
			c.lastError = run.Error
		}
	case adapter.Dialog:
		c.calls.Called(now)
		if c.deps.Kind.DialogFirst && (run.Verdict.Action != rules.Pass || c.calls.Halted() != "") {
			c.calls.SkipDialog(run.Call.Text()) // the hook holds or refuses it next, and one decision is enough
			return api.Ruling{Approved: true}, ""
		}
		r.Approved = c.calls.TakeApproval(func(text string) bool { return text == run.Call.Text() })
	case adapter.ToolCall:
		return c.applyToolCall(now, run)
	case adapter.Asks:
		shown := questionGate(run.Question)
		shown.Routine = run.Asking == adapter.AskingInPane
		gateID = c.deps.Gates.Raise(gate.Gate{Hold: gate.HookQuestion, Request: run.Request, Gate: shown}).ID
	case adapter.Read:
		c.inbox.ModelHasRead()
	case adapter.Reply:
		c.status.Replied(run.Ending)
		c.emit(event.Replied, run.Text)
	}
	return r, gateID
}

func (c *Controller) applyPrompt(e adapter.Event) {
	c.conversation.notePrompt(e.Conversation)
	c.status.Prompted()
	c.draft.Prompted(e.Text)
	c.warning = ""
	sender := event.Sender(e.Text)
	if _, isPerson := inbox.PersonOf(sender); e.Text != "" && (sender == "" || isPerson) {
		c.limit.PersonPrompted()
	}
	c.replaying = false
	c.emit(event.Prompted, e.Text)

	messages := c.inbox.Acknowledge(e.Text)
	for _, m := range messages {
		if m.Assigns {
			c.conversation.OfferTask(m.Text)
		}
	}
	if len(messages) == 0 && e.Text != "" {
		c.conversation.OfferTask(e.Text)
		c.withdrawWhere(func(g gate.Gate) bool { return g.Hold == gate.MessageQuestion }, "the person has written in the pane")
	}
}

func (c *Controller) applyToolCall(now time.Time, run HookRun) (r api.Ruling, gateID string) {
	c.calls.Called(now)
	c.dialog.HookDone()
	c.emit(event.CalledTool, run.Call.Text())

	held := gate.Gate{Hold: gate.HookCall, Request: run.Request, Gate: api.Gate{
		Source: api.SourceHook, Text: run.Call.Text(), Command: run.Call.Command, Dir: run.Call.WorkDir(c.deps.Place.Dir),
		Rule: run.Verdict.Rule, Reason: run.Verdict.Reason, Part: run.Verdict.Part,
	}}
	switch {
	case c.calls.Halted() != "":
		return api.Ruling{Refusal: c.calls.Halted(), Stop: true}, ""
	case run.Verdict.Action == rules.Deny:
		return api.Ruling{Refusal: c.deps.Gates.Deny(held).Refusal()}, ""
	case run.Verdict.Action != rules.Pass:
		gateID = c.deps.Gates.Raise(held).ID
	case run.Verdict.Unless != "":
		c.calls.LetThrough(run.Call.Text())
	}

	switch run.Asking {
	case adapter.AskingSoon:
		c.dialog.LeaveToHook(now)
	case adapter.AskingByMessage:
		for _, q := range run.Questions {
			shown := questionGate(q)
			shown.Rule = gate.MessageQuestionRule
			shown.Reason = "The agent asks, and works on. It gets the answer as a message."
			c.deps.Gates.Raise(gate.Gate{Hold: gate.MessageQuestion, Gate: shown})
		}
	}
	return r, gateID
}

// Rule turns a closed gate into what its hook tells the agent.
func (c *Controller) Rule(now time.Time, g gate.Gate) api.Ruling {
	if isCommand(g) {
		return c.ruleOnCommand(now, g)
	}
	if askedBesideDialog(g) && c.status.View().Reported == status.Blocked {
		c.dialog.LeaveToHook(now) // the dialog takes a moment to close
	}
	r, letter := c.calls.Rule(now, g, c.working())
	if letter.Text != "" {
		c.inbox.Add(letter)
	}
	return r
}

// TakeSkippedDialog reports, once, that the agent would have asked about a call by itself.
func (c *Controller) TakeSkippedDialog(call gate.ToolCall) bool {
	return c.calls.TakeSkipped(call.Text())
}

// HookLeft notes that a hook no longer waits at a gate.
func (c *Controller) HookLeft(gateID string) { c.calls.HookLeft(gateID) }

func isHookCall(g gate.Gate) bool { return g.Hold == gate.HookCall }

// askedBesideDialog reports whether a hook waits with a question that the pane shows too.
func askedBesideDialog(g gate.Gate) bool { return g.Hold == gate.HookQuestion && g.Routine }

func questionGate(q adapter.Question) api.Gate {
	return api.Gate{
		Source: api.SourcePrompt, Rule: "prompt.dialog", Reason: asksAndWaits,
		Text: q.Text + q.Details, Options: q.Options, Multiple: q.Multiple, WantsText: q.WantsText,
	}
}
