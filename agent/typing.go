package agent

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"conduit/internal/api"
	"conduit/vterm"
)

// maxDraft bounds what is remembered of unsent text.
const maxDraft = 16 << 10

// typing follows the person's keys.
type typing struct {
	// draft is the text typed since the last Enter, Ctrl-C or Ctrl-U.
	draft     string
	lastInput time.Time
	// lastPrompt is what the agent took last. It may put that back in its input
	// when it is interrupted.
	lastPrompt    string
	interruptedAt time.Time
}

// Typist says how far input is trusted.
type Typist bool

// Input from inside a pane must not be able to answer a question.
const (
	Person  Typist = true
	Program Typist = false
)

// Type sends a person's key, mouse event or paste.
func (a *Agent) Type(input api.Input) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.acceptInput(Person); err != nil {
		return err
	}
	switch {
	case input.Key != nil:
		k := input.Key
		return a.press(uv.Key{Code: k.Code, ShiftedCode: k.Shifted, Mod: uv.KeyMod(k.Mod), Text: k.Text})
	case input.Mouse != nil:
		return a.pane.Write(a.pane.Terminal().EncodeMouse(mouseEvent(*input.Mouse)))
	}
	a.typed(input.Paste)
	a.watcher.Ignore(input.Paste)
	return a.pane.Write(a.pane.Terminal().EncodePaste(input.Paste))
}

// TypeKeys types key names and literal text, as `tmux send-keys` does.
func (a *Agent) TypeKeys(keys api.Keys, who Typist) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.acceptInput(who)
	for _, word := range keys.Keys {
		if err != nil {
			break
		}
		if key, named := vterm.ParseKey(word); named && !keys.Literal {
			err = a.press(key)
		} else {
			a.typed(word)
			err = a.pane.Write([]byte(word))
			if strings.HasSuffix(word, "\n") || strings.HasSuffix(word, "\r") {
				a.sent()
			}
		}
	}
	return err
}

func (a *Agent) acceptInput(who Typist) error {
	switch {
	case a.Run.Exited:
		return a.errExited()
	case a.frozen:
		return fmt.Errorf("%s is frozen at a gate, so the input was dropped; decide the gate first", a.Name)
	case who == Program && a.awaitsDecision():
		return fmt.Errorf("%s waits for a person's decision, and nothing started inside a pane may type into it", a.Name)
	}
	a.finishPaste()
	a.lastInput = time.Now()
	return nil
}

func (a *Agent) errExited() error {
	return fmt.Errorf("%s has exited; start it again with `conduit restart %[1]s`", a.Name)
}

func (a *Agent) press(key uv.Key) error {
	err := a.pane.Write(a.pane.Terminal().EncodeKey(key))
	switch mod := key.Mod &^ (uv.ModCapsLock | uv.ModNumLock); {
	case mod == 0 && (key.Code == uv.KeyEnter || key.Code == uv.KeyKpEnter), mod == uv.ModCtrl && key.Code == 'm':
		a.sent()
	case mod == uv.ModCtrl && key.Code == 'u':
		a.setDraft("")
	case mod == uv.ModCtrl && key.Code == 'c':
		a.setDraft("")
		a.pressedInterrupt()
	case mod == 0 && key.Code == uv.KeyEscape:
		a.pressedInterrupt()
	case mod == 0 && key.Code == uv.KeyBackspace:
		_, last := utf8.DecodeLastRuneInString(a.draft)
		a.setDraft(a.draft[:len(a.draft)-last])
	default:
		a.typed(key.Text)
	}
	return err
}

// pressedInterrupt is for the agents that leave a held hook waiting, and would run
// the command on a late approval.
func (a *Agent) pressedInterrupt() {
	if len(a.Unread) > 0 && a.Run.Reported == working {
		a.stopAwaiting() // the agent hands its queue back to the person
	}
	if a.Run.Hooked && !a.kind.ownsTurn {
		a.withdrawHeld("the user interrupted the agent")
	}
}

// typed adds to the draft. A key that picks from a menu leaves no text behind.
func (a *Agent) typed(text string) {
	if text != "" && !a.asked.inMenu && a.Run.Reported != blocked {
		draft := a.draft + text
		a.setDraft(draft[max(0, len(draft)-maxDraft):])
	}
}

func (a *Agent) sent() {
	a.watcher.Ignore(a.draft)
	if a.draft != "" && a.Run.Replaying {
		a.Run.Replaying, a.unsaved = false, true
	}
	a.interruptedAt = time.Time{}
	a.setNeed("")
	a.setDraft("")
}

func (a *Agent) setDraft(draft string) {
	changed := (a.draft == "") != (draft == "")
	a.draft = draft
	a.watcher.Typing(draft)
	if changed {
		// Soon and not now, which leaves the echo a clear road.
		a.reviewAt(time.Now().Add(20 * time.Millisecond))
	}
}

// reviewInterrupt counts a prompt that is back in the agent's input as a draft.
func (a *Agent) reviewInterrupt() {
	if a.interruptedAt.IsZero() || !a.elapsed(a.interruptedAt, drawWithin) {
		return
	}
	a.interruptedAt = time.Time{}
	if a.draft == "" && a.inInput(a.lastPrompt) {
		a.setDraft(a.lastPrompt)
	}
}

func mouseEvent(m api.Mouse) uv.MouseEvent {
	mouse := uv.Mouse{X: m.X, Y: m.Y, Button: uv.MouseButton(m.Button), Mod: uv.KeyMod(m.Mod)}
	switch m.Action {
	case api.Press:
		return uv.MouseClickEvent(mouse)
	case api.Release:
		return uv.MouseReleaseEvent(mouse)
	case api.Wheel:
		return uv.MouseWheelEvent(mouse)
	default:
		return uv.MouseMotionEvent(mouse)
	}
}
