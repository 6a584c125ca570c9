package vterm

import (
	"bytes"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const (
	wheelRows      = 3   // arrow keys for one notch of the wheel
	maxLegacyMouse = 222 // the last coordinate that fits in a byte
)

// EncodeMouse returns the report of an event at pane coordinates counted from
// 0, or nil if the program has not asked for it. A drag that leaves the pane
// stays at its edge. On the alternate screen, a program that does not take the
// mouse gets arrow keys for the wheel.
func (t *Terminal) EncodeMouse(event uv.MouseEvent) []byte {
	m := event.Mouse()
	if !t.has(modeMouse) {
		return t.encodeWheelAsKeys(m.Button)
	}
	_, motion := event.(uv.MouseMotionEvent)
	_, release := event.(uv.MouseReleaseEvent)
	switch {
	case m.Button > uv.MouseButton11,
		motion && !t.has(modeMouseMotion) && (!t.has(modeMouseDrag) || m.Button == uv.MouseNone),
		release && t.has(modeMousePress):
		return nil
	case t.has(modeMousePress):
		m.Mod = 0
	}
	sgr := t.has(modeMouseSGR)
	if release && !sgr {
		m.Button = uv.MouseNone
	}
	x, y := clamp(m.X, 0, t.cols-1), clamp(m.Y, 0, t.rows-1)
	button := ansi.EncodeMouseButton(m.Button, motion,
		m.Mod.Contains(uv.ModShift), m.Mod.Contains(uv.ModAlt), m.Mod.Contains(uv.ModCtrl))
	if sgr {
		return []byte(ansi.MouseSgr(button, x, y, release))
	}
	return []byte{esc, '[', 'M', ' ' + button, '!' + byte(min(x, maxLegacyMouse)), '!' + byte(min(y, maxLegacyMouse))}
}

func (t *Terminal) encodeWheelAsKeys(button uv.MouseButton) []byte {
	key := uv.Key{Code: uv.KeyUp}
	switch {
	case !t.onAlternate() || !t.has(modeAlternateScroll):
		return nil
	case button == uv.MouseWheelDown:
		key.Code = uv.KeyDown
	case button != uv.MouseWheelUp:
		return nil
	}
	return bytes.Repeat(t.EncodeKey(key), wheelRows)
}

var pasteNewlines = strings.NewReplacer("\r\n", "\r", "\n", "\r")

// EncodePaste returns text as a terminal pastes it: lines end in a carriage
// return, and other controls but tab are dropped, so that nothing in the text
// can end the paste or interrupt the program.
func (t *Terminal) EncodePaste(text string) []byte {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\r' && r != '\t' {
			return -1
		}
		return r
	}, pasteNewlines.Replace(text))
	if t.has(modeBracketedPaste) {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	return []byte(text)
}

// EncodeFocus returns the report of a change of focus, or nil if the program
// has not asked for it.
func (t *Terminal) EncodeFocus(focused bool) []byte {
	switch {
	case !t.has(modeFocus):
		return nil
	case focused:
		return []byte("\x1b[I")
	}
	return []byte("\x1b[O")
}
