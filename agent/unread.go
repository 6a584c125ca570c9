package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file follows a message from its Enter until the model has it. A busy agent
// keeps it in a queue of its own, which a restart would lose.

// startWithin is how long an agent at rest has to start on a prompt before that is
// given up on. It outlasts the nudges.
const startWithin = (maxNudges + 2) * nudgeAfter

// maxTask bounds the task, in characters.
const maxTask = 2000

// handOver notes a message that has just been entered.
func (a *Agent) handOver(m message) {
	m.Pasted, m.Behind = false, a.Run.Reported == working
	a.Run.AwaitsTurn = a.Run.AwaitsTurn || !m.Behind
	a.Run.Replaying = false
	if a.Run.Hooked {
		a.Unread = append(a.Unread[max(0, len(a.Unread)+1-maxQueued):], m)
	} else if m.Assigns {
		a.offerTask(m.Text)
	}
}

// acknowledge marks the messages that are in a prompt which the agent has taken, and
// reports whether there were any. Some agents join several into one.
func (a *Agent) acknowledge(prompt string) (found bool) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	prompt = words(prompt)
	for i := range a.Unread {
		m := &a.Unread[i]
		before, after, has := strings.Cut(prompt, fmt.Sprintf("%.200s", words(m.labelled())))
		if m.Taken || !has {
			continue
		}
		prompt = before + after
		m.Taken, found = true, true
		if m.Assigns {
			a.offerTask(m.Text)
		}
	}
	a.Unread = slices.DeleteFunc(a.Unread, func(m message) bool { return m.Taken && !(m.Behind && a.kind.takesEarly) })
	return found
}

// forgetRead drops the messages that the agent has taken, once its model has them.
func (a *Agent) forgetRead() {
	if len(a.Unread) > 0 {
		a.Unread = slices.DeleteFunc(a.Unread, func(m message) bool { return m.Taken })
		a.unsaved = true
	}
}

// requeueUnread puts back in the inbox what the model never got.
func (a *Agent) requeueUnread() {
	for i := range a.Unread {
		a.Unread[i].Taken = false
	}
	a.Inbox = append(a.Unread, a.Inbox...)
	a.Unread, a.unsaved = nil, true
}

// pending reports whether the agent has a prompt that it has yet to start on.
func (a *Agent) pending() bool {
	return !a.Run.Exited && (len(a.Inbox) > 0 || len(a.Unread) > 0 || a.Run.AwaitsTurn)
}

// reviewPending stops waiting for a turn that is not coming.
func (a *Agent) reviewPending() {
	if len(a.Unread) == 0 && !a.Run.AwaitsTurn || !a.boxDrawn || a.Run.Reported == working || a.awaitsDecision() {
		return
	}
	patience := startWithin
	if !a.exact() && a.kind.protocol == nil {
		patience = idleAfter
	}
	if a.elapsed(a.enteredAt, patience) && a.elapsed(a.reportedAt, patience) && a.elapsed(a.lastText, idleAfter) {
		a.stopAwaiting()
	}
}

func (a *Agent) stopAwaiting() {
	a.Unread, a.Run.AwaitsTurn, a.unsaved = nil, false, true
	a.reviewAt(time.Now())
}

// offerTask makes a prompt the task, unless the agent has one.
func (a *Agent) offerTask(prompt string) {
	if a.Task == "" {
		a.Task, a.unsaved = fmt.Sprintf("%.*s", maxTask, prompt), true
	}
}

// SetTask replaces the task. With none, the next prompt becomes it.
func (a *Agent) SetTask(text string) {
	defer a.edit()()
	a.Task, a.unsaved = "", true
	a.offerTask(plain(text))
}
