package agent

import (
	"fmt"
	"slices"
	"time"

	"conduit/internal/api"
)

const (
	// maxEditedLine is under the 1,024 bytes at which macOS cuts a line that the
	// kernel edits; Linux cuts at 4,096.
	maxEditedLine = 1000
	// deliverAfter is the quiet that an agent with a guessed state is sent a message in.
	deliverAfter = 500 * time.Millisecond
	// enterAfter lets a paste be echoed. A quicker Enter is taken as part of it.
	enterAfter = 150 * time.Millisecond
	// showWithin is how long a busy agent has to show a paste, or to close a menu,
	// before what was typed counts as lost.
	showWithin = 8 * time.Second
	// An idle agent that has not acknowledged a message is given Enter again after
	// nudgeAfter, and reported after maxNudges of those.
	nudgeAfter = 3 * time.Second
	maxNudges  = 3
)

// delivery is how the first message of the inbox is getting on.
type delivery struct {
	// overDraft lets the queued messages pass a draft.
	overDraft bool
	pastedAt  time.Time
	// recent are the last few pastes, each as one line.
	recent    []string
	enteredAt time.Time
	nudges    int
	// boxDrawn is set once the agent shows where it takes input.
	boxDrawn bool
	// unacknowledged is a delivered text that the agent's hook has not mentioned.
	unacknowledged string
}

// obstacle is what a message waits for.
type obstacle struct {
	why string
	// brief ones pass without the person.
	brief bool
}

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
	case len(a.gates()) > 0:
		return obstacle{"a decision is on its way to the agent", true}
	case a.awaitsDecision(), !a.Inbox[0].Pasted && a.asksInPrivate():
		return obstacle{why: "the agent is asking something"}
	case a.draft != "" && !a.overDraft:
		return obstacle{why: "there is an unsent draft in the pane"}
	case len(a.keys) > 0, !a.elapsed(a.keyAt, deliverAfter), !a.elapsed(a.toolCallAt, dialogWithin):
		return obstacle{"a dialog may be open", true}
	case !a.interruptedAt.IsZero(), !a.haltAt.IsZero():
		return obstacle{"the agent has just been interrupted", true}
	case a.state() == api.Starting && !a.Inbox[0].Pasted, a.kind.pastes && !a.pane.Terminal().Modes().BracketedPaste:
		return obstacle{"the agent is starting", true}
	case !a.kind.quickEnter && a.unacknowledged != "" && a.Run.Reported != working:
		return obstacle{"the last message may still be in its input", true}
	case !a.trusted() && !a.Inbox[0].Pasted && !a.elapsed(a.lastText, deliverAfter):
		return obstacle{"the agent is printing", true}
	case !a.trusted() && !a.Inbox[0].Pasted && a.pane.Process().Tree().Dozing():
		// Unread, the text would become the answer to whatever it asks next.
		a.reviewAt(time.Now().Add(deliverAfter))
		return obstacle{"the program is not reading its input", true}
	}
	return obstacle{}
}

func (a *Agent) reviewInbox() {
	a.reviewAcknowledgement()
	for len(a.Inbox) > 0 && a.advance() {
		a.reviewAcknowledgement()
	}
}

func (a *Agent) reviewAcknowledgement() {
	if a.unacknowledged == "" || a.Run.Reported == working || !a.elapsed(a.enteredAt, nudgeAfter) {
		return
	}
	if !a.Run.Hooked && a.shows(a.kind.box.hint) {
		a.unacknowledged = "" // with no hook, an empty box is all that there is to go by
		return
	}
	if a.nudges++; a.nudges > maxNudges {
		a.warning = "it did not acknowledge the message " + excerpt(a.unacknowledged)
		a.unacknowledged = ""
		return
	}
	// A busy agent may take Enter for a new line, and one that is opening a conversation drops it.
	mayBeUnsent := !a.kind.quickEnter || a.inInput(a.unacknowledged)
	if mayBeUnsent && a.draft == "" && !a.awaitsDecision() {
		_ = a.pane.Write([]byte{'\r'})
	}
	a.enteredAt = time.Now()
	a.reviewAt(a.enteredAt.Add(nudgeAfter))
}

// advance takes the first message one step further, if it can.
func (a *Agent) advance() bool {
	if a.Inbox[0].Typing {
		return a.resumeTyping(&a.Inbox[0])
	}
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
	case a.kind.box.hint != "" && a.elapsed(a.pastedAt, showWithin):
		next.Pasted, a.unsaved = false, true
		a.warning = "its input box did not show a message, which is being typed again"
		_ = a.pane.Write([]byte{'U' - '@'})
		return true
	}
	return false
}

func (a *Agent) paste(m *message) bool {
	text, term := a.asTyped(*m), a.pane.Terminal()
	if a.draft != "" {
		text = " " + text
	}
	input := term.EncodePaste(text)
	if a.pane.Process().EditsLines() {
		// Ctrl-D hands the program what is typed so far, without ending the line.
		input = slices.Concat(intersperse(slices.Collect(slices.Chunk(input, maxEditedLine)), []byte{'D' - '@'})...)
	}
	a.expectEcho(*m)
	m.Traces = a.tracesOf(*m)
	if err := a.typeStep(m, input); err != nil {
		a.warning = "a message cannot be delivered: " + err.Error()
		return false
	}
	m.Pasted, a.pastedAt = true, time.Now()
	return true
}

func (a *Agent) asTyped(m message) string {
	if a.pane.Terminal().Modes().BracketedPaste {
		return m.labelled()
	}
	return oneLine(m.labelled()) // or each line would be sent by itself, with no label
}

// expectEcho keeps a message's own words from being taken for a command or a question.
func (a *Agent) expectEcho(m message) {
	a.watcher.Ignore(a.asTyped(m))
	a.recent = append(a.recent[max(0, len(a.recent)-2):], oneLine(m.labelled()))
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

func (a *Agent) enter() {
	_ = a.typeStep(&a.Inbox[0], []byte{'\r'}) // there was room for the paste
	a.delivered()
}

func (a *Agent) delivered() {
	m := a.Inbox[0]
	a.Inbox, a.unsaved = a.Inbox[1:], true
	a.enteredAt, a.overDraft = time.Now(), a.overDraft && len(a.Inbox) > 0
	a.setDraft("")
	a.setNeed("")
	a.tellOf(Delivered, m)
	if a.Run.Hooked || a.kind.box.placeholder {
		a.unacknowledged, a.nudges = m.Text, 0
	}
	a.handOver(m)
}

// finishPaste sends a pasted message ahead of the person's key, so that the two
// do not merge.
func (a *Agent) finishPaste() {
	if len(a.Inbox) > 0 && a.Inbox[0].Pasted && !a.Inbox[0].Typing && !a.awaitsDecision() {
		a.enter()
		a.review()
	}
}

func excerpt(text string) string { return fmt.Sprintf("%.40q", oneLine(text)) }
