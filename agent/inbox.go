package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"conduit/wire"
)

// Labels of senders. Every message starts with one, so that no message starts
// with the ! or / that an agent would run.
const (
	FromUser    = "User"
	FromConduit = "Conduit"
)

const (
	maxQueued = 100
	// maxEditedLine is under the 1,024 bytes at which macOS cuts a line that the
	// kernel edits; Linux cuts at 4,096.
	maxEditedLine = 1000
	// deliverAfter is the quiet that an agent with a guessed state is sent a message in.
	deliverAfter = 500 * time.Millisecond
	// enterAfter lets a paste be echoed. A quicker Enter is taken as part of it.
	enterAfter = 150 * time.Millisecond
	// sendPatience is how long Send waits for an obstacle that passes by itself.
	sendPatience = 3 * time.Second
	// acknowledgeWithin is how long an idle agent has to say that it got a message.
	acknowledgeWithin = 10 * time.Second
)

type message struct {
	ID   string `json:"id"`
	From string `json:"from"`
	Text string `json:"text"`
	// Pasted means that the text is in the agent's input, and Enter is not.
	Pasted bool `json:"pasted,omitempty"`
}

func (m message) labelled() string { return "[" + m.From + "] " + m.Text }

// delivery is how the first message of the inbox is getting on.
type delivery struct {
	// overDraft lets the queued messages pass a draft.
	overDraft bool
	pastedAt  time.Time
	enteredAt time.Time
	// unacknowledged is a delivered text that the agent's hook has not mentioned.
	unacknowledged string
}

// obstacle is what a message waits for.
type obstacle struct {
	why string
	// brief ones pass without the person.
	brief bool
}

// Send queues a message, and waits a little to be able to say that it arrived.
func (a *Agent) Send(ctx context.Context, from, text string) (wire.Delivery, error) {
	id, err := a.Post(from, text)
	if err != nil {
		return wire.Delivery{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	for {
		changed := a.fleet.changed.Next()
		wait, queued := a.waitOf(id)
		if !queued || !wait.brief || ctx.Err() != nil {
			return wire.Delivery{Delivered: !queued, Waiting: wait.why}, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Post queues a message and returns its ID.
func (a *Agent) Post(from, text string) (id string, err error) {
	defer a.edit()()
	if a.Run.Exited {
		return "", a.errExited()
	}
	switch a.reviewGuest(); {
	case a.kind.Name == Shell:
		return "", fmt.Errorf("%s is a shell, which would run a message as a command; to type into it, use `conduit keys`", a.Name)
	case len(a.Inbox) >= maxQueued:
		return "", fmt.Errorf("%s already has %d messages waiting, which is the limit", a.Name, maxQueued)
	}
	if err := checkText(text); err != nil {
		return "", err
	}
	return a.enqueue(from, text), nil
}

func checkText(text string) error {
	switch {
	case len(text) > wire.MaxText:
		return fmt.Errorf("the message is %d KB, and the limit is %d KB; put it in a file and send the path", len(text)>>10, wire.MaxText>>10)
	case plain(text) == "":
		return errors.New("the message is empty")
	}
	return nil
}

// DeliverNow lets the queued messages go in spite of a draft.
func (a *Agent) DeliverNow() {
	defer a.edit()()
	a.overDraft = len(a.Inbox) > 0
}

func (a *Agent) enqueue(from, text string) (id string) {
	id = rand.Text()
	a.Inbox, a.unsaved = append(a.Inbox, message{ID: id, From: from, Text: plain(text)}), true
	return id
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

// trusted reports whether the agent would tell us of a dialog.
func (a *Agent) trusted() bool { return a.exact() && a.Run.Hooked }

func (a *Agent) obstacle() obstacle {
	switch gates := a.openGates(); {
	case a.Run.Exited:
		return obstacle{why: "the agent has exited"}
	case a.atShellPrompt():
		return obstacle{why: "the pane is at its shell's prompt"}
	case len(gates) > 0:
		return obstacle{why: "gate " + gates[0].ID + " is open"}
	case a.awaitsDecision():
		return obstacle{why: "the agent is asking something"}
	case a.draft != "" && !a.overDraft:
		return obstacle{why: "there is an unsent draft in the pane"}
	case len(a.keys) > 0, !a.elapsed(a.keyAt, deliverAfter), !a.elapsed(a.toolCallAt, dialogWithin):
		return obstacle{"a dialog may be open", true}
	case !a.interruptedAt.IsZero(), !a.haltAt.IsZero():
		return obstacle{"the agent has just been interrupted", true}
	case a.state() == wire.Starting, a.kind.pastes && !a.pane.Terminal().Modes().BracketedPaste:
		return obstacle{"the agent is starting", true}
	case !a.trusted() && !a.Inbox[0].Pasted && !a.elapsed(a.lastText, deliverAfter):
		return obstacle{"the agent is printing", true}
	}
	return obstacle{}
}

func (a *Agent) reviewInbox() {
	for len(a.Inbox) > 0 && a.advance() {
	}
	if a.unacknowledged != "" && a.Run.Reported != working && a.elapsed(a.enteredAt, acknowledgeWithin) {
		a.warning = "it did not acknowledge the message " + excerpt(a.unacknowledged)
		a.unacknowledged = ""
	}
}

// advance takes the first message one step further, if it can.
func (a *Agent) advance() bool {
	switch next, wait := &a.Inbox[0], a.obstacle(); {
	case wait.why != "":
		if next.Pasted && !wait.brief && a.pane.Process().EditsLines() {
			// A question came between paste and Enter, and would read the text as its answer.
			next.Pasted, a.unsaved = false, true
			_ = a.pane.Write([]byte{'U' - '@'})
		}
		return false
	case !next.Pasted:
		return a.elapsed(a.enteredAt, enterAfter) && a.paste(next)
	case a.kind.quickEnter && a.trusted(), a.echoed():
		a.enter()
		return true
	}
	return false
}

func (a *Agent) paste(m *message) bool {
	text, term := m.labelled(), a.pane.Terminal()
	if !term.Modes().BracketedPaste {
		text = oneLine(text) // or each line would be sent by itself, with no label
	}
	if a.draft != "" {
		text = " " + text
	}
	input := term.EncodePaste(text)
	if a.pane.Process().EditsLines() {
		// Ctrl-D hands the program what is typed so far, without ending the line.
		input = slices.Concat(intersperse(slices.Collect(slices.Chunk(input, maxEditedLine)), []byte{'D' - '@'})...)
	}
	a.watcher.Ignore(text)
	if err := a.pane.Write(input); err != nil {
		a.warning = "a message cannot be delivered: " + err.Error()
		return false
	}
	m.Pasted, a.pastedAt, a.unsaved = true, time.Now(), true
	return true
}

func intersperse[T any](items []T, separator T) (joined []T) {
	for i, item := range items {
		if i > 0 {
			joined = append(joined, separator)
		}
		joined = append(joined, item)
	}
	return joined
}

// echoed reports whether the paste has shown, or has had ample time to.
func (a *Agent) echoed() bool {
	return a.lastText.After(a.pastedAt) && a.elapsed(a.lastText, enterAfter) || a.elapsed(a.pastedAt, time.Second)
}

func (a *Agent) enter() {
	m := a.Inbox[0]
	_ = a.pane.Write([]byte{'\r'}) // there was room for the paste
	a.Inbox, a.unsaved = a.Inbox[1:], true
	a.enteredAt, a.overDraft = time.Now(), a.overDraft && len(a.Inbox) > 0
	a.setDraft("")
	a.setNeed("")
	a.tellOf(Delivered, m)
	if a.Run.Hooked {
		a.unacknowledged = m.Text
	} else if m.From != FromConduit {
		a.Task = m.Text
	}
}

// finishPaste sends a pasted message ahead of the person's key, so that the two
// do not merge.
func (a *Agent) finishPaste() {
	if len(a.Inbox) > 0 && a.Inbox[0].Pasted && !a.awaitsDecision() {
		a.enter()
		a.review()
	}
}

func excerpt(text string) string { return fmt.Sprintf("%.40q", oneLine(text)) }
