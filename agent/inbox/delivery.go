package inbox

import (
	"strings"
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/internal/timeutil"
)

const (
	// EnterAfter lets a paste be echoed. A quicker Enter is taken as part of it.
	EnterAfter = 150 * time.Millisecond
	// Enter is pressed anyway this long after a paste, if the screen never falls quiet.
	enterAnywayAfter      = time.Second
	enterAnywayInBoxAfter = 2 * time.Second
)

// Actions are what follows from a Step. The keys come in this order.
type Actions struct {
	// ClearLine takes back what was pasted, with Ctrl-U.
	ClearLine bool
	Paste     string
	Enter     bool
	// Delivered is a message that has left the queue for the agent.
	Delivered *Message
	// Task is a message that may become the agent's task.
	Task    string
	Warning string
}

// Step moves the first message on, and follows those that have been entered. It returns
// when to step again, or zero. Step again too whenever the disk has caught up.
func (q *Queue) Step(now time.Time, o Observation) (Actions, time.Time) {
	var actions Actions
	q.nudge(now, o, &actions)
	if q.Len() > 0 && !actions.Enter {
		q.advance(now, o, &actions)
	}
	q.stepUnread(now, o)
	return actions, timeutil.Earliest(q.deliveryDeadline(now, o), q.unreadDeadline(now, o))
}

// Busy reports whether a Step could do anything.
func (q *Queue) Busy() bool { return q.Pending() || q.unacknowledged != "" }

func (q *Queue) advance(now time.Time, o Observation, actions *Actions) {
	next := &q.stored.Waiting[0]
	if next.Typing && !q.armed {
		q.recoverStep(now, o, actions)
		return
	}
	wait := q.Obstacle(now, o)
	switch {
	case wait.Why != "":
		q.Disarm()
		if next.Pasted && !wait.Brief && o.Screen.EditsLines {
			// A question came between paste and Enter, and would read the text as its answer.
			next.Pasted = false
			actions.ClearLine = true
		}
	case q.due(now, o):
		q.typeNext(now, o, actions)
	case next.Pasted && q.profile.BoxHint != "" && timeutil.Passed(now, q.pastedAt, watch.ShowWithin):
		q.Disarm()
		next.Pasted = false
		actions.ClearLine = true
		actions.Warning = "its input box did not show a message, which is being typed again"
	default:
		q.Disarm()
	}
}

// due reports whether it is time for the first message's paste, or else for its Enter.
func (q *Queue) due(now time.Time, o Observation) bool {
	next := q.stored.Waiting[0]
	quiet := o.Screen.QuietFor(now, EnterAfter)
	switch {
	case !next.Pasted:
		return timeutil.Passed(now, q.enteredAt, EnterAfter) && !now.Before(q.retryAt)
	case q.profile.QuickEnter && o.Status.Trusted():
		return true
	case q.profile.BoxHint != "":
		return q.showsInBox(next, o.Screen) && (quiet || timeutil.Passed(now, q.pastedAt, enterAnywayInBoxAfter))
	}
	return quiet && o.Screen.ChangedAt.After(q.pastedAt) || timeutil.Passed(now, q.pastedAt, enterAnywayAfter)
}

// typeNext first has the step stored, and takes it once the disk has that.
func (q *Queue) typeNext(now time.Time, o Observation, actions *Actions) {
	next := &q.stored.Waiting[0]
	switch {
	case !q.armed:
		q.arm(o.Screen)
	case !o.Stored:
	case next.Pasted:
		actions.Enter = true
		q.delivered(now, o.Status, actions)
	default:
		q.Disarm()
		next.Traces = tracesOf(*next, o.Screen)
		next.Pasted = true
		q.pastedAt = now
		actions.Paste = q.expectEcho(o.Screen)
		if q.profile.BoxCompletes {
			actions.Paste += " "
		}
		if o.HasDraft {
			actions.Paste = " " + actions.Paste
		}
		if q.profile.QuickEnter && o.Status.Trusted() {
			q.arm(o.Screen)
		}
	}
}

func (q *Queue) arm(screen watch.Screen) {
	next := &q.stored.Waiting[0]
	q.armed = true
	next.Typing = true
	if !next.Pasted {
		next.Traces = tracesOf(*next, screen)
	}
}

// Disarm calls off a paste or an Enter that waits for the disk.
func (q *Queue) Disarm() {
	if q.armed {
		q.armed = false
		q.stored.Waiting[0].Typing = false
	}
}

// PasteFailed takes back the paste that the last Step asked for.
func (q *Queue) PasteFailed() {
	q.Disarm()
	q.stored.Waiting[0].Pasted = false
	q.retryAt = q.pastedAt.Add(nudgeAfter)
}

// expectEcho returns the first message as it is typed, and remembers that.
func (q *Queue) expectEcho(screen watch.Screen) string {
	const remembered = 3
	text := q.stored.Waiting[0].labelled()
	q.recent = append(q.recent[max(0, len(q.recent)+1-remembered):], oneLine(text))
	if screen.BracketedPaste {
		return text
	}
	return oneLine(text) // or each line would be sent by itself, with no label
}

// Resume takes over from the last server. It returns any text that this may have pasted.
func (q *Queue) Resume(now time.Time, screen watch.Screen) (pasted string) {
	q.pastedAt = now
	if q.Len() == 0 || !q.stored.Waiting[0].Pasted && !q.stored.Waiting[0].Typing {
		return ""
	}
	return q.expectEcho(screen)
}

// recoverStep sees from the screen whether the last server took the step that it had
// stored, once the program has had the time to show it.
func (q *Queue) recoverStep(now time.Time, o Observation, actions *Actions) {
	if !timeutil.Passed(now, q.pastedAt, watch.DrawWithin) {
		return
	}
	next := &q.stored.Waiting[0]
	next.Typing = false
	unsent := o.Screen.HasUnsent(next.Text)
	switch {
	case !next.Pasted:
		next.Pasted = unsent || tracesOf(*next, o.Screen) > next.Traces
	case !unsent:
		q.delivered(now, o.Status, actions)
	}
}

// HalfTyped reports whether a message has been pasted and waits for its Enter.
func (q *Queue) HalfTyped() bool {
	return q.Len() > 0 && q.stored.Waiting[0].Pasted && (q.armed || !q.stored.Waiting[0].Typing)
}

// EnterNow sends a half-typed message ahead of the person's key, so that the two do not merge.
func (q *Queue) EnterNow(now time.Time, agent status.View) Actions {
	actions := Actions{Enter: true}
	q.delivered(now, agent, &actions)
	return actions
}

func (q *Queue) delivered(now time.Time, agent status.View, actions *Actions) {
	q.Disarm()
	m := q.stored.Waiting[0]
	q.stored.Waiting = q.stored.Waiting[1:]
	q.enteredAt = now
	q.overDraft = q.overDraft && q.Len() > 0
	actions.Delivered = &m
	if agent.Hooked || q.profile.BoxIsPlaceholder {
		q.unacknowledged = m.Text
		q.nudges = 0
	}
	m.Pasted = false
	m.Behind = agent.Reported == status.Working
	q.stored.AwaitsTurn = q.stored.AwaitsTurn || !m.Behind
	if agent.Hooked || q.profile.HookStartsLate {
		q.stored.Unread = append(q.stored.Unread[max(0, len(q.stored.Unread)+1-MaxWaiting):], m)
	} else if m.Assigns {
		actions.Task = m.Text
	}
}

func (q *Queue) showsInBox(m Message, screen watch.Screen) bool {
	if q.profile.BoxIsPlaceholder {
		return tracesOf(m, screen) > 0 && !screen.Shows(q.profile.BoxHint)
	}
	return tracesOf(m, screen) > m.Traces
}

// tracesOf counts the starts and ends of a message on the screen, and the
// placeholders that agents put for a long one.
func tracesOf(m Message, screen watch.Screen) int {
	text := strings.Join(screen.Lines, "\n")
	words := strings.Fields(m.labelled())
	traces := strings.Count(text, words[0]) + strings.Count(text, "[Pasted")
	for _, line := range screen.Lines {
		// Anywhere but at a line's end, a short word is also in the box's own hint.
		if strings.HasSuffix(strings.TrimRight(line, " │┃"), words[len(words)-1]) {
			traces++
		}
	}
	return traces
}

// deliveryDeadline is the next moment at which time alone may let the first message move.
func (q *Queue) deliveryDeadline(now time.Time, o Observation) time.Time {
	if q.Len() == 0 {
		return time.Time{}
	}
	var poll time.Time
	if q.Obstacle(now, o) == notReading {
		poll = now.Add(deliverAfter)
	}
	return timeutil.Next(now, poll, q.retryAt,
		o.LastKey.Add(deliverAfter),
		o.LastToolCall.Add(DialogWithin),
		o.Screen.ChangedAt.Add(EnterAfter),
		o.Screen.ChangedAt.Add(deliverAfter),
		q.enteredAt.Add(EnterAfter),
		q.pastedAt.Add(watch.DrawWithin),
		q.pastedAt.Add(enterAnywayAfter),
		q.pastedAt.Add(enterAnywayInBoxAfter),
		q.pastedAt.Add(watch.ShowWithin),
	)
}
