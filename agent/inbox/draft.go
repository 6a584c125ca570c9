package inbox

import (
	"time"
	"unicode/utf8"

	"conduit/agent/watch"
)

// maxDraft bounds what is remembered of unsent text.
const maxDraft = 16 << 10

// Draft follows the text that the person has typed and not sent, behind which messages
// wait. The zero Draft is empty.
type Draft struct {
	text string
	// lastPrompt is what the agent took last. It may put that back in its input when
	// it is interrupted.
	lastPrompt    string
	interruptedAt time.Time
}

// Text is what has been typed since the last Enter, Ctrl-C or Ctrl-U.
func (d *Draft) Text() string { return d.text }

// Type adds text.
func (d *Draft) Type(text string) {
	d.text += text
	d.text = d.text[max(0, len(d.text)-maxDraft):]
}

// Backspace takes off the last character.
func (d *Draft) Backspace() {
	_, size := utf8.DecodeLastRuneInString(d.text)
	d.text = d.text[:len(d.text)-size]
}

// Clear empties the draft.
func (d *Draft) Clear() { d.text = "" }

// Send empties the draft on the person's Enter.
func (d *Draft) Send() {
	d.text = ""
	d.interruptedAt = time.Time{}
}

// Prompted notes the prompt that the agent has taken.
func (d *Draft) Prompted(prompt string) { d.lastPrompt = prompt }

// Interrupt notes that the agent's turn was cut short.
func (d *Draft) Interrupt(now time.Time) { d.interruptedAt = now }

// JustInterrupted reports whether the last prompt may yet come back as a draft.
func (d *Draft) JustInterrupted() bool { return !d.interruptedAt.IsZero() }

// Step counts a prompt that is back in the agent's input as a draft. It returns when
// to step again, or zero.
func (d *Draft) Step(now time.Time, screen watch.Screen) time.Time {
	if !d.JustInterrupted() {
		return time.Time{}
	}
	if due := d.interruptedAt.Add(watch.DrawWithin); now.Before(due) {
		return due
	}
	d.interruptedAt = time.Time{}
	if d.text == "" && screen.HasUnsent(d.lastPrompt) {
		d.text = d.lastPrompt
	}
	return time.Time{}
}
