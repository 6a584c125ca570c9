// Package inbox queues the messages for one agent, and says when to type each.
//
// A message starts with its sender's label. It is never typed into a dialog, a draft or
// a shell, and it is followed until the model has it. Each paste and each Enter is
// stored before it is typed, so that the next server can tell from the screen whether
// it was. The package has no timer and does no I/O.
package inbox

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Labels of senders. Every message starts with one, so that no message starts
// with the ! or / that an agent would run.
const (
	FromUser    = "User"
	FromConduit = "Conduit"
)

// FromPerson is the label of a person, whose name is empty for the unnamed owner.
func FromPerson(name string) string { return strings.TrimSpace(FromUser + " " + name) }

// PersonOf undoes FromPerson.
func PersonOf(label string) (name string, isPerson bool) {
	kind, name, _ := strings.Cut(label, " ")
	return name, kind == FromUser
}

const (
	// MaxWaiting is how many messages may wait for one agent.
	MaxWaiting = 100
	// maxServed is more messages than can be queued between a request and its repeat.
	maxServed = 2 * MaxWaiting
)

// Letter is a message to be queued.
type Letter struct {
	// Key, if set, names the gate or the request that it is for. Adding that again
	// queues nothing more.
	Key        string
	From, Text string
	// Assigns means that it may be a task, as a person's own message to this agent may.
	Assigns bool
}

// Message is a queued letter, as it is stored.
type Message struct {
	ID      string `json:"id"`
	From    string `json:"from"`
	Text    string `json:"text"`
	Assigns bool   `json:"assigns,omitempty"`
	// Behind means that it was entered while the agent worked.
	Behind bool `json:"behind,omitempty"`
	// Taken means that the agent's hook has reported it.
	Taken bool `json:"taken,omitempty"`
	// Pasted means that the text is in the agent's input, and Enter is not.
	Pasted bool `json:"pasted,omitempty"`
	// Traces counts what was on the screen before the paste and looks like it.
	Traces int `json:"traces,omitempty"`
	// Typing is stored ahead of the paste, and of the Enter. A server that finds it set
	// must see from the screen whether that step was taken.
	Typing bool `json:"typing,omitempty"`
}

func (m Message) labelled() string { return "[" + m.From + "] " + m.Text }

// Stored is the part of a queue that outlives the server.
type Stored struct {
	// Waiting have yet to be entered.
	Waiting []Message
	// Unread have been entered, and the model does not have them yet.
	Unread []Message
	// Served are the keys of the latest letters.
	Served []string
	// AwaitsTurn means that the agent has been given a prompt, and has not started to work.
	AwaitsTurn bool
}

// Requeued is what a new run of the agent starts with: all that the model never got,
// none of it typed.
func (s Stored) Requeued() Stored {
	waiting := slices.Concat(s.Unread, s.Waiting)
	for i, m := range waiting {
		waiting[i] = Message{ID: m.ID, From: m.From, Text: m.Text, Assigns: m.Assigns}
	}
	return Stored{Waiting: waiting, Served: s.Served}
}

// Add returns the messages with a letter at their end, and that letter's ID.
func (s Stored) Add(agentID string, l Letter) (_ Stored, id string) {
	id = agentID + "-" + cmp.Or(l.Key, rand.Text())
	if slices.Contains(s.Served, l.Key) {
		return s, id
	}
	if l.Key != "" {
		s.Served = slices.Concat(s.Served[max(0, len(s.Served)+1-maxServed):], []string{l.Key})
	}
	s.Waiting = slices.Concat(s.Waiting, []Message{{ID: id, From: l.From, Text: Plain(l.Text), Assigns: l.Assigns}})
	return s, id
}

// Profile is how a kind of agent takes its input. adapter.Kind describes the fields.
type Profile struct {
	HasHook, Pastes, QuickEnter, TakesEarly bool
	BoxHint                                 string
	BoxIsPlaceholder, BoxCompletes          bool
	NoQueue, HookStartsLate                 bool
}

// Queue is one agent's messages.
type Queue struct {
	agentID string
	profile Profile
	stored  Stored

	// armed means that this queue has set the first message's Typing, and waits for the disk.
	armed bool
	// overDraft lets the waiting messages pass a draft.
	overDraft bool
	pastedAt  time.Time
	enteredAt time.Time
	// retryAt is when a paste that the terminal refused may be tried again.
	retryAt time.Time
	// recent are the last few pastes, each as one line.
	recent []string
	// unacknowledged is an entered text that the agent's hook has not mentioned.
	unacknowledged string
	nudges         int
}

// New returns a queue of the stored messages.
func New(agentID string, profile Profile, stored Stored) *Queue {
	return &Queue{agentID: agentID, profile: profile, stored: stored.clone()}
}

// Stored returns a copy of what is to be stored.
func (q *Queue) Stored() Stored { return q.stored.clone() }

func (s Stored) clone() Stored {
	s.Waiting = append([]Message(nil), s.Waiting...)
	s.Unread = append([]Message(nil), s.Unread...)
	return s
}

// Add queues a letter and returns its ID.
func (q *Queue) Add(l Letter) (id string) {
	q.stored, id = q.stored.Add(q.agentID, l)
	return id
}

// Requeue puts back in the queue all that the model never got.
func (q *Queue) Requeue() { *q = *New(q.agentID, q.profile, q.stored.Requeued()) }

// Drop empties the queue, and returns the messages that waited.
func (q *Queue) Drop() []Message {
	dropped := q.stored.Waiting
	*q = *New(q.agentID, q.profile, Stored{Served: q.stored.Served})
	return dropped
}

// Served reports whether a letter with this key has been queued.
func (q *Queue) Served(key string) bool { return slices.Contains(q.stored.Served, key) }

// Len counts the messages that wait.
func (q *Queue) Len() int { return len(q.stored.Waiting) }

// Holds reports whether the message with this ID still waits.
func (q *Queue) Holds(id string) bool {
	return slices.ContainsFunc(q.stored.Waiting, func(m Message) bool { return m.ID == id })
}

// PassDraft lets the waiting messages go in spite of a draft.
func (q *Queue) PassDraft() { q.overDraft = q.Len() > 0 }

// Recent returns the last few pastes, each as one line.
func (q *Queue) Recent() []string { return q.recent }

// EnteredAt is when Enter was last pressed for a message.
func (q *Queue) EnteredAt() time.Time { return q.enteredAt }

// Plain strips what could act as a key: every control character but the newline.
func Plain(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(text)
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return -1
		}
		return r
	}, text))
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }
