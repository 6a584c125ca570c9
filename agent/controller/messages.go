package controller

import (
	"fmt"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/event"
	"conduit/agent/inbox"
	"conduit/internal/api"
)

// Post queues a letter and returns its ID. Name is the agent's.
func (c *Controller) Post(name string, l inbox.Letter) (id string, err error) {
	if !c.inbox.Served(l.Key) {
		err = c.checkMessage(name, l)
	}
	if err != nil {
		return "", err
	}
	return c.inbox.Add(l), nil
}

func (c *Controller) checkMessage(name string, l inbox.Letter) error {
	kind := c.deps.Kind
	switch {
	case c.Exited() && l.From != inbox.FromConduit: // which waits for a restart
		return errExited(name)
	case kind.Name == adapter.Shell, kind.Name == adapter.Exec && c.facts.AtShellPrompt:
		return fmt.Errorf("%s is a shell, which would run a message as a command; to type into it, use `conduit keys`", name)
	case kind.Personal():
		return fmt.Errorf("%s is no agent, and takes no messages", name)
	case c.inbox.Len() >= inbox.MaxWaiting:
		return fmt.Errorf("%s already has %d messages waiting, which is the limit", name, inbox.MaxWaiting)
	}
	return api.CheckText(l.Text)
}

func errExited(name string) error {
	return fmt.Errorf("%s has exited; start it again with `conduit restart %[1]s`", name)
}

// Waiting says what a message waits for, if it is still queued.
func (c *Controller) Waiting(now time.Time, id string) (wait inbox.Obstacle, queued bool) {
	if !c.inbox.Holds(id) {
		return wait, false
	}
	wait = c.inbox.Obstacle(now, c.observeInbox(now))
	if wait.Why == "" {
		wait = inbox.Obstacle{Why: "it is being typed", Brief: true}
	}
	return wait, true
}

// PassDraft lets the queued messages go in spite of a draft.
func (c *Controller) PassDraft() { c.inbox.PassDraft() }

// LastDelivery is when Enter was last pressed for a message.
func (c *Controller) LastDelivery() time.Time { return c.inbox.EnteredAt() }

func (c *Controller) observeInbox(now time.Time) inbox.Observation {
	o := inbox.Observation{
		Screen: c.screen(), Status: c.status.View(), Starting: c.state() == api.Starting,
		AtShellPrompt: c.facts.AtShellPrompt, ReadsInput: c.facts.ReadsInput, HasDraft: c.draft.Text() != "",
		Deciding: len(c.deps.Gates.All()) > 0, Asking: c.awaitsDecision(now),
		Interrupted:  c.draft.JustInterrupted() || c.calls.Halting(),
		PressingKeys: c.dialog.Pressing(), LastKey: c.dialog.LastKey(), LastToolCall: c.calls.LastAt(),
	}
	if open := c.openGates(); len(open) > 0 {
		o.OpenGate = open[0].ID
	}
	return o
}

func (c *Controller) stepInbox(now time.Time, saved bool) time.Time {
	if !c.inbox.Busy() {
		return time.Time{}
	}
	o := c.observeInbox(now)
	o.Stored = saved
	actions, deadline := c.inbox.Step(now, o)
	c.applyInbox(now, actions)
	return deadline
}

func (c *Controller) applyInbox(now time.Time, actions inbox.Actions) {
	if actions.Warning != "" {
		c.warning = actions.Warning
	}
	if actions.ClearLine {
		c.deps.Terminal.Press("\x15") // Ctrl-U, as the kernel's line editor knows it
	}
	if actions.Paste != "" {
		c.paste(actions.Paste)
	}
	if actions.Enter {
		c.deps.Terminal.Press("\r")
	}
	if m := actions.Delivered; m != nil {
		c.clearDraft()
		c.status.SetNeed("")
		c.replaying = false
		c.conversation.OfferTask(actions.Task)
		c.noteInput(now, "["+m.From+"] "+m.Text)
		c.deps.Listener.Emit(event.Event{Kind: event.Delivered, Text: m.Text, MessageID: m.ID})
	}
}

func (c *Controller) paste(text string) {
	c.text.ExpectEcho(text)
	if err := c.deps.Terminal.Paste(text); err != nil {
		c.inbox.PasteFailed()
		c.warning = "a message cannot be delivered: " + err.Error()
	}
}

// DropMessages gives up on all that the model has not got, and returns how many that is.
func (c *Controller) DropMessages() int {
	c.inbox.Requeue()
	dropped := c.inbox.Drop()
	for _, m := range dropped {
		c.deps.Listener.Emit(event.Event{Kind: event.Undelivered, Text: m.Text, MessageID: m.ID})
	}
	return len(dropped)
}
