package controller

import (
	"slices"
	"strings"
	"time"

	"conduit/agent/event"
	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/internal/api"
	"conduit/internal/timeutil"
)

// This file tells history where turns begin and end, as far as no hook says so.

type turnState struct {
	// open means that an agent with no hook has been given input since, and is not quiet yet.
	open  bool
	since time.Time
	// prompt is the last line of the latest one.
	prompt string
	// failure is the last one that was reported.
	failure string
}

// replyLines is how much of the screen stands for the reply of an agent with no hook.
const replyLines = 20

func (c *Controller) guessesTurns() bool { return c.guard() == api.GuardScreen && !c.Exited() }

// Join says that the program has just started.
func (c *Controller) Join() {
	if !c.deps.Kind.Personal() {
		c.emit(event.Joined, "")
	}
}

func (c *Controller) leave(now time.Time) {
	if !c.stopping { // it may have been at work in silence until its end
		c.AtWorkSince(now, now)
	}
	if c.guessesTurns() {
		c.emit(event.TurnEnded, c.endOfScreen())
	}
	if !c.deps.Kind.Personal() {
		c.emit(event.Left, "")
	}
}

// noteInput takes a prompt. With none, the agent is given an answer, and its turn goes on.
func (c *Controller) noteInput(now time.Time, prompt string) {
	if !c.guessesTurns() {
		return
	}
	c.turn.open = true
	c.turn.since = now
	e := event.Event{Kind: event.Entered, Text: prompt, Time: now}
	if prompt == "" {
		e.Kind = event.Resumed
	} else {
		c.turn.prompt = strings.TrimSpace(prompt[strings.LastIndex(prompt, "\n")+1:])
		c.forgetParts()
	}
	c.deps.Listener.Emit(e)
}

// AtWorkSince notes that an agent with no hook has been at work, though it has printed nothing.
func (c *Controller) AtWorkSince(now, since time.Time) {
	if c.guessesTurns() && !c.turn.open {
		c.turn.open = true
		c.turn.since = now
		c.deps.Listener.Emit(event.Event{Kind: event.Resumed, Time: since})
	}
}

func (c *Controller) noteReport(change status.Change) {
	wasBusy := change.From == status.Working || change.From == status.Blocked
	if change.From == status.Blocked {
		c.emit(event.Unblocked, "")
	}
	switch {
	case !c.status.View().Hooked, change.To == status.Working:
	case change.To == status.Blocked:
		c.emit(event.Blocked, "")
	case wasBusy:
		c.emit(event.TurnEnded, "")
	}
}

func (c *Controller) stepTurn(now time.Time) (deadline time.Time) {
	if failure := c.status.View().Error; failure != c.turn.failure {
		c.turn.failure = failure
		if failure != "" {
			c.emit(event.Failed, failure)
		}
	}
	working := c.status.State(false) == api.Running
	switch {
	case !c.guessesTurns(), c.freeze.frozen, slices.ContainsFunc(c.deps.Gates.All(), isCommand):
	case working && !c.turn.open && c.draft.Text() == "" && !c.inbox.Busy():
		c.noteInput(now, "")
	case working, !c.turn.open:
	case c.status.View().Exact() && c.status.View().ReportedAt.After(c.turn.since), timeutil.Passed(now, c.turn.since, watch.IdleAfter):
		c.turn.open = false
		c.emit(event.TurnEnded, c.endOfScreen())
	default:
		deadline = c.turn.since.Add(watch.IdleAfter)
	}
	return deadline
}

// endOfScreen starts below the prompt's echo, if that shows.
func (c *Controller) endOfScreen() string {
	lines := strings.Split(strings.TrimRight(strings.Join(c.screen().Lines, "\n"), " \n"), "\n")
	start := max(0, len(lines)-replyLines)
	for i, line := range lines[:len(lines)-1] {
		if c.turn.prompt != "" && strings.HasSuffix(strings.TrimSpace(line), c.turn.prompt) {
			start = max(start, i+1)
		}
	}
	return strings.Join(lines[start:], "\n")
}
