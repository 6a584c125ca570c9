package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/internal/api"
)

// Labels of senders. Every message starts with one, so that no message starts
// with the ! or / that an agent would run.
const (
	FromUser    = "User"
	FromConduit = "Conduit"
)

const (
	maxQueued = 100
	// maxServed is more messages than can be queued between a request and its repeat.
	maxServed = 2 * maxQueued
	// sendPatience is how long AwaitDelivery waits for an obstacle that passes by itself.
	sendPatience = 3 * time.Second
)

type message struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Text string `json:"text"`
	// Assigns means that it becomes the task of an agent that has none.
	Assigns bool `json:"assigns,omitempty"`
	// Behind means that it was entered while the agent worked, and Taken that the
	// agent's hook has told of it.
	Behind bool `json:"behind,omitempty"`
	Taken  bool `json:"taken,omitempty"`
	// Pasted means that the text is in the agent's input, and Enter is not.
	Pasted bool `json:"pasted,omitempty"`
	// Traces counts what was on the screen before the paste and looks like it.
	Traces int `json:"traces,omitempty"`
	// Typing is stored ahead of the paste, and of the Enter. A server that finds it set
	// must see from the screen whether that step was taken.
	Typing bool `json:"typing,omitempty"`
}

func (m message) labelled() string { return "[" + m.From + "] " + m.Text }

// Waiting says what a message waits for, if it is still queued.
func (a *Agent) Waiting(id string) (why string, queued bool) {
	wait, queued := a.waitOf(id)
	return wait.why, queued
}

// AwaitDelivery waits a little for a queued message, and says what became of it.
func (a *Agent) AwaitDelivery(ctx context.Context, id string) api.Delivery {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	for {
		changed := a.fleet.Changed.Next()
		wait, queued := a.waitOf(id)
		if !queued || !wait.brief || ctx.Err() != nil {
			return api.Delivery{Delivered: !queued, Waiting: wait.why}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Letter is a message for Post.
type Letter struct {
	// Key, if set, names the gate or the request that it is for. Posting that again
	// queues nothing more.
	Key        string
	From, Text string
	// Assigns means that it may be a task, as a person's own message to this agent may.
	Assigns bool
}

// Post queues a message and returns its ID.
func (a *Agent) Post(l Letter) (id string, err error) {
	defer a.edit()()
	if err := a.accepts(l.Text); err != nil && !slices.Contains(a.Served, l.Key) {
		return "", err
	}
	return a.enqueue(l), nil
}

func (a *Agent) accepts(text string) error {
	if a.Run.Exited {
		return a.errExited()
	}
	switch a.reviewGuest(); {
	case a.kind.Name == Shell, a.Kind == Exec && a.atShellPrompt():
		return fmt.Errorf("%s is a shell, which would run a message as a command; to type into it, use `conduit keys`", a.Name)
	case a.kind.personal():
		return fmt.Errorf("%s is no agent, and takes no messages", a.Name)
	case len(a.Inbox) >= maxQueued:
		return fmt.Errorf("%s already has %d messages waiting, which is the limit", a.Name, maxQueued)
	}
	return api.CheckText(text)
}

// DeliverNow lets the queued messages go in spite of a draft.
func (a *Agent) DeliverNow() {
	defer a.edit()()
	a.overDraft = len(a.Inbox) > 0
}

func (a *Agent) enqueue(l Letter) (id string) {
	id = a.ID + "-" + cmp.Or(l.Key, rand.Text())
	if slices.Contains(a.Served, l.Key) {
		return id
	}
	if l.Key != "" {
		a.Served = append(a.Served[max(0, len(a.Served)+1-maxServed):], l.Key)
	}
	a.Inbox, a.unsaved = append(a.Inbox, message{ID: id, From: l.From, Text: plain(l.Text), Assigns: l.Assigns}), true
	return id
}

// enqueueFor queues a gate's one message, even if two servers carry its decision out.
func (a *Agent) enqueueFor(gateID, from, text string) {
	a.enqueue(Letter{Key: gateID, From: from, Text: text})
}

func (a *Agent) waitOf(id string) (wait obstacle, queued bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.ContainsFunc(a.Inbox, func(m message) bool { return m.ID == id }) {
		return obstacle{}, false
	}
	if wait = a.obstacle(); wait.why == "" {
		wait = obstacle{"it is being typed", true}
	}
	return wait, true
}

// plain strips what could act as a key: every control character but the newline.
func plain(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(text)
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return -1
		}
		return r
	}, text))
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }
