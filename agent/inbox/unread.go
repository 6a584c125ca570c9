package inbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/internal/timeutil"
)

// This file follows a message from its Enter until the model has it. A busy agent
// keeps it in a queue of its own, which a restart would lose.

const (
	// An idle agent that has not acknowledged a message is given Enter again after
	// nudgeAfter, and reported after maxNudges of those.
	nudgeAfter = 3 * time.Second
	maxNudges  = 3
	// startWithin is how long an agent at rest has to start on a prompt before that is
	// given up on. It outlasts the nudges.
	startWithin = (maxNudges + 2) * nudgeAfter
)

// Pending reports whether the agent has a prompt that it has yet to start on.
func (q *Queue) Pending() bool { return q.Len() > 0 || q.awaitsModel() }

func (q *Queue) awaitsModel() bool { return len(q.stored.Unread) > 0 || q.stored.AwaitsTurn }

// Acknowledge takes a prompt that the agent's hook has reported, and returns the
// messages that are in it. Some agents join several into one.
func (q *Queue) Acknowledge(prompt string) (found []Message) {
	q.unacknowledged = ""
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	prompt = words(prompt)
	for i, m := range q.stored.Unread {
		before, after, has := strings.Cut(prompt, fmt.Sprintf("%.200s", words(m.labelled())))
		if has && !m.Taken {
			prompt = before + after
			q.stored.Unread[i].Taken = true
			found = append(found, m)
		}
	}
	q.stored.Unread = slices.DeleteFunc(q.stored.Unread, func(m Message) bool {
		inAgentsQueue := m.Behind && q.profile.TakesEarly
		return m.Taken && !inAgentsQueue
	})
	return found
}

// ModelHasRead forgets the messages that the agent has taken.
func (q *Queue) ModelHasRead() {
	q.stored.Unread = slices.DeleteFunc(q.stored.Unread, func(m Message) bool { return m.Taken })
}

// TurnBegan notes that the agent has started on its prompt.
func (q *Queue) TurnBegan() { q.stored.AwaitsTurn = false }

// HandedBack notes that the person has interrupted a working agent, which then puts the
// messages in its own queue back in its input.
func (q *Queue) HandedBack() {
	if len(q.stored.Unread) > 0 {
		q.stopAwaiting()
	}
}

func (q *Queue) stopAwaiting() {
	q.stored.Unread = nil
	q.stored.AwaitsTurn = false
}

// nudge presses Enter again for a message that the agent has not acknowledged.
func (q *Queue) nudge(now time.Time, o Observation, actions *Actions) {
	if q.unacknowledged == "" || o.Status.Reported == status.Working || !timeutil.Passed(now, q.enteredAt, nudgeAfter) {
		return
	}
	if !o.Status.Hooked && o.Screen.Shows(q.profile.BoxHint) {
		q.unacknowledged = "" // with no hook, an empty box is all that there is to go by
		return
	}
	q.nudges++
	if q.nudges > maxNudges {
		actions.Warning = fmt.Sprintf("it did not acknowledge the message %.40q", oneLine(q.unacknowledged))
		q.unacknowledged = ""
		return
	}
	// A busy agent may take Enter for a new line, and one that is opening a conversation drops it.
	mayBeUnsent := !q.profile.QuickEnter || o.Screen.HasUnsent(q.unacknowledged)
	actions.Enter = mayBeUnsent && !o.HasDraft && !o.Asking
	q.enteredAt = now
}

// stepUnread stops waiting for a turn that is not coming.
func (q *Queue) stepUnread(now time.Time, o Observation) {
	if giveUpAt := q.giveUpAt(o); !giveUpAt.IsZero() && !now.Before(giveUpAt) {
		q.stopAwaiting()
	}
}

// giveUpAt is zero while there is no turn to wait for, or a reason for the delay.
func (q *Queue) giveUpAt(o Observation) time.Time {
	if !q.awaitsModel() || !o.Status.Ready || o.Status.Reported == status.Working || o.Asking {
		return time.Time{}
	}
	patience := startWithin
	if !o.Status.Exact() && !q.profile.HasHook {
		patience = watch.IdleAfter
	}
	lastSign := timeutil.Later(q.enteredAt, o.Status.ReportedAt)
	return timeutil.Later(lastSign.Add(patience), o.Screen.ChangedAt.Add(watch.IdleAfter))
}

func (q *Queue) unreadDeadline(now time.Time, o Observation) time.Time {
	if q.unacknowledged == "" {
		return q.giveUpAt(o)
	}
	return timeutil.Next(now, q.giveUpAt(o), q.enteredAt.Add(nudgeAfter))
}
