package agent

import (
	"context"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"conduit/agent/controller"
	"conduit/internal/api"
	"conduit/vterm"
)

// stepAfterInput leaves the echo a clear road.
const stepAfterInput = 20 * time.Millisecond

// Type sends a person's key, mouse event or paste.
func (a *Agent) Type(input api.Input) error {
	if input.Key != nil {
		closed := a.closeEndedPopup()
		if closed {
			return nil
		}
	}
	return a.withInput(controller.Person, func(term *vterm.Terminal) error {
		switch {
		case input.Key != nil:
			k := input.Key
			return a.press(uv.Key{Code: k.Code, ShiftedCode: k.Shifted, BaseCode: k.Base, Mod: uv.KeyMod(k.Mod), Text: k.Text})
		case input.Mouse != nil:
			return a.pane.Write(term.EncodeMouse(mouseEvent(*input.Mouse)))
		}
		a.controller.Pasted(input.Paste)
		return a.pane.Write(term.EncodePaste(input.Paste))
	})
}

// TakeKeyboard says that a terminal's keys go to the agent, until release is called. A
// program that asks for focus events is told of the first to come and the last to go.
func (a *Agent) TakeKeyboard() (release func()) {
	a.addKeyboards(+1)
	return func() { a.addKeyboards(-1) }
}

func (a *Agent) addKeyboards(n int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	wasFocused := a.keyboards > 0
	a.keyboards += n
	if focused := a.keyboards > 0; focused != wasFocused && !a.controller.Frozen() {
		if a.viewers == 0 { // a named owner, whose focus the controller has not heard of
			a.controller.FocusReported(time.Now())
		}
		_ = a.pane.Write(a.pane.Terminal().EncodeFocus(focused)) // the program may have ended
	}
}

// TypeKeys types key names and literal text, as `tmux send-keys` does.
func (a *Agent) TypeKeys(keys api.Keys, who controller.Typist) error {
	a.awaitSnapshot()
	return a.withInput(who, func(*vterm.Terminal) (err error) {
		for _, word := range keys.Keys {
			if key, named := vterm.ParseKey(word); named && !keys.Literal {
				err = a.press(key)
			} else {
				err = a.typeText(word)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// awaitSnapshot comes before input that may set an agent with no hook to work.
func (a *Agent) awaitSnapshot() {
	if info := a.Workplace(); info.Guard == api.GuardScreen && info.State != api.Exited {
		a.refreshShims()
		a.fleet.deps.ToolCalls.AwaitSnapshot(context.Background(), info)
	}
}

// withInput runs write under the lock, if the program may be typed into now.
func (a *Agent) withInput(who controller.Typist, write func(*vterm.Terminal) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	before := a.controller.Info()
	if err := a.controller.BeforeInput(now, a.name, who); err != nil {
		return err
	}
	err := write(a.pane.Terminal())
	if !a.controller.Info().Equal(before) {
		a.alarm.Set(now.Add(stepAfterInput))
	}
	return err
}

func (a *Agent) press(key uv.Key) error {
	err := a.pane.Write(a.pane.Terminal().EncodeKey(key))
	a.controller.Pressed(vterm.LatinChord(key))
	return err
}

func (a *Agent) typeText(text string) error {
	err := a.pane.Write([]byte(text))
	a.controller.Typed(text)
	if strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\r") {
		a.controller.Entered()
	}
	return err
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
