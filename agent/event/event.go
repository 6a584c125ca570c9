// Package event names what agents do, for the parts of the server that follow them.
package event

import (
	"strings"
	"time"

	"conduit/internal/api"
)

// Kind says what an Event is.
type Kind string

// The kinds. The comment says what Text is.
const (
	Started     Kind = "started"     // the agent's kind
	Exited      Kind = "exited"      // how
	Removed     Kind = "removed"     // empty
	Prompted    Kind = "prompted"    // the prompt, if its hook reports that
	CalledTool  Kind = "called"      // the command or call, if its hook reports that
	Replied     Kind = "replied"     // its last words at a turn's end, if its hook reports them
	Paused      Kind = "paused"      // empty; it reports that it is no longer working
	Mentioned   Kind = "mentioned"   // a risky command that it printed but is not known to have run
	Delivered   Kind = "delivered"   // the message
	Undelivered Kind = "undelivered" // the message, which was dropped
	Continued   Kind = "continued"   // in words, that it is told to go on after a usage limit

	// These mark out turns for history.
	Entered   Kind = "entered"    // what an agent with no hook is given as a prompt
	Resumed   Kind = "resumed"    // empty; an agent with no hook works again, with no new prompt
	Blocked   Kind = "blocked"    // empty; a dialog of its own has opened
	Unblocked Kind = "unblocked"  // empty
	TurnEnded Kind = "turn ended" // the end of the screen, if it has no hook
	Failed    Kind = "failed"     // why its turn failed
	Joined    Kind = "joined"     // empty; an agent's program has begun to run in the pane
	Left      Kind = "left"       // empty; it has ended
)

// Event is one thing that an agent did, or that was done to it.
type Event struct {
	Kind Kind
	Text string
	// MessageID is what Agent.Post returned, for Delivered and Undelivered.
	MessageID string

	AgentID   string
	Agent     string
	ProjectID string
	// AgentKind and Dir are those of the program that runs in the pane.
	AgentKind, Dir string
	// Unhooked means that the kind has no hook at all.
	Unhooked bool
	// Time is set for Entered and Resumed. It is from before the program could act.
	Time time.Time
	// Used is set for Left and Removed.
	Used api.Usage
}

// Sender is the label of the message that a prompt starts with, such as "User" or
// "Conduit". It is empty for a prompt that was typed in the pane.
func Sender(prompt string) string {
	label, _, closed := strings.Cut(strings.TrimSpace(prompt), "] ")
	if sender, opened := strings.CutPrefix(label, "["); opened && closed && !strings.ContainsAny(sender, "#\n") {
		return sender
	}
	return ""
}

// Listener is given every event. All but Removed come under the agent's lock, so it
// must not wait for the disk or call the agent.
type Listener func(Event)

// Reader follows agents' text, under the same lock. It is given nothing of a shell in
// which no agent runs. The slices are good only during the call.
type Reader interface {
	// Scrolled is given each line that leaves the screen, also in a flood.
	Scrolled(agentID string, line []byte)
	// Showing is given the lines on the screen, soon after they have changed.
	Showing(agentID string, lines []string)
}
