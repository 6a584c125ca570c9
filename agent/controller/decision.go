package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/dialog"
	"conduit/agent/inbox"
	"conduit/agent/status"
	"conduit/gate"
	"conduit/internal/api"
)

// CheckDecision says why a decision would not reach what an open gate holds, if it would
// not. Name is the agent's.
func (c *Controller) CheckDecision(now time.Time, name string, g gate.Gate, outcome api.Outcome) error {
	if g.Hold != gate.PaneQuestion {
		return nil
	}
	prompt := c.question(now)
	switch {
	case c.freeze.frozen:
		return fmt.Errorf("%s is frozen at another gate; decide that one first", name)
	case !dialog.Same(prompt.Text, g.Text):
		c.withdrawWhere(func(other gate.Gate) bool { return other.ID == g.ID }, questionGone)
		return fmt.Errorf("gate %s is withdrawn: its question has gone from the pane", g.ID)
	case outcome == api.Approved && len(prompt.Yes) == 0:
		return fmt.Errorf("this question has no plain yes; answer it in the pane, with `conduit attach %s`", name)
	}
	return nil
}

// CarryOut gives a decided gate's outcome to the agent. If a second server does that again,
// the agent gets no second answer. A frozen agent stays so until Release. CarryOut reports
// whether the person has trusted the folder.
func (c *Controller) CarryOut(now time.Time, g gate.Gate) (trustsFolder bool) {
	if g.Outcome == api.Approved && g.Command != "" {
		c.approveOnce(g.Command)
	}
	switch {
	case c.Exited():
	case g.Hold == gate.PaneQuestion:
		return c.answerInPane(now, g)
	case g.Hold == gate.MessageQuestion && g.Outcome == api.Answered:
		c.inbox.Add(inbox.Letter{Key: g.ID, From: inbox.FromPerson(g.Person), Text: adapter.AnswerText(g.Text, g.Words)})
	case g.Hold == gate.MessageQuestion:
		c.inbox.Add(inbox.Letter{Key: g.ID, From: inbox.FromPerson(g.Person), Text: strings.TrimSpace(`I will not answer "` + g.Text + `". ` + g.Words)})
	case g.Hold == gate.Freeze && g.Outcome != api.Approved:
		c.interrupt(now)
		c.inbox.Add(inbox.Letter{Key: g.ID, From: inbox.FromConduit, Text: g.Refusal()})
	}
	return false
}

func (c *Controller) answerInPane(now time.Time, g gate.Gate) (trustsFolder bool) {
	prompt := c.question(now)
	fresh := c.dialog.TakeUp(g.ID)
	if !fresh || !dialog.Same(prompt.Text, g.Text) {
		return false
	}
	choice := dialog.Choice{Yes: g.Outcome == api.Approved}
	if g.Outcome != api.Rejected {
		choice.Option = slices.Index(g.Options, g.Words) + 1
	}
	c.noteInput(now, "")
	c.choose(prompt, choice)
	if choice == (dialog.Choice{}) && g.Words != "" {
		// Words are never typed at the question, which might read them as a yes.
		c.inbox.Add(inbox.Letter{Key: g.ID, From: inbox.FromPerson(g.Person), Text: g.Words})
	}
	return choice.Yes && prompt.Trust
}

// Release ends a decided gate's part in a freeze.
func (c *Controller) Release(now time.Time, gateID string) {
	thawed := c.freeze.release(gateID)
	if thawed {
		c.streaming = false
		c.text.Thawed(now)
		c.status.Thawed(now)
	}
}

// FreezeForSupervisor stops the program at a gate, unless it is stopped already.
func (c *Controller) FreezeForSupervisor(text, reason string) {
	if !c.Exited() && !c.stopping && !c.deps.Kind.Personal() && !slices.ContainsFunc(c.openGates(), isFreeze) {
		c.freeze.at(api.Gate{Source: api.SourceSupervisor, Rule: "supervisor.risky", Text: text, Reason: reason})
	}
}

// SetNeed marks the agent as needing the person. An empty why takes the mark off.
func (c *Controller) SetNeed(why string) {
	if !c.Exited() {
		c.status.SetNeed(why)
	}
}

// Interrupt ends the agent's turn for the person, with any call that waits at a gate. Name is the agent's.
func (c *Controller) Interrupt(now time.Time, name string) error {
	if c.freeze.frozen {
		return fmt.Errorf("%s is frozen at a gate; decide that first", name)
	}
	if state := c.state(); state == api.Running || state == api.Gated || c.status.View().Reported == status.Blocked {
		c.withdrawWhere(isHookCall, "the user interrupted the agent")
		c.interrupt(now)
	}
	return nil
}

// interrupt ends the agent's turn.
func (c *Controller) interrupt(now time.Time) {
	c.status.Interrupted()
	keys := c.deps.Kind.InterruptKeys
	if keys == nil {
		signalled := c.deps.Terminal.Interrupt()
		if signalled {
			return
		}
		keys = []string{"C-c"}
	}
	c.deps.Terminal.Press(c.dialog.Interrupt(now, keys...))
}

// DropGates withdraws and forgets every gate.
func (c *Controller) DropGates(why string) {
	for _, g := range c.deps.Gates.All() {
		c.deps.Gates.Withdraw(g.ID, why)
		c.deps.Gates.Finish(g.ID)
	}
}
