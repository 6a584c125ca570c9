package controller

import (
	"cmp"
	"fmt"

	"conduit/agent/adapter"
	"conduit/agent/dialog"
	"conduit/agent/inbox"
	"conduit/agent/limit"
	"conduit/agent/status"
)

// Stored is the part of a controller that outlives the server.
type Stored struct {
	Conversation Conversation
	Status       status.Stored
	Inbox        inbox.Stored
	Dialog       dialog.Stored
	Limit        limit.Stored
	// Halted is the refusal for every call from a rejection until the next prompt.
	Halted string
	// Replaying means that it has resumed a conversation, and has been given no prompt.
	Replaying bool
	// Drafting stands in for the draft, which might be a password.
	Drafting bool
}

// Stored returns a copy of what is to be stored.
func (c *Controller) Stored() Stored {
	return Stored{
		Conversation: c.conversation, Status: c.status.View().Stored, Inbox: c.inbox.Stored(), Dialog: c.dialog.Stored(),
		Limit:  c.limit.Stored(),
		Halted: c.calls.Halted(), Replaying: c.replaying, Drafting: c.draft.Text() != "",
	}
}

// ForLaunch is what a new run starts with. Its model has yet to get the undelivered
// messages, and to hear why it was halted.
func (s Stored) ForLaunch(l *adapter.Launch) Stored {
	next := Stored{Conversation: s.Conversation, Inbox: s.Inbox.Requeued(), Halted: s.Halted, Replaying: l.Replays}
	next.Status.Hooked = l.HookVerified
	next.Status.FromHook = l.StateFromHook
	next.Limit.Choice = s.Limit.Choice
	next.Inbox.AwaitsTurn = l.Prompted
	return next
}

// maxTask bounds the task, in characters.
const maxTask = 2000

// Conversation is what an agent works on. It lasts through restarts of the agent.
type Conversation struct {
	// ID is the agent's own name for what a restart resumes.
	ID string
	// Task is the prompt that began the work.
	Task string
	// Prompted means that any prompt among the agent's arguments has been taken.
	Prompted bool
}

// OfferTask makes a prompt the task, unless there is one.
func (c *Conversation) OfferTask(prompt string) {
	c.Task = cmp.Or(c.Task, fmt.Sprintf("%.*s", maxTask, prompt))
}

// notePrompt takes the ID that came with a prompt. A new conversation gets a new task.
func (c *Conversation) notePrompt(id string) {
	if id != "" && c.ID != "" && id != c.ID {
		c.Task = ""
	}
	c.ID = cmp.Or(id, c.ID)
	c.Prompted = true
}

// SetTask replaces the task. With none, the next prompt becomes it.
func (c *Controller) SetTask(text string) {
	c.conversation.Task = ""
	c.conversation.OfferTask(inbox.Plain(text))
}
