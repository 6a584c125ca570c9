package vterm

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

const lockMods = uv.ModCapsLock | uv.ModNumLock | uv.ModScrollLock

// functionKey is sent as CSI number ; modifiers final.
type functionKey struct {
	number int
	final  byte
}

var functionKeys = map[rune]functionKey{
	uv.KeyUp: {1, 'A'}, uv.KeyDown: {1, 'B'}, uv.KeyRight: {1, 'C'}, uv.KeyLeft: {1, 'D'},
	uv.KeyBegin: {1, 'E'}, uv.KeyEnd: {1, 'F'}, uv.KeyHome: {1, 'H'},
	uv.KeyFind: {1, '~'}, uv.KeyInsert: {2, '~'}, uv.KeyDelete: {3, '~'}, uv.KeySelect: {4, '~'},
	uv.KeyPgUp: {5, '~'}, uv.KeyPgDown: {6, '~'},
	uv.KeyF1: {1, 'P'}, uv.KeyF2: {1, 'Q'}, uv.KeyF3: {1, 'R'}, uv.KeyF4: {1, 'S'},
	uv.KeyF5: {15, '~'}, uv.KeyF6: {17, '~'}, uv.KeyF7: {18, '~'}, uv.KeyF8: {19, '~'},
	uv.KeyF9: {20, '~'}, uv.KeyF10: {21, '~'}, uv.KeyF11: {23, '~'}, uv.KeyF12: {24, '~'},
	uv.KeyF13: {25, '~'}, uv.KeyF14: {26, '~'}, uv.KeyF15: {28, '~'}, uv.KeyF16: {29, '~'},
	uv.KeyF17: {31, '~'}, uv.KeyF18: {32, '~'}, uv.KeyF19: {33, '~'}, uv.KeyF20: {34, '~'},
}

// keypad gives the main key that each key of the keypad is sent as.
var keypad = map[rune]rune{
	uv.KeyKp0: '0', uv.KeyKp1: '1', uv.KeyKp2: '2', uv.KeyKp3: '3', uv.KeyKp4: '4',
	uv.KeyKp5: '5', uv.KeyKp6: '6', uv.KeyKp7: '7', uv.KeyKp8: '8', uv.KeyKp9: '9',
	uv.KeyKpEnter: uv.KeyEnter, uv.KeyKpEqual: '=', uv.KeyKpMultiply: '*', uv.KeyKpPlus: '+',
	uv.KeyKpComma: ',', uv.KeyKpSep: ',', uv.KeyKpMinus: '-', uv.KeyKpDecimal: '.', uv.KeyKpDivide: '/',
	uv.KeyKpUp: uv.KeyUp, uv.KeyKpDown: uv.KeyDown, uv.KeyKpLeft: uv.KeyLeft, uv.KeyKpRight: uv.KeyRight,
	uv.KeyKpPgUp: uv.KeyPgUp, uv.KeyKpPgDown: uv.KeyPgDown, uv.KeyKpHome: uv.KeyHome, uv.KeyKpEnd: uv.KeyEnd,
	uv.KeyKpInsert: uv.KeyInsert, uv.KeyKpDelete: uv.KeyDelete, uv.KeyKpBegin: uv.KeyBegin,
}

// EncodeKey returns what pressing k sends in this terminal's modes, or nil.
//
// Shift+Enter has no legacy form. A program that has asked for neither kitty
// keys nor modifyOtherKeys gets a line feed, which agents take as a new line
// and shells as Enter.
func (t *Terminal) EncodeKey(k uv.Key) []byte {
	k.Mod &^= lockMods
	if code, ok := keypad[k.Code]; ok {
		k.Code = code
	}
	if lower := unicode.ToLower(k.Code); lower != k.Code {
		k.ShiftedCode = k.Code
		k.Code = lower
		k.Mod |= uv.ModShift
	}
	flags := t.screen.kitty.flags
	if flags&kittyAlternates == 0 || !kittyEncodes(k, flags) {
		k = LatinChord(k) // the program cannot be told the base key
	}
	switch f, isFunction := functionKeys[k.Code]; {
	case isFunction:
		return t.encodeFunctionKey(k, f)
	case k.Code == 0 || !utf8.ValidRune(k.Code):
		return append([]byte(nil), k.Text...)
	case kittyEncodes(k, flags):
		return encodeKitty(k, flags)
	case t.isOtherKey(k):
		return fmt.Appendf(nil, "\x1b[27;%d;%d~", modifierParam(k.Mod), shifted(k))
	}
	return t.encodeLegacy(k)
}

// LatinChord returns a shortcut on a layout such as Russian or Korean as the same keys
// make it on a US keyboard. Any other key stays as it is.
func LatinChord(k uv.Key) uv.Key {
	if k.Code > unicode.MaxASCII && k.BaseCode != 0 && k.Mod&^(uv.ModShift|lockMods) != 0 {
		return uv.Key{Code: k.BaseCode, Mod: k.Mod, IsRepeat: k.IsRepeat}
	}
	return k
}

func (t *Terminal) encodeFunctionKey(k uv.Key, f functionKey) []byte {
	flags := t.screen.kitty.flags
	kitty := flags&(kittyDisambiguate|kittyAllKeys) != 0
	if kitty && k.Code == uv.KeyF3 {
		f = functionKey{13, '~'} // CSI R is a cursor report
	}
	switch mods := kittyModifiers(k, flags); {
	case mods != "1":
		return fmt.Appendf(nil, "\x1b[%d;%s%c", f.number, mods, f.final)
	case f.final == '~':
		return fmt.Appendf(nil, "\x1b[%d~", f.number)
	case !kitty && (f.final >= 'P' || t.has(modeAppCursor)):
		return []byte{esc, 'O', f.final}
	}
	return []byte{esc, '[', f.final}
}

// isOtherKey reports whether modifyOtherKeys applies: at level 1 to keys whose
// modifiers would be lost, and at level 2 to all but shifted text.
func (t *Terminal) isOtherKey(k uv.Key) bool {
	if t.modifyOtherKeys == 0 || k.Mod == 0 || isText(k) || k.Code == uv.KeyTab && k.Mod == uv.ModShift {
		return false
	}
	if t.modifyOtherKeys == 2 {
		return true
	}
	_, hasControl := controlCode(k)
	return k.Mod != uv.ModAlt && k.Code != uv.KeyBackspace && !hasControl
}

func (t *Terminal) encodeLegacy(k uv.Key) []byte {
	if isText(k) && k.Text != "" {
		return []byte(k.Text)
	}
	if k.Mod&(uv.ModSuper|uv.ModHyper) != 0 {
		return nil // a Super or Hyper shortcut must not type its letter
	}
	var b []byte
	if k.Mod&(uv.ModAlt|uv.ModMeta) != 0 {
		b = append(b, esc)
	}
	switch code, hasControl := controlCode(k); {
	case k.Code == uv.KeyTab && k.Mod.Contains(uv.ModShift):
		return append(b, "\x1b[Z"...)
	case k.Code == uv.KeyEnter && k.Mod.Contains(uv.ModShift):
		return append(b, '\n')
	case k.Code == uv.KeyEnter && t.has(modeNewline):
		return append(b, "\r\n"...)
	case hasControl:
		return append(b, code)
	}
	return utf8.AppendRune(b, shifted(k))
}

// isText reports whether k types something, as opposed to being a shortcut.
func isText(k uv.Key) bool { return k.Mod&^uv.ModShift == 0 && !unicode.IsControl(k.Code) }

// shifted returns the character of k with Shift applied.
func shifted(k uv.Key) rune {
	switch {
	case !k.Mod.Contains(uv.ModShift):
		return k.Code
	case k.ShiftedCode != 0:
		return k.ShiftedCode
	case utf8.RuneCountInString(k.Text) == 1:
		return []rune(k.Text)[0]
	}
	return unicode.ToUpper(k.Code)
}

// controlCode returns the C0 code of a key pressed with Ctrl, if it has one.
func controlCode(k uv.Key) (byte, bool) {
	if !k.Mod.Contains(uv.ModCtrl) {
		return 0, false
	}
	code := shifted(k)
	if code >= '@' && code < del {
		return byte(code) & 0x1f, true
	}
	const keys, codes = " 2345678/-?\x7f", "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\b"
	if i := strings.IndexRune(keys, code); i >= 0 {
		return codes[i], true
	}
	return 0, false
}

// modifierParam numbers modifiers as kitty does, and xterm for the first three.
func modifierParam(mods uv.KeyMod) int {
	param := 1
	for i, mod := range [...]uv.KeyMod{uv.ModShift, uv.ModAlt, uv.ModCtrl, uv.ModSuper, uv.ModHyper, uv.ModMeta} {
		if mods.Contains(mod) {
			param += 1 << i
		}
	}
	return param
}
