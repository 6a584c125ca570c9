package inbox

import (
	"time"

	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/internal/timeutil"
)

const (
	// deliverAfter is the quiet that an agent with a guessed state is sent a message in.
	deliverAfter = 500 * time.Millisecond
	// DialogWithin is how soon after a tool call the agent's own dialog may open.
	DialogWithin = 500 * time.Millisecond
)

// Observation is all that a queue knows of its agent.
type Observation struct {
	Screen watch.Screen
	Status status.View
	// Starting means that the agent's state is api.Starting.
	Starting bool
	// AtShellPrompt means that keys would reach a shell, which would run them.
	AtShellPrompt bool
	// ReadsInput is false while every process is known to wait for something else.
	ReadsInput bool
	// HasDraft means that the person has typed text and not sent it.
	HasDraft bool

	// OpenGate is the ID of one of the agent's open gates, if it has any.
	OpenGate string
	// Deciding means that a decision has yet to reach the agent.
	Deciding bool
	// Asking means that a key might answer a question.
	Asking bool
	// Interrupted means that the agent has just been interrupted, or is about to be.
	Interrupted bool
	// PressingKeys means that Conduit has keys left to press. It last pressed one at LastKey.
	PressingKeys bool
	LastKey      time.Time
	LastToolCall time.Time

	// Stored means that the disk has what Queue.Stored returns, or has refused it.
	Stored bool
}

// Obstacle is what a message waits for. The zero Obstacle is none.
type Obstacle struct {
	Why string
	// Brief ones pass without the person.
	Brief bool
}

var notReading = Obstacle{"the program is not reading its input", true}

// Obstacle says what the first message waits for. There must be one.
func (q *Queue) Obstacle(now time.Time, o Observation) Obstacle {
	fresh := !q.stored.Waiting[0].Pasted
	// An agent that is not trusted to report a dialog is judged by its screen and its processes.
	wary := fresh && !o.Status.Trusted()
	switch {
	case o.Status.Exited:
		return Obstacle{Why: "the agent has exited"}
	case o.AtShellPrompt:
		return Obstacle{Why: "the pane is at its shell's prompt"}
	case o.OpenGate != "":
		return Obstacle{Why: "gate " + o.OpenGate + " is open"}
	case o.Deciding:
		return Obstacle{"a decision is on its way to the agent", true}
	case o.Asking, wary && o.Screen.AsksSecret():
		return Obstacle{Why: "the agent is asking something"}
	case o.HasDraft && !q.overDraft:
		return Obstacle{Why: "there is an unsent draft in the pane"}
	case o.PressingKeys, !timeutil.Passed(now, o.LastKey, deliverAfter), !timeutil.Passed(now, o.LastToolCall, DialogWithin):
		return Obstacle{"a dialog may be open", true}
	case o.Interrupted:
		return Obstacle{"the agent has just been interrupted", true}
	case fresh && q.profile.NoQueue && o.Status.Reported == status.Working:
		return Obstacle{Why: "the agent takes no message until its turn ends"}
	case fresh && o.Starting, q.profile.Pastes && !o.Screen.BracketedPaste:
		return Obstacle{"the agent is starting", true}
	case !q.profile.QuickEnter && q.unacknowledged != "" && o.Status.Reported != status.Working:
		return Obstacle{"the last message may still be in its input", true}
	case wary && !o.Screen.QuietFor(now, deliverAfter):
		return Obstacle{"the agent is printing", true}
	case wary && !o.ReadsInput:
		return notReading // unread, the text would become the answer to whatever it asks next
	}
	return Obstacle{}
}
