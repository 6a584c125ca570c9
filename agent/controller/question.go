package controller

import (
	"slices"
	"time"

	"conduit/agent/dialog"
	"conduit/agent/inbox"
	"conduit/gate"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/internal/api"
)

// This file is about questions that are read from the screen. Those that a hook
// reports are in hook.go.

const (
	asksAndWaits = "The agent asks, and waits for the answer."
	questionGone = "the question has gone from the pane"
)

func (c *Controller) observeDialog() dialog.Observation {
	_, message := c.deps.Terminal.Reported()
	o := dialog.Observation{
		Screen: c.screen(), Status: c.status.View(), StatusMessage: message, Pasted: c.inbox.Recent(),
		Rules: c.policy.Prompts(), Folder: c.facts.Folder, Frozen: c.freeze.frozen,
	}
	for _, g := range c.deps.Gates.All() {
		switch {
		case askedBesideDialog(g):
			o.HookAsks = true
		case g.Hold != gate.PaneQuestion:
		case g.IsOpen():
			o.Gates = append(o.Gates, dialog.Gate{ID: g.ID, Text: g.Text})
		default:
			o.Deciding = true
		}
	}
	return o
}

// question returns what the screen asks now. It is the zero Prompt if nothing.
func (c *Controller) question(now time.Time) screen.Prompt {
	prompt, _ := c.dialog.Current(now, c.observeDialog())
	return prompt
}

// awaitsDecision reports whether a key might decide something.
func (c *Controller) awaitsDecision(now time.Time) bool {
	return len(c.openGates()) > 0 || c.dialog.Asking(now, c.observeDialog())
}

func (c *Controller) stepDialog(now time.Time, saved bool) time.Time {
	o := c.observeDialog()
	o.Stored = saved
	actions, deadline := c.dialog.Step(now, o)
	if actions.Press != "" {
		c.deps.Terminal.Press(actions.Press)
	}
	c.withdrawWhere(func(g gate.Gate) bool { return slices.Contains(actions.Withdraw, g.ID) }, questionGone)
	switch {
	case actions.Accept:
		c.choose(*actions.Ask, dialog.Choice{Yes: true})
	case actions.Ask != nil:
		c.ask(*actions.Ask)
	}
	return deadline
}

// ask puts a question to the person, unless they or their policy have answered it.
func (c *Controller) ask(prompt screen.Prompt) {
	approved := c.calls.TakeApproval(func(call string) bool { return prompt.Command != "" && dialog.Same(call, prompt.Command) })
	if approved {
		c.choose(prompt, dialog.Choice{Yes: true})
		return
	}
	g := gate.Gate{Hold: gate.PaneQuestion, Gate: api.Gate{
		Source: api.SourcePrompt, Text: prompt.Text, Command: prompt.Command, Rule: prompt.Rule, Reason: asksAndWaits,
		Routine: c.status.View().Hooked && !prompt.Trust,
	}}
	if len(prompt.Options) > 0 {
		g.Options = prompt.Options
		g.HasYes = len(prompt.Yes) > 0
		g.WantsText = !g.HasYes
	}
	verdict := c.policy.JudgeCommand(prompt.Command, c.deps.Place)
	switch {
	case prompt.Trust:
		g.Reason = "A yes is remembered, for every later agent and worktree of this project."
	case prompt.Command == "":
	case verdict.Action == rules.Pass:
		g.Reason = "The agent asks before it runs this. No rule holds it."
	case c.calls.WasLetThrough(func(call string) bool { return dialog.Same(call, prompt.Command) }):
		g.Reason = "The agent asks before it runs this. What it destroys is saved."
	default:
		g.Rule = verdict.Rule
		g.Reason = verdict.Reason
		g.Part = verdict.Part
		g.Routine = false
	}
	if verdict.Action != rules.Deny || prompt.Command == "" {
		c.deps.Gates.Raise(g)
		return
	}
	denied := c.deps.Gates.Deny(g)
	c.inbox.Add(inbox.Letter{From: inbox.FromConduit, Text: denied.Refusal()})
	c.choose(prompt, dialog.Choice{})
}

func (c *Controller) choose(prompt screen.Prompt, choice dialog.Choice) {
	c.dialog.Choose(prompt, choice, c.observeDialog())
	if prompt.Trust {
		c.status.Restarting()
	}
}
