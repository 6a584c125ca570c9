package controller

import (
	"fmt"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"conduit/agent/status"
	"conduit/gate"
)

// This file follows the input that the owner writes to the terminal.

// Typist says how far input is trusted.
type Typist bool

// Input from inside a pane must not be able to answer a question.
const (
	Person  Typist = true
	Program Typist = false
)

// BeforeInput refuses input that may not be written now. Name is the agent's.
func (c *Controller) BeforeInput(now time.Time, name string, who Typist) error {
	switch {
	case c.Exited():
		return errExited(name)
	case c.freeze.frozen:
		return fmt.Errorf("%s is frozen at a gate, so the input was dropped; decide the gate first", name)
	case who == Program && c.awaitsDecision(now):
		return fmt.Errorf("%s waits for a person's decision, and nothing started inside a pane may type into it", name)
	}
	if c.inbox.HalfTyped() && !c.awaitsDecision(now) {
		c.applyInbox(now, c.inbox.EnterNow(now, c.status.View()))
	}
	c.lastInput = now
	if who == Person {
		c.noteAnswerInPane()
	}
	return nil
}

// noteAnswerInPane takes a key at a question about a command as a yes. After a no, the command does not come.
func (c *Controller) noteAnswerInPane() {
	for _, g := range c.openGates() {
		if g.Hold == gate.PaneQuestion && g.Command != "" && g.ID != c.answeredInPane {
			c.answeredInPane = g.ID
			c.approveOnce(g.Command)
		}
	}
}

// LastInput is when the person last typed, and so may be waiting for an echo.
func (c *Controller) LastInput() time.Time { return c.lastInput }

// Pressed notes a key.
func (c *Controller) Pressed(key uv.Key) {
	switch mod := key.Mod &^ (uv.ModCapsLock | uv.ModNumLock); {
	case mod == 0 && (key.Code == uv.KeyEnter || key.Code == uv.KeyKpEnter), mod == uv.ModCtrl && key.Code == 'm':
		c.Entered()
	case mod == uv.ModCtrl && key.Code == 'u':
		c.clearDraft()
	case mod == uv.ModCtrl && key.Code == 'c':
		c.clearDraft()
		c.pressedInterrupt()
	case mod == 0 && key.Code == uv.KeyEscape:
		c.pressedInterrupt()
	case mod == 0 && key.Code == uv.KeyBackspace:
		c.draft.Backspace()
		c.text.Drafting(c.draft.Text())
	default:
		c.Typed(key.Text)
	}
}

func (c *Controller) pressedInterrupt() {
	if c.working() {
		c.inbox.HandedBack()
		c.status.Interrupted()
	}
	// Such an agent leaves a held hook waiting, and would run the command on a late approval.
	if c.status.View().Hooked && !c.deps.Kind.OwnsTurn {
		c.withdrawWhere(isHookCall, "the user interrupted the agent")
	}
}

// Typed notes text. A key that picks from a menu leaves no draft behind.
func (c *Controller) Typed(text string) {
	if text != "" && !c.dialog.InMenu() && c.status.View().Reported != status.Blocked {
		c.draft.Type(text)
		c.text.Drafting(c.draft.Text())
	}
}

// Pasted notes a paste.
func (c *Controller) Pasted(text string) {
	c.Typed(text)
	c.text.ExpectEcho(text)
}

// Entered notes that the draft has been sent.
func (c *Controller) Entered() {
	draft := c.draft.Text()
	switch now := c.lastInput; {
	case !c.guessesTurns():
	case c.screen().AsksSecret(), c.awaitsDecision(now), strings.TrimSpace(draft) == "":
		c.noteInput(now, "")
	default:
		c.noteInput(now, draft)
		c.status.SawText(now, time.Time{})
	}
	c.text.ExpectEcho(draft)
	c.text.Drafting("")
	c.draft.Send()
	c.status.SetNeed("")
	c.replaying = c.replaying && draft == ""
}

func (c *Controller) clearDraft() {
	c.draft.Clear()
	c.text.Drafting("")
}

// FocusReported says that the program is told of a change of focus. It may redraw, which is
// no sign of work.
func (c *Controller) FocusReported(now time.Time) { c.lastInput = now }

// SetWatched says whether a client has the pane in focus.
func (c *Controller) SetWatched(now time.Time, watched bool) {
	c.lastInput = now // the program may redraw, which is no sign of work
	c.status.SetWatched(watched)
}
